"""From a detection study's files to tables that line up.

One module of `formats` reads each format into a `Layer`. `read` then makes the layers agree on their `images`, their
`classes` and their `coordinates`.
"""

from recogstat.froc.readers.coordinates import Coordinates
from recogstat.froc.readers.images.checked import Images
from recogstat.froc.readers.layer import Layer
from recogstat.froc.readers.options import Options
from recogstat.froc.readers.read import read_study
from recogstat.froc.readers.study import LvisLists, Study

__all__ = ["Coordinates", "Images", "Layer", "LvisLists", "Options", "Study", "read_study"]
