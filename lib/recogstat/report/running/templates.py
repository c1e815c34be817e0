"""The notebooks that reports are made from: ours, kept apart from those that people open, and adapted ones."""

import ast
import copy
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat

from recogstat.errors import InputError
from recogstat.report.parameters import OUT, STUDIES, Values

FOLDER = Path(__file__).resolve().parents[1] / "templates"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
Notebook = Any  # nbformat has no types


def stock(study: str) -> Notebook:
    return nbformat.read(FOLDER / f"{study}.ipynb", as_version=4)


def adapted(path: Path, study: str) -> Notebook:
    """A user's notebook, ready to run on other data."""
    notebook = read(path)
    made_for = notebook.metadata.get("recogstat", {}).get("study", study)
    if made_for != study:
        raise InputError(f"{path} is a notebook of the {made_for} study. Start from: recogstat new {study}")
    if not any(has_tag(cell, "parameters") for cell in notebook.cells):
        raise InputError(f"{path} has no cell with the tag 'parameters'. Start from: recogstat new {study}")
    try:
        return cleaned(notebook, study)
    except SyntaxError as error:
        raise InputError(
            f"{path}, line {error.lineno} of the parameters cell: {error.msg}. Keep only plain Python in that cell."
        ) from None


def read(path: Path) -> Notebook:
    try:
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except (ValueError, AttributeError, TypeError, RecursionError, nbformat.ValidationError):
        raise InputError(f"{path} is not a whole Jupyter notebook. Save it again from JupyterLab.") from None
    return notebook


def has_tag(cell: Any, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def cleaned(notebook: Notebook, study: str, values: Values | None = None, *, keep_outputs: bool = False) -> Notebook:
    """A copy without what one run left in it: the values of its parameters, timings, and by default the outputs.

    Library warnings, which go to stderr, are always dropped, since they hold local paths.
    """
    cells = [cell for cell in notebook.cells if cell.source.strip() or has_tag(cell, "parameters")]
    cells = [copy.deepcopy(cell) for cell in cells if not has_tag(cell, "injected-parameters")]
    code = [cell for cell in cells if cell.cell_type == "code"]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": list(cell.metadata["tags"])} if cell.metadata.get("tags") else {}
    for number, cell in enumerate(code, 1):
        cell.execution_count = number if keep_outputs else None
        cell.outputs = [each for each in cell.outputs if keep_outputs and each.get("name") != "stderr"]
        if has_tag(cell, "parameters"):
            own = own_settings(cell.source, study, (other.source for other in code if other is not cell))
            cell.source = "\n".join([*parameter_lines(study, values or {}), *own])
            cell.outputs = []
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}, "recogstat": {"study": study}}
    return nbformat.from_dict({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def parameter_lines(study: str, values: Values) -> list[str]:
    """An assignment for each parameter, with its meaning and an example."""
    lines = []
    for each in (*STUDIES[study], OUT):
        example = str(each.example) if each.kind is bool else json.dumps(each.example)
        lines.append(f"{each.name} = {values.get(each.name)!r}  # {each.help}, e.g. {example}")
    return lines


def own_settings(source: str, study: str, other_cells: Iterable[str]) -> list[str]:
    """What a user added to the parameters cell for the other cells to use.

    The rest only served to name one data set, as `folder` does in `targets = f"{folder}/targets.csv"`.
    """
    declared = {each.name for each in (*STUDIES[study], OUT)}
    needed = set().union(*map(names_read, other_cells))
    kept: list[str] = []
    for statement in reversed(ast.parse(source).body):
        bound = names_bound(statement)
        if bound & needed and not bound & declared:
            kept.insert(0, ast.unparse(statement))
            needed |= names_read(kept[0])
    return kept


def names_bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
    return names


def names_read(source: str) -> set[str]:
    """The variables whose values some code uses."""
    python = "\n".join(line for line in source.splitlines() if not line.lstrip().startswith(("%", "!")))
    try:
        nodes = ast.walk(ast.parse(python))
    except SyntaxError:  # running the cell will say so
        return set()
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def sha256(notebook: Notebook) -> str:
    """Of the cells of a cleaned notebook, so that opening, running and saving it leave the hash as it was."""
    cells = []
    for cell in notebook.cells:
        source = ast.unparse(settings_only(cell.source)) if has_tag(cell, "parameters") else cell.source
        cells.append([cell.cell_type, cell.metadata.get("tags", []), source])
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()


def settings_only(source: str) -> ast.Module:
    """A parameters cell without its unset parameters, whose list grows from release to release."""
    statements = [each for each in ast.parse(source).body if not ast.unparse(each).endswith(" = None")]
    return ast.Module(statements, [])


def sha256_if_adapted(notebook: Notebook, study: str) -> str | None:
    digest = sha256(notebook)
    return None if digest == sha256(stock(study)) else digest
