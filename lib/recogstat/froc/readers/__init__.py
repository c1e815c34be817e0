"""The files of a detection study as tables: one module a format."""
