"""A page's last line holds its own hash and its companion's, so that the two are known as ours without the folder.

Mail, Git and file managers often leave the folder's hidden manifest behind.
"""

import hashlib
import re
from pathlib import Path

from recogstat.report.running.inputs import sha256

COMPANIONS = {"report.html": "results.json", "index.html": "summary.csv"}
SEAL = re.compile(rb"<!-- SHA-256 of this page above: (\w{64}), and of [\w.]+: (\w{64}) -->\n")


def write_sealed(path: Path, page: str) -> None:
    content, companion = page.encode(), COMPANIONS[path.name]
    own, other = hashlib.sha256(content).hexdigest(), sha256(path.with_name(companion))
    path.write_bytes(content + f"<!-- SHA-256 of this page above: {own}, and of {companion}: {other} -->\n".encode())


def sealed_files(folder: Path) -> dict[str, str]:
    """The hashes that a sealed page and its companion had when they were written. An edited page's is unknown."""
    for name, companion in COMPANIONS.items():
        content = (folder / name).read_bytes() if (folder / name).is_file() else b""
        seal = SEAL.search(content)
        if seal:
            intact = (
                seal.end() == len(content) and hashlib.sha256(content[: seal.start()]).hexdigest() == seal[1].decode()
            )
            return {name: hashlib.sha256(content).hexdigest() if intact else "", companion: seal[2].decode()}
    return {}
