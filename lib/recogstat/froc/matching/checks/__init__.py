"""Signs that the files do not mean what they seem to. Each check reads a bounded sample, so all are cheap."""
