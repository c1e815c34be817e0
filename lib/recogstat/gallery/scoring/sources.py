"""Where scores come from: a stored matrix, or embeddings compared on demand. Both hand out blocks."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from recogstat.errors import InputError, nearest
from recogstat.estimate import Array

Rows = Array | slice
METRICS = ("cosine", "euclidean")


class Source(Protocol):
    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def block_rows(self) -> int: ...

    def block(self, rows: Rows, columns: Array | None = None) -> Array:
        """Floating-point similarities of some probes to some templates (all by default). Do not write to it."""


@dataclass(frozen=True)
class Matrix:
    values: Array
    distance: bool

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    @property
    def block_rows(self) -> int:
        return max(1, 2**22 // (self.shape[1] * self.values.itemsize))  # stays in the processor's cache

    def block(self, rows: Rows, columns: Array | None = None) -> Array:
        picked = self.values[rows] if columns is None else self.values[np.ix_(np.arange(self.shape[0])[rows], columns)]
        scores = picked.astype(np.result_type(picked.dtype, np.float32), copy=False)
        return -scores if self.distance else scores


class Embeddings:
    """Cosine similarity, or Euclidean distance with its sign turned. A vector that is not finite has failed."""

    def __init__(self, probes: Array, templates: Array, metric: str) -> None:
        if metric not in METRICS:
            raise InputError(f"The metric {metric!r} is unknown. {nearest(metric, METRICS)}")
        self.metric = metric
        self.shape = len(probes), len(templates)
        self.block_rows = int(np.clip(3 * 2**26 // len(templates), 1, 512))
        # Double precision gives the same figures on every machine. Only a large set needs the speed of single.
        small = len(probes) * len(templates) <= 10**8 and templates.size <= 10**7
        kind = np.result_type(probes.dtype, templates.dtype, np.float64 if small else np.float32)
        sides = [vectors.astype(kind, copy=False) for vectors in (probes, templates)]
        if metric == "euclidean":
            # Centring keeps |p|² + |t|² - 2p·t from cancelling; a whole-number centre keeps exact ties exact.
            usable = np.isfinite(templates).all(axis=1, keepdims=True)
            centre = np.round(templates.sum(axis=0, where=usable, dtype=float) / max(usable.sum(), 1)).astype(kind)
            sides = [vectors - centre for vectors in sides]
        self.squares = [np.einsum("ij,ij->i", vectors, vectors) for vectors in sides]
        for side, squares in enumerate(self.squares):
            if metric == "cosine":
                lengths = np.sqrt(np.where((squares > 0) & np.isfinite(squares), squares, np.nan))
                sides[side] = sides[side] / lengths[:, None]
            else:
                sides[side][~np.isfinite(squares)] = np.nan
        self.probes, self.templates = sides

    def block(self, rows: Rows, columns: Array | None = None) -> Array:
        picked = slice(None) if columns is None else columns
        if self.metric == "cosine":
            return self.probes[rows] @ self.templates[picked].T
        scores = -2 * self.probes[rows] @ self.templates[picked].T
        for row, square in zip(scores, self.squares[0][rows]):  # a row at a time stays in the cache
            row += self.squares[1][picked]
            row += square
            np.negative(np.sqrt(np.abs(row, out=row), out=row), out=row)
        return scores
