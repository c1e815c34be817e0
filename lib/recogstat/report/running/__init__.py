"""From parameters to a report folder: the kernel, the folder and the provenance."""
