"""A Jupyter kernel on this interpreter, free of the user's own kernels and settings, that ends with its run."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

from recogstat.report.running import stopping

ARGUMENTS = ["--InteractiveShellApp.ignore_cwd=True", "--HistoryManager.enabled=False"]
INLINE = "module://matplotlib_inline.backend_inline"  # so that an adapted notebook's own plots are shown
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
        settings = {**os.environ, **environment, "IPYTHONDIR": private, "PYTHONSAFEPATH": "1", "MPLBACKEND": INLINE}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        run_sync(manager.start_kernel)(env=settings, cwd=str(cwd), extra_arguments=ARGUMENTS, **quiet)
        _running.add(manager)
        try:
            if stopping.requested.is_set():
                raise InterruptedError
            yield manager
        finally:
            _running.discard(manager)
            if manager.opened:
                manager.opened.stop_channels()
            run_sync(manager.shutdown_kernel)(now=True)


def stop_all() -> None:
    stopping.requested.set()
    for manager in list(_running):
        process = getattr(manager.provisioner, "process", None)
        if process:
            process.kill()
