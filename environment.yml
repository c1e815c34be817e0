name: recogstat
channels:
  - conda-forge
dependencies:
  - python=3.11
  - jupyterlab
  - papermill
  - numpy
  - scipy
  - matplotlib
  - nbval
  - pip
  - pip:
      - --editable .[geo,test]
