"""The paper's example detector: normalized correlation with a template, then peak picking."""

import numpy as np
from numpy.typing import ArrayLike

from recogstat.errors import InputError
from recogstat.estimate import Array


def correlation(image: ArrayLike, template: ArrayLike) -> Array:
    """Pearson's r between the template and each window of its size. Bands on a last axis are averaged first."""
    from scipy.signal import fftconvolve  # slow to import, and no report needs it

    scene, pattern = grey(image, "image"), grey(template, "template")
    if np.any(np.less(scene.shape, pattern.shape)) or not pattern.any():
        raise InputError("The template must vary in brightness, and be no larger than the image.")
    window = np.ones(pattern.shape)
    spread = fftconvolve(scene**2, window, "valid") - fftconvolve(scene, window, "valid") ** 2 / pattern.size
    varies = spread > 1e-11 * pattern.size * np.square(scene).max()  # a flat window holds only rounding error
    product = fftconvolve(scene, pattern[::-1, ::-1], "valid")
    return np.clip(varies * product / np.sqrt(np.where(varies, spread, 1) * np.square(pattern).sum()), -1, 1)


def detect(image: ArrayLike, template: ArrayLike, *, threshold: float = 0.3, spacing: int = 5) -> dict[str, Array]:
    """`x`, `y` and `score` of the template's centre at each peak: the highest r within `spacing` pixels."""
    from scipy.ndimage import maximum_filter

    scores = correlation(image, template)
    rows, columns = np.nonzero((scores >= threshold) & (scores == maximum_filter(scores, 2 * spacing + 1)))
    height, width = np.shape(template)[:2]
    return {"x": columns + (width - 1) / 2, "y": rows + (height - 1) / 2, "score": scores[rows, columns]}


def grey(pixels: ArrayLike, what: str) -> Array:
    values = np.asarray(pixels, float)
    if values.ndim not in (2, 3) or not values.size or not np.isfinite(values).all():
        raise InputError(f"The {what} must be rows × columns (× bands) of finite numbers. Fill any gaps first.")
    values = values.mean(axis=2) if values.ndim == 3 else values
    return values - values.mean()
