"""Marks with `reader` and `modality` columns, as one system for each reading."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from recogstat.errors import InputError, check_limit, examples
from recogstat.froc.readers.layer import Layer, distinct_pairs

MOST_READINGS = 1000


def split_readings(systems: Mapping[str, Layer]) -> dict[str, Layer]:
    """A heading alone makes no reader study: some image must have been read twice."""
    layers = list(systems.values())
    for layer in layers:
        if _is_crossed("model", [layer]):
            raise InputError(
                f"{layer.table.name}: an image has marks under several values of "
                f"{examples(layer.table.candidates['model'])}. To compare them, give a file for each. If they are "
                "parts of one system, add --columns model=none."
            )
    is_study = any(layer.format == "JAFROC" for layer in layers)
    if not (is_study or _is_crossed("reader", layers) or _is_crossed("modality", layers)):
        return dict(systems)
    readings = {}
    for name, layer in systems.items():
        parts = _readings(layer, default_modality=name)
        prefix = f"{name}, " if len(systems) > 1 else ""
        for part in parts:
            readings[name if len(parts) == 1 else prefix + _reading_name(part)] = part
    return readings


def _is_crossed(plain: str, layers: list[Layer]) -> bool:
    having = [layer.select(layer.image >= 0) for layer in layers if layer.table.has(plain)]
    columns = [(layer.image, layer.table.frame[layer.table.candidates[plain][0]]) for layer in having]
    return bool(columns) and distinct_pairs(columns)["image"].is_duplicated().any()


def _readings(layer: Layer, default_modality: str) -> list[Layer]:
    """A file with readers and no modality column is one modality."""
    table = layer.table
    if not len(table) or not (table.has("reader") or table.has("modality")):
        return [layer]
    nobody = np.zeros(len(table), np.int64)
    readers, reader = table.ids("reader") if table.has("reader") else ([None], nobody)
    modalities, modality = table.ids("modality") if table.has("modality") else ([default_modality], nobody)
    reading = modality * len(readers) + reader
    distinct = np.unique(reading).tolist()
    remedy = "If these are no readers and modalities, add --columns reader=none,modality=none."
    check_limit("readings", len(distinct), table.name, remedy, limit=MOST_READINGS)
    return [
        replace(
            layer.select(reading == each),
            reader=readers[each % len(readers)],
            modality=modalities[each // len(readers)],
        )
        for each in distinct
    ]


def _reading_name(layer: Layer) -> str:
    """As in "modality CT, reader 3". An id such as "Reader 3" stands alone."""
    ids = {noun: str(getattr(layer, noun)) for noun in ("modality", "reader") if layer.table.has(noun)}
    return ", ".join(id_ if id_.lower().startswith(noun) else f"{noun} {id_}" for noun, id_ in ids.items())
