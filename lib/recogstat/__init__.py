"""Statistics for recognition systems: `recogstat.froc` for detectors, `recogstat.gallery` for identification."""

from recogstat.errors import InputError

__all__ = ["InputError"]
