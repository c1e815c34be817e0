"""Write the two simulated stand-ins for the paper's face matchers, 1,005 subjects each.

The noise and the seeds were chosen so that rank-1 lands within 2 points of the paper's Tables 1 and 2.
"""

from pathlib import Path

import numpy as np

from recogstat.gallery.simulate import embeddings

SUBJECTS = 1005
SEEDS = {"simulated-faces-1": 112, "simulated-faces-2": 215}


def main(folder: Path) -> None:
    for name, seed in SEEDS.items():
        probes, templates = embeddings(SUBJECTS, 16, noise=0.42, unevenness=0.55, rng=np.random.default_rng(seed))
        ids = np.array([f"sim{name[-1]}-{number:04}" for number in range(1, SUBJECTS + 1)])
        np.savez(folder / name, probe_ids=ids, gallery_ids=ids, probe_embeddings=probes, gallery_embeddings=templates)


if __name__ == "__main__":
    main(Path(__file__).parent)
