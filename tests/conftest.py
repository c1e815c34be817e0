import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    if not os.environ.get("RECOGSTAT_REFERENCE_DATA"):
        pytest.skip("RECOGSTAT_REFERENCE_DATA does not name the folder of public reference data")
    return Path(os.environ["RECOGSTAT_REFERENCE_DATA"])


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def recogstat():
    """Run the command, and check its exit status."""

    def run(*words, cwd, status=0, **environment):
        command = [sys.executable, "-P", "-m", "recogstat", *map(str, words)]
        done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        if status == 2:
            assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def results():
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return lambda folder: json.loads((folder / "results.json").read_text("utf-8"), parse_constant=refuse)


@pytest.fixture(scope="session")
def write_study():
    """Write a small simulated detection study, and give the flags that read it."""

    def write(folder, images=("a", "b")):
        folder.mkdir(parents=True, exist_ok=True)
        first, second = images
        (folder / "marks.csv").write_text(f"image,x,y,score\n{first},1,1,.9\n{first},50,50,.8\n{second},1,1,.7\n")
        (folder / "truth.csv").write_text(f"image,x,y\n{first},1,1\n{first},20,20\n{second},1,1\n{second},20,20\n")
        (folder / "images.csv").write_text(f"image\n{first}\n{second}\n")
        files = {"--detections": "marks.csv", "--targets": "truth.csv", "--images": "images.csv"}
        return ["froc", *(word for flag, name in files.items() for word in (flag, folder / name)), "--radius", "2"]

    return write


@pytest.fixture(scope="session")
def simulated_scores():
    def make(subjects, lift=2.5, seed=0):
        return np.random.default_rng(seed).normal(size=(subjects, subjects)) + lift * np.eye(subjects)

    return make
