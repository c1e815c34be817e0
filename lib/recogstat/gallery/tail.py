"""The default forecast: exact up to the observed size, and a model of the highest non-mate scores beyond it."""

import numpy as np
from scipy.special import betainc

from recogstat.estimate import Array, Estimate, critical_value
from recogstat.gallery.cmc import exact_chances, mean_chance
from recogstat.gallery.standings import Standings

VALIDATED_REACH = 100
FEWEST_SUBJECTS = 10


def obstacle(standings: Standings) -> str | None:
    """Why nothing can be forecast beyond the observed size, or None."""
    if standings.size < FEWEST_SUBJECTS:
        return f"A gallery of {standings.size} subjects is too small to forecast from; enrol {FEWEST_SUBJECTS} or more."
    return None


def chances(standings: Standings, sizes: Array, rank: int = 1) -> Array:
    """Sizes × probes: the chance of being within `rank` in a gallery of each size."""
    result = exact_chances(standings, np.minimum(sizes, standings.size), rank)
    beyond = sizes > standings.size
    if obstacle(standings):
        result[beyond] = np.nan
    elif beyond.any():
        top = np.clip(standings.top[:, :3], -1e30, 1e30)
        scale = (top[:, :2] - top[:, 2:]).mean() + 1e-30
        survival = np.exp(-np.clip((standings.mate - top[:, 2]) / scale, 0, 700))
        growth = (sizes[beyond, None] - standings.size) / (standings.size - 1)
        shape, room = np.maximum(standings.ahead + 0.5, 3), np.maximum(rank - standings.ahead, 1)
        result[beyond] *= betainc(shape, room, 1 / (1 + survival * growth))
    return result


def accuracy(standings: Standings, sizes: Array, rank: int, level: float) -> Estimate:
    """The share of mated probes within `rank` at each size."""
    return mean_chance(chances(standings, sizes, rank), standings, level)


def planned_margin(standings: Standings, size: int, probed: int, gallery: int, level: float) -> float:
    """The expected half-width for rank 1 at `size`, from a test of `probed` subjects against `gallery`."""
    share = chances(standings, np.array([size])).mean()
    return float(critical_value(level) * np.sqrt(share * (1 - share) / probed))
