"""After editing the notebooks: copy each to the template that the command runs, and execute it on its defaults.

Reports are made from the templates, so that nothing typed into an open notebook reaches one by accident.
"""

import argparse
import tempfile
from pathlib import Path

import nbformat
import papermill

from recogstat.report.parameters import STUDIES
from recogstat.report.running import templates
from recogstat.report.running.kernel import kernel


def refresh(study: str, run: bool) -> None:
    path = Path(__file__).with_name(f"{study}.ipynb")
    notebook = templates.adapted(path, study)
    nbformat.write(notebook, templates.FOLDER / path.name)
    if run:
        with tempfile.TemporaryDirectory() as scratch, kernel({}, Path(scratch)) as manager:
            executed = papermill.execute_notebook(notebook, None, kernel_name="python3", km=manager, progress_bar=False)
        nbformat.write(templates.cleaned(executed, study, keep_outputs=True), path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(STUDIES))
    parser.add_argument("--no-run", action="store_true", help="only write the templates")
    args = parser.parse_args()
    for study in args.studies:
        refresh(study, not args.no_run)
