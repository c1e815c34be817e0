"""Wall time, CPU time and peak memory of a function or a command. Memory is read as Linux reports it."""

import os
import re
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True, order=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:.3g} s, CPU {self.cpu:.3g} s, {self.megabytes:,.0f} MB"


def resident(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def of_function(function, repeats=5):
    """The result, the times of the median run, and the most memory taken beyond what the process held."""
    Path("/proc/self/clear_refs").write_text("5")
    before, times = resident("VmRSS"), []
    for _ in range(repeats):
        result = None
        wall, cpu = time.perf_counter(), time.process_time()
        result = function()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return result, Cost(*sorted(times)[repeats // 2], resident("VmHWM") - before)


def of_command(words, repeats=1, status=0):
    """The median run. Memory is that of the command and its children, without the pages of mapped files."""
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    costs = []
    for _ in range(repeats):
        before, start, peak = os.times(), time.perf_counter(), 0
        process = psutil.Popen(
            list(map(str, words)), env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [each.memory_info() for each in (process, *process.children(recursive=True))]
                peak = max(peak, sum(each.rss - each.shared for each in family))
            time.sleep(min(0.005 + (time.perf_counter() - start) / 100, 0.1))
        wall, after = time.perf_counter() - start, os.times()
        assert process.returncode == status, process.stderr.read().decode()
        costs.append(Cost(wall, sum(after[2:4]) - sum(before[2:4]), peak / 1e6))
    return sorted(costs)[repeats // 2]


def row(work, ours, peer="", theirs=None):
    ratio = f"{theirs.wall / ours.wall:.3g}×" if theirs else ""
    print(f"| {work} | {ours} | {peer}{f': {theirs}' if theirs else ''} | {ratio} |", flush=True)
