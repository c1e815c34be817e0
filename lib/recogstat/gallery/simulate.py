"""Simulated subjects, for the bundled stand-ins and for judging forecasts against a known truth."""

import numpy as np

from recogstat.estimate import Array


def embeddings(
    subjects: int, dimensions: int, noise: float, unevenness: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """A probe and a template for each subject: a standard normal centre, plus normal noise.

    Parameters
    ----------
    subjects, dimensions
        The shape of both results.
    noise
        The standard deviation of the noise.
    unevenness
        The spread of a log-normal factor on each probe's noise, as photographs differ in quality.
    rng
        The source of randomness.

    Examples
    --------
    >>> probes, templates = embeddings(100, 16, 0.5, 0.2, np.random.default_rng(0))
    >>> probes.shape
    (100, 16)
    """
    centres, probe_noise, template_noise = rng.normal(size=(3, subjects, dimensions))
    quality = np.exp(unevenness * rng.normal(size=(subjects, 1)))
    probes = centres + noise * quality * probe_noise
    templates = centres + noise * template_noise
    return probes.astype(np.float32), templates.astype(np.float32)
