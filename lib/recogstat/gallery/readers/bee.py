"""NIST BEE similarity matrices, as OpenBR writes them."""

from dataclasses import replace
from pathlib import Path

from recogstat.errors import InputError
from recogstat.gallery.readers.bee_files import BeeFile, read_bee_file
from recogstat.gallery.readers.contents import Contents, Options
from recogstat.gallery.readers.protocol import with_protocol
from recogstat.gallery.scoring.assembly import FullInput
from recogstat.gallery.scoring.sources import Matrix


def owns(path: Path) -> bool:
    return path.suffix.lower() == ".mtx"


def read(path: Path, options: Options) -> Contents:
    bee = read_bee_file(path, "matrix")
    if not (options.mask or options.probe_list or options.gallery_list):
        options = _with_files_beside(path, bee, options)
    if not options.mask and not (options.probe_list and options.gallery_list):
        raise InputError(f"{path}: the mates are unknown. Give --mask, or --probe-list and --gallery-list.")
    contents = with_protocol(FullInput(Matrix(bee.values, bee.distance or options.distance)), options, str(path))
    return replace(contents, counts={} if options.mask else {"masked_probes": 0, "masked_templates": 0})


def _with_files_beside(path: Path, bee: BeeFile, options: Options) -> Options:
    """The mask of the same stem, and the signature sets that the header names."""
    beside = {each.name: each for each in path.parent.iterdir()}
    options = replace(options, mask=beside.get(path.stem + ".mask"))
    if all(name in beside and name.lower().endswith(".xml") for name in (bee.probe_list, bee.gallery_list)):
        return replace(options, probe_list=beside[bee.probe_list], gallery_list=beside[bee.gallery_list])
    return options
