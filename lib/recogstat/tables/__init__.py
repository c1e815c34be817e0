"""Any tabular file or data frame as named, typed columns.

One module reads each format (`delimited`, `workbook`, `parquet`, `frames`) into `Cells`. `headings` says what each
column means, and `read` joins the two into a `Table`. `accounting` tells afterwards what went unused.
"""

from recogstat.tables.accounting import check_renames, check_sheets, log_of
from recogstat.tables.files import read_bytes, read_text, reading, stem, suffix
from recogstat.tables.headings import Renames, Spellings, simplify
from recogstat.tables.ids import as_text, check_spelling, factorized
from recogstat.tables.limits import check_memory, check_unpacked_size
from recogstat.tables.read import read_sheets, read_table
from recogstat.tables.roles import roles_named
from recogstat.tables.table import Table
from recogstat.tables.totals import summary_columns
from recogstat.tables.workbook import is_workbook, sheet_names

__all__ = [
    "Renames",
    "Spellings",
    "Table",
    "as_text",
    "check_memory",
    "check_renames",
    "check_sheets",
    "check_spelling",
    "check_unpacked_size",
    "factorized",
    "is_workbook",
    "log_of",
    "read_bytes",
    "read_sheets",
    "read_table",
    "read_text",
    "reading",
    "roles_named",
    "sheet_names",
    "simplify",
    "stem",
    "suffix",
    "summary_columns",
]
