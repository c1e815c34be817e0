"""A Jupyter kernel on this interpreter, free of the user's own kernels and settings, that ends with its run."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

ARGUMENTS = ["--InteractiveShellApp.ignore_cwd=True", "--HistoryManager.enabled=False"]
stopping = threading.Event()
_running: set["Manager"] = set()


class Manager(AsyncKernelManager):
    """Remembers its client, since Papermill closes none on a kernel that it did not start."""

    opened: Any = None

    def client(self, **options: Any) -> Any:
        self.opened = super().client(**options)
        return self.opened


@contextmanager
def kernel(environment: dict[str, str], cwd: Path) -> Iterator[Manager]:
    # Sockets in a private folder cannot collide as TCP ports do, but their paths must be short.
    short = "/tmp" if os.name == "posix" and len(tempfile.gettempdir()) > 60 else None
    with tempfile.TemporaryDirectory(prefix="recogstat-", dir=short, ignore_cleanup_errors=True) as private:
        sockets = {"transport": "ipc", "ip": f"{private}/kernel"} if os.name == "posix" else {}
        manager = Manager(
            kernel_name="python3",
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=f"{private}/kernel.json",
            **sockets,
        )
        settings = {**os.environ, **environment, "IPYTHONDIR": private, "PYTHONSAFEPATH": "1", "MPLBACKEND": "svg"}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        run_sync(manager.start_kernel)(env=settings, cwd=str(cwd), extra_arguments=ARGUMENTS, **quiet)
        _running.add(manager)
        try:
            if stopping.is_set():
                raise InterruptedError
            yield manager
        finally:
            _running.discard(manager)
            if manager.opened:
                manager.opened.stop_channels()
            run_sync(manager.shutdown_kernel)(now=True)


def stop_all() -> None:
    stopping.set()
    for manager in list(_running):
        if process := getattr(manager.provisioner, "process", None):
            process.kill()
