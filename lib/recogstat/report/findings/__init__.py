"""Results as sentences, warnings, tables and figures. Each function takes results and returns a `Finding`."""
