"""Any tabular file or data frame as named, typed columns."""

from recogstat.tables.cells import read_text, reading, stem, suffix
from recogstat.tables.table import Renames, Spellings, Table, as_text, check_renames, factorized, read_table, simplify

__all__ = [
    "Renames",
    "Spellings",
    "Table",
    "as_text",
    "check_renames",
    "factorized",
    "read_table",
    "read_text",
    "reading",
    "simplify",
    "stem",
    "suffix",
]
