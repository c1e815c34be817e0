"""Execute the notebooks in place, on their defaults, so that they are committed with their outputs."""

import sys
from pathlib import Path

import nbformat
import papermill

from recogstat.report.running.kernel import kernel
from recogstat.report.running.run import tidy

for path in map(Path, sys.argv[1:]) if sys.argv[1:] else sorted(Path(__file__).parent.glob("*.ipynb")):
    with kernel({}, path.parent) as manager:
        notebook = papermill.execute_notebook(nbformat.read(path, 4), None, kernel_name="python3", km=manager)
    tidy(notebook)
    nbformat.write(notebook, path)
