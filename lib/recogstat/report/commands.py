"""What each command does, once its flags are checked. Each returns the exit status."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from recogstat.errors import InputError
from recogstat.report.parameters import paths_in
from recogstat.report.running import folder, kernel
from recogstat.report.running.run import Job, Progress, build
from recogstat.words import count, printable

T = TypeVar("T")
BAR = "{desc} {percentage:3.0f}%|{bar:24}| {elapsed}{postfix}"


def say(text: str) -> None:
    tqdm.write(printable(text))


@contextmanager
def executor(jobs: int, scheduler: str | None = None) -> Iterator[Executor]:
    """Each job's work is in its own kernel, so threads are enough. They leave this one free to hear Ctrl-C."""
    if scheduler:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('--scheduler needs Dask. In the checkout, run: pip install ".[cluster]"') from None
        try:
            client = Client(scheduler, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler {scheduler}: {error}. Check that a Dask scheduler listens there.") from None
        with client:
            yield client.get_executor(pure=False)
        return
    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield pool
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            kernel.stop_all()
            raise


def with_progress(label: str, work: Callable[[Progress], T]) -> T:
    with tqdm(total=1.0, desc=label, bar_format=BAR, disable=None, leave=False) as bar, executor(1) as pool:

        def advance(share: float | None, message: str) -> None:
            bar.n = bar.n if share is None else share
            bar.set_postfix_str(message, refresh=False)

        future = pool.submit(work, advance)
        while not wait([future], timeout=0.2).done:
            bar.refresh()
        return future.result()


def report(job: Job, shown: Path) -> int:
    job.check()
    results, _ = with_progress(job.study, lambda progress: build(job, progress))
    for line in [*["Simulated data."] * results["simulated"], *results["answer"]]:
        say(line)
    for warning in results["warnings"]:
        say(f"Warning: {warning}")
    say(f"Report: {shown / 'report.html'}")
    return 0


def batch(path: Path, out: Path, workers: int | None, scheduler: str | None) -> int:
    from recogstat.report.batch import read_batch
    from recogstat.report.page import index

    jobs, outcomes, status = read_batch(path, out), dict[str, Any](), 0
    folder.refuse_foreign(out.resolve(), index.FILES)
    with (
        executor(workers or min(os.cpu_count() or 1, 8), scheduler) as pool,
        tqdm(total=len(jobs), desc="reports", bar_format=BAR, disable=None, leave=False) as bar,
    ):
        waiting = {pool.submit(build, job, None, True): name for name, job in jobs.items()}
        while waiting:
            for future in wait(waiting, timeout=0.5, return_when=FIRST_COMPLETED).done:
                name = waiting.pop(future)
                try:
                    outcomes[name], fresh = future.result()
                    say(
                        f"{name}: "
                        f"{'done' if fresh else 'unchanged'}{', simulated data' * outcomes[name]['simulated']}. "
                        f"{outcomes[name]['answer'][0]}"
                    )
                except Exception as error:
                    bad_input = isinstance(error, InputError)
                    tqdm.write(printable(f"{name}: failed. {error}"), file=sys.stderr)
                    outcomes[name] = public_message(error, jobs[name])
                    status = 2 if bad_input and status != 1 else 1
                bar.update()
            bar.refresh()
    index.write_index(
        out.resolve(), {name: job.study for name, job in jobs.items()}, {name: outcomes[name] for name in jobs}
    )
    say(f"Index: {out / 'index.html'}")
    return status


def public_message(error: Exception, job: Job) -> str:
    """The index may be sent on, so it names files without their folders."""
    if not isinstance(error, InputError):
        return "The run broke off. The command printed the details."
    message = str(error)
    for path in sorted([*map(Path, paths_in(job.study, job.parameters)), job.folder], key=lambda each: -len(str(each))):
        message = message.replace(f"{path.parent}{os.sep}", "") if path.is_absolute() and path.parent.name else message
    return message


def verify(report: Path, search: Path | None) -> int:
    from recogstat.report import verify as checking

    verdict = with_progress(
        "verify", lambda progress: checking.verify(report.resolve(), search and search.resolve(), progress)
    )
    for line in [*verdict.notes, *verdict.differences[:20]]:
        say(line)
    if verdict.differences:
        say(f"Not verified: {count(len(verdict.differences), 'difference')}.")
        return 1
    say(
        f"Verified: {count(verdict.inputs, 'input')} and {count(verdict.numbers, 'number')} agree, within "
        f"{checking.RELATIVE:g} of their size or {checking.ABSOLUTE:g}."
    )
    return 0
