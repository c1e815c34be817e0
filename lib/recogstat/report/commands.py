"""What each command does, once its flags are checked. Each returns the exit status."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from recogstat.errors import InputError
from recogstat.report.parameters import paths_in
from recogstat.report.running import folder, workers
from recogstat.report.running.run import Built, Job, Progress, build
from recogstat.words import count, printable

T = TypeVar("T")
BAR = "{desc} {percentage:3.0f}%|{bar:24}| {elapsed}{postfix}"
MOST_DIFFERENCES = 20


def say(text: str) -> None:
    tqdm.write(printable(text))


def with_progress(label: str, work: Callable[[Progress], T]) -> T:
    with tqdm(total=1.0, desc=label, bar_format=BAR, disable=None, leave=False) as bar, workers.local(1) as pool:

        def advance(share: float | None, message: str) -> None:
            bar.n = bar.n if share is None else share
            bar.set_postfix_str(message, refresh=False)

        future = pool.submit(work, advance)
        while not wait([future], timeout=0.2).done:
            bar.refresh()
        return future.result()


def report(job: Job, typed: Path) -> int:
    """`typed` is the job's folder as the user would write it."""
    job.check()
    built = with_progress(job.study, lambda listener: build(job, listener))
    if built.results["simulated"]:
        say("Simulated data.")
    for sentence in built.results["answer"]:
        say(sentence)
    for warning in built.results["warnings"]:
        say(f"Warning: {warning}")
    written = typed if built.folder == job.folder else typed.with_name(built.folder.name)
    say(f"Report: {written / 'report.html'}")
    return 0


def new(study: str, path: Path) -> int:
    from recogstat.report.running import templates

    if path.suffix != ".ipynb":
        path = path / f"{study}.ipynb" if path.is_dir() else path.with_name(f"{path.name}.ipynb")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write((templates.FOLDER / f"{study}.ipynb").read_bytes())
    except FileExistsError:
        raise InputError(f"{path} is already there, and was left as it is. Give another name.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot write there ({error.strerror}). Give another place.") from None
    say(f"Wrote {path}. Open it in JupyterLab, or run it on a data set with --notebook.")
    return 0


def batch(path: Path, out: Path, at_once: int | None, scheduler: str | None, force: bool) -> int:
    from recogstat.report.batch import read_batch
    from recogstat.report.page import index

    jobs = read_batch(path, out)
    folder.refuse_foreign(out.resolve(), index.FILES)
    folder.refuse_unwritable(out.resolve())
    running = workers.cluster(scheduler) if scheduler else workers.local(at_once or min(os.cpu_count() or 1, 8))
    finished: dict[str, Future[Built]] = {}
    with running as pool, tqdm(total=len(jobs), desc="reports", bar_format=BAR, disable=None, leave=False) as bar:
        waiting = {pool.submit(build, job, None, not force): name for name, job in jobs.items()}
        while waiting:
            for future in wait(waiting, timeout=0.5, return_when=FIRST_COMPLETED).done:
                name = waiting.pop(future)
                finished[name] = future
                announce(name, future)
                bar.update()
            bar.refresh()
    outcomes = {name: outcome(finished[name], job) for name, job in jobs.items()}
    index.write_index(out.resolve(), {name: job.study for name, job in jobs.items()}, outcomes)
    say(f"Index: {out / 'index.html'}")
    errors = [future.exception() for future in finished.values() if future.exception()]
    if not errors:
        return 0
    return 2 if all(isinstance(error, InputError) for error in errors) else 1


def announce(name: str, future: Future[Built]) -> None:
    if future.exception():
        tqdm.write(printable(f"{name}: failed. {future.exception()}"), file=sys.stderr)
        return
    built = future.result()
    state = "unchanged" if built.skipped else "done"
    if built.results["simulated"]:
        state += ", simulated data"
    say(" ".join([f"{name}: {state}.", *built.results["answer"][:1]]))


def outcome(future: Future[Built], job: Job) -> dict[str, Any] | str:
    """A report's results, or why there is none. The index may be sent on, so it names files without their folders."""
    error = future.exception()
    if error is None:
        return future.result().results
    if not isinstance(error, InputError):
        return "The run broke off. The command printed the details."
    message = str(error)
    paths = [job.folder, job.cwd / "file", *(job.cwd / name for name in paths_in(job.study, job.parameters))]
    for parent in sorted({path.parent for path in paths if path.parent.name}, key=lambda each: -len(str(each))):
        message = message.replace(f"{parent}{os.sep}", "").replace(str(parent), ".")
    return message


def verify(report: Path, search: Path | None, notebook: Path | None) -> int:
    from recogstat.report import verify as checking

    search, notebook = (path and path.absolute() for path in (search, notebook))
    verdict = with_progress("verify", lambda listener: checking.verify(report.resolve(), search, notebook, listener))
    for line in [*verdict.notes, *verdict.differences[:MOST_DIFFERENCES]]:
        say(line)
    if verdict.differences:
        say(f"Not verified: {count(len(verdict.differences), 'difference')}.")
        return 1
    say(verdict.summary())
    return 0
