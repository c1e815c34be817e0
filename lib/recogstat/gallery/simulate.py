"""Simulated subjects, for the bundled stand-ins and for judging forecasts against a known truth."""

import numpy as np

from recogstat.estimate import Array


def embeddings(
    subjects: int, dimensions: int, noise: float, unevenness: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """A probe and a template for each subject: a Gaussian centre plus noise.

    Each probe's noise is scaled by a log-normal factor with spread `unevenness`, as photographs differ in quality.
    """
    centres, probe_noise, template_noise = rng.normal(size=(3, subjects, dimensions))
    quality = np.exp(unevenness * rng.normal(size=(subjects, 1)))
    return (centres + noise * quality * probe_noise).astype(np.float32), (centres + noise * template_noise).astype(
        np.float32
    )
