# Needs only Python 3.11 or later and make. Each target sets up .venv itself.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: reports test lint lab notebooks bench

reports: .venv/.base
	$(BIN)/recogstat demo

test: .venv/.test
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# JupyterLab slows every import of nbformat by over a second, so it gets an environment of its own.
lab: .venv/lab/.ready
	.venv/lab/bin/jupyter lab notebooks

# Copies the notebooks to the command's templates, and executes them. Run it after changing them or what they print.
notebooks: .venv/.base
	$(BIN)/python notebooks/refresh.py

bench: .venv/bench/.ready
	.venv/bench/bin/python tests/benchmarks/speed.py $(ONLY)

.venv/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/.test: .venv/.base
	$(INSTALL) --editable ".[test,geo]"
	touch $@

.venv/lab/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv/lab
	.venv/lab/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[lab,geo]"
	touch $@

.venv/bench/.ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv/bench
	.venv/bench/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[geo]" pandas pycocotools scikit-learn hotcoco nbconvert numba h5py psutil xlsxwriter
	.venv/bench/bin/python -m pip install --quiet --no-deps bob.measure
	touch $@
