"""Results as sentences, warnings, tables and figures."""
