"""Reading all the inputs of a detection study, and lining them up with each other."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from recogstat.errors import InputError
from recogstat.estimate import Array
from recogstat.froc.readers.classes import folded, with_classes
from recogstat.froc.readers.coordinates import with_one_system
from recogstat.froc.readers.empty_rows import with_empty_rows_found, without_empty_rows
from recogstat.froc.readers.formats import read_layer
from recogstat.froc.readers.headings import SPELLINGS
from recogstat.froc.readers.images.checked import read_images
from recogstat.froc.readers.images.groups import with_groups
from recogstat.froc.readers.images.keys import with_keys
from recogstat.froc.readers.images.lists import given_listing, implied_listing, with_sizes
from recogstat.froc.readers.layer import Layer
from recogstat.froc.readers.options import Options
from recogstat.froc.readers.pixels import in_pixels
from recogstat.froc.readers.reader_studies import split_readings
from recogstat.froc.readers.shared_columns import check_one_scene, with_shared_classes
from recogstat.froc.readers.source import Source
from recogstat.froc.readers.study import LvisLists, Study
from recogstat.tables import check_renames, check_sheets, is_workbook, roles_named

# Their scorers take the images to score from a list, since one folder holds the truth of all splits.
CHOSEN_BY_LIST = ("Pascal VOC", "DOTA")


def read_study(detections: Mapping[str, Any], targets: Any, images: Any, ignore: Any, options: Options) -> Study:
    """Read the inputs of `match_systems`, and make them agree on images, classes and coordinates."""
    study = _read_inputs(detections, targets, images, ignore, options)
    study = _on_listed_images(study, options, is_list_given=images is not None)
    study = _with_classes(study, options)
    study = _in_one_system(study, options)
    _check_is_one_scene(study, options)
    grouped, log = with_groups(study.images, study.layers, options.group)
    return replace(study, images=grouped, shared_log=study.shared_log + log)


def _read_inputs(detections: Mapping[str, Any], targets: Any, images: Any, ignore: Any, options: Options) -> Study:
    def read(given: Any, role: str) -> Layer:
        return with_empty_rows_found(read_layer(Source(given, role, options)))

    systems = {name: read(given, "detections") for name, given in detections.items()}
    first = next(iter(systems.values()))
    targets = _or_sheet(targets, "targets", first)
    truth = first.targets if targets is None else read(targets, "targets")
    ignore = _or_sheet(ignore, "ignore", truth or first)
    regions = None if ignore is None else read(ignore, "ignore")
    images = _or_sheet(images, "images", truth or first)
    layers = [layer for layer in (truth, *systems.values(), regions) if layer]
    listing = None if images is None else given_listing(Source(images, "images", options), layers)

    roles = {"detections": first, "targets": truth, "ignore": regions, "images": listing}
    check_sheets({role: each.table for role, each in roles.items() if each})
    _check_one_truth(list(systems.values()), truth)
    tables = [each.table for each in (*layers, listing) if each]
    check_renames([entry for entry in options.renames if not entry.lower().endswith("=none")], SPELLINGS, tables)

    # Which columns name the images is settled first, and then, if no list of them is given, where it comes from.
    keyed, log = with_keys(listing.table if listing else None, [layer.table for layer in layers], options)
    if listing:
        listing = replace(listing, table=keyed.pop(0))
    layers = [replace(layer, table=table) for layer, table in zip(layers, keyed)]
    listing = listing or implied_listing(layers)
    listed = read_images(with_sizes(listing.table, layers), options.area_km2)
    pictures = Path(options.pictures) if options.pictures else listing.pictures
    return Study(systems, truth, regions, listed, pictures=pictures, shared_log=log + listing.log).with_layers(layers)


def _or_sheet(given: Any, role: str, beside: Layer) -> Any:
    """An input that was not given may be a sheet that is named for it, in the workbook of another."""
    sheet = beside.table.sheet
    if given is not None or sheet is None or not is_workbook(sheet.workbook) or beside.format == "JAFROC":
        return given
    others = [name for name in sheet.all_names if name != sheet.name]
    return sheet.workbook if any(roles_named(name, role) == {role} for name in others) else None


def _check_one_truth(systems: list[Layer], truth: Layer | None) -> None:
    for layer in systems:
        if layer.targets and truth and not layer.targets.table.frame.equals(truth.table.frame):
            raise InputError(
                f"{layer.table.name} holds a truth of its own, which differs from {truth.table.name}. "
                "Give one workbook alone, with all the readings in it."
            )


def _on_listed_images(study: Study, options: Options, is_list_given: bool) -> Study:
    """Give each row its image, split a reader study, and leave out the rows that are neither marks nor targets."""
    located = []
    for layer in study.layers:
        is_pool = is_list_given and layer is study.targets and layer.format in CHOSEN_BY_LIST
        located.append(study.images.locate(layer, skip_unlisted=options.skip_unlisted or is_pool))
    study = study.with_layers(located)
    study = replace(study, systems=split_readings(study.systems))

    kept = []
    for layer in study.layers:
        layer = without_empty_rows(layer, are_targets=layer is study.targets)
        listed = layer.select(layer.image >= 0)
        kept.append(replace(listed, unlisted=len(layer.table) - len(listed.table)))
    return study.with_layers(kept)


def _with_classes(study: Study, options: Options) -> Study:
    if study.targets is None:
        return study
    targets, systems = study.targets, dict(study.systems)
    if not options.dismisses("class"):
        for name in systems:
            targets, systems[name] = with_shared_classes(targets, systems[name])
    study = study.with_layers(with_classes(targets, list(systems.values()), study.regions, options))
    return replace(study, lvis=_lvis_lists(targets, study)) if targets.lvis_lists and study.class_names else study


def _lvis_lists(targets: Layer, study: Study) -> LvisLists:
    """`targets` still has the names of its own class ids. Images and classes that the study lacks are left out."""
    row_of = {image: row for row, image in enumerate(study.images.frame["image"])}
    code_of = {folded(name): code for code, name in enumerate(study.class_names)}
    codes = {id_: code_of[folded(name)] for id_, name in targets.class_names.items() if folded(name) in code_of}
    codes = codes or code_of

    def numbered(pairs: list[tuple[str, str]]) -> Array:
        known = [(row_of[image], codes[id_]) for image, id_ in pairs if image in row_of and id_ in codes]
        return np.array(known, np.int64).reshape(-1, 2)

    return LvisLists(*map(numbered, targets.lvis_lists))


def _in_one_system(study: Study, options: Options) -> Study:
    layers, coordinates, log = with_one_system(study.layers, options.crs)
    layers, images, pixel_log = in_pixels(layers, study.images, study.pictures, options.radius is not None)
    coordinates = replace(coordinates, normalized=any(layer.normalized for layer in layers))
    log = study.shared_log + log + pixel_log
    return replace(study.with_layers(layers), images=images, coordinates=coordinates, shared_log=log)


def _check_is_one_scene(study: Study, options: Options) -> None:
    """On a map, all tiles share their coordinates, so they need not be told apart."""
    has_key = any(layer.table.has("image") for layer in study.layers) or options.dismisses("image")
    if study.targets and not has_key and not study.coordinates.name:
        for layer in study.systems.values():
            check_one_scene(study.targets.table, layer.table)
