"""The paper's example detector: normalized correlation with a template, then peak picking."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from recogstat.errors import InputError
from recogstat.estimate import Array

# SciPy's signal and ndimage are imported inside the functions: they are slow to import, and no report needs them.


def correlation(image: ArrayLike, template: ArrayLike) -> Array:
    """Pearson's r between a template and each window of its size.

    Parameters
    ----------
    image, template
        Rows × columns of brightness. Bands on a last axis are averaged first.

    Returns
    -------
    numpy.ndarray
        One r for each window that lies wholly in the image, indexed by its top left pixel. A flat window gives 0.

    Examples
    --------
    >>> correlation([[0, 1, 0, 0]], [[0, 1]]).round(6).tolist()
    [[1.0, -1.0, 0.0]]
    """
    pattern = _grey(template, "template")
    return _masked_correlation(_grey(image, "image"), pattern, np.ones(pattern.shape))


def detect(
    image: ArrayLike,
    template: ArrayLike,
    *,
    threshold: float = 0.3,
    spacing: int = 5,
    headings: Sequence[float] = (0,),
) -> dict[str, Array]:
    """Mark each peak of the correlation with a template.

    Each place takes its best r over all the headings before peaks are picked. An object that fits several headings
    therefore gets one mark, where separate searches would give it one hit and several false alarms.

    Parameters
    ----------
    image, template
        Rows × columns of brightness. Bands on a last axis are averaged first.
    threshold
        The lowest r to mark. A peak equal to it is marked.
    spacing
        A peak is the highest r within this many pixels along both axes. Of equal peaks that near, the first is kept.
    headings
        Angles in degrees by which to turn the template, anticlockwise as it is displayed.

    Returns
    -------
    dict
        Arrays of `x`, `y` and `score`: the column and row of the template's centre, and r. `match` takes it as is.

    Examples
    --------
    >>> bar = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]])
    >>> image = np.zeros((9, 20))
    >>> image[4, 3:6] = image[3:6, 14] = 1
    >>> detect(image, bar, threshold=0.9, headings=[0, 90])["x"].tolist()
    [4.0, 14.0]
    """
    scene = _grey(image, "image")
    pattern = _grey(template, "template")
    if not len(headings) or not np.isfinite(headings).all():
        raise InputError("The headings must be one or more angles in degrees, such as [0, 90, 180, 270].")
    best = np.full(scene.shape, -np.inf)
    best_heading = np.zeros(scene.shape, np.int32)
    offsets = np.zeros((len(headings), 2))  # a side of even length has its centre half a pixel further on
    for index, heading in enumerate(headings):
        turned, mask = _turned(pattern, heading)
        scores = _masked_correlation(scene, turned, mask)
        top, left = (np.array(turned.shape) - 1) // 2
        offsets[index] = (np.array(turned.shape) - 1) / 2 - (top, left)
        centres = np.s_[top : top + scores.shape[0], left : left + scores.shape[1]]
        best_heading[centres][scores > best[centres]] = index
        best[centres] = np.maximum(best[centres], scores)
    rows, columns = _peaks(best, threshold, spacing)
    offset = offsets[best_heading[rows, columns]]
    return {"x": columns + offset[:, 1], "y": rows + offset[:, 0], "score": best[rows, columns]}


def _grey(pixels: ArrayLike, what: str) -> Array:
    values = np.asarray(pixels, float)
    if values.ndim not in (2, 3) or not values.size or not np.isfinite(values).all():
        raise InputError(f"The {what} must be rows × columns (× bands) of finite numbers. Fill any gaps first.")
    if values.ndim == 3:
        values = values.mean(axis=2)
    return values - values.mean()


def _turned(pattern: Array, heading: float) -> tuple[Array, Array]:
    """The turned template in the rectangle around it, and a mask that is 0 in the corners that turning added."""
    from scipy.ndimage import rotate

    if heading % 90 == 0:
        turned = np.rot90(pattern, int(heading // 90))
        return turned, np.ones(turned.shape)
    mask = rotate(np.ones(pattern.shape), heading, order=0)
    return rotate(pattern, heading, order=1, mode="nearest"), mask


def _masked_correlation(scene: Array, pattern: Array, mask: Array) -> Array:
    """Pearson's r over the pixels of each window where the mask is 1."""
    from scipy.signal import fftconvolve

    def window_sums(values: Array, weights: Array) -> Array:
        return fftconvolve(values, weights[::-1, ::-1], "valid")

    inside = pattern[mask > 0]
    if np.any(np.less(scene.shape, pattern.shape)) or not inside.size or inside.min() == inside.max():
        raise InputError("The template must vary in brightness, and be no larger than the image.")
    centred = (pattern - inside.mean()) * mask
    spread = window_sums(scene**2, mask) - window_sums(scene, mask) ** 2 / inside.size
    varies = spread > 1e-11 * inside.size * np.square(scene).max()  # a flat window holds only rounding error
    scale = np.sqrt(np.where(varies, spread, 1) * np.square(centred).sum())
    return np.where(varies, np.clip(window_sums(scene, centred) / scale, -1, 1), 0)


def _peaks(scores: Array, threshold: float, spacing: int) -> tuple[Array, Array]:
    from scipy.ndimage import maximum_filter, minimum_filter

    side = 2 * spacing + 1
    is_peak = np.isfinite(scores) & (scores >= threshold) & (scores == maximum_filter(scores, side))
    # Peaks within reach of each other are equal, so their order in the image decides.
    order = np.where(is_peak, np.arange(scores.size).reshape(scores.shape), scores.size)
    rows, columns = np.nonzero(is_peak & (order == minimum_filter(order, side)))
    return rows, columns
