"""Where jobs run: in threads here, or on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from recogstat.errors import InputError
from recogstat.report.running import kernel, stopping

PATIENCE = 10  # seconds for a scheduler to answer, and again for a worker to join it


@contextmanager
def local(at_once: int) -> Iterator[Executor]:
    """Each job's work is in its own kernel, so threads are enough. They leave this one free to hear Ctrl-C."""
    with ThreadPoolExecutor(at_once) as pool:
        try:
            yield pool
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            kernel.stop_all()
            raise


@contextmanager
def cluster(scheduler: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask. In the checkout, run: pip install ".[cluster]"') from None
    try:
        client = Client(scheduler, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {scheduler}: {error}. Check that a Dask scheduler listens there.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise InputError(
                f"--scheduler {scheduler}: it has no worker. Start one with: dask worker {scheduler}"
            ) from None
        stopping.on_cluster.set()
        yield client.get_executor(pure=False)
