"""Marks with `reader` and `modality` columns, as one system for each reading."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from recogstat.errors import check_limit
from recogstat.froc.readers.layer import Layer
from recogstat.tables import as_text

MOST_READINGS = 1000


def split_readings(systems: Mapping[str, Layer]) -> dict[str, Layer]:
    """A heading alone makes no reader study: some image must have been read twice."""
    layers = list(systems.values())
    is_study = any(layer.format == "JAFROC" for layer in layers)
    if not (is_study or _is_crossed("reader", layers) or _is_crossed("modality", layers)):
        return dict(systems)
    readings = {}
    for name, layer in systems.items():
        parts = _readings(layer, default_modality=name)
        for part in parts:
            words = [name] if len(systems) > 1 or len(parts) == 1 else []
            if len(parts) > 1:
                words += [
                    _called(plain, getattr(part, plain)) for plain in ("modality", "reader") if layer.table.has(plain)
                ]
            readings[", ".join(words)] = part
    return readings


def _is_crossed(plain: str, layers: list[Layer]) -> bool:
    pairs = [
        pl.DataFrame({"image": layer.image, "value": as_text(layer.table.frame[layer.table.candidates[plain][0]])})
        for layer in layers
        if layer.table.has(plain)
    ]
    if not pairs:
        return False
    return pl.concat(pairs).filter(pl.col("image") >= 0).drop_nulls().unique()["image"].is_duplicated().any()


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


def _called(noun: str, value: str) -> str:
    """ "reader 3", but not "reader reader 3"."""
    return value if value.lower().startswith(noun) else f"{noun} {value}"
