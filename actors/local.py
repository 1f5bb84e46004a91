"""Starts a private Ray that is confined to this machine.

By default, Ray listens on the outside address, accepts work from any local user, and contacts the cloud metadata
service even when usage statistics are off. It reads most of its settings when it is imported, so this module must be
the first to import it.
"""

import logging
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from typing import Any

import psutil

from actors.protocol import AbortError
from actors.runtime_env import QUIET_ENV

_PRIVATE_ENV = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Despite its name, this makes Ray bind to loopback on any system.
    "RAY_AUTH_MODE": "token",
    "RAY_enable_metrics_collection": "0",  # Nothing reads metrics or events, and they take CPU from the workers.
    "RAY_task_events_report_interval_ms": "0",
    "RAY_memory_monitor_refresh_ms": "0",  # Ray would kill and retry the actor. The guard fails the task instead.
}
OBJECT_STORE_BYTES = 500_000_000  # Only paths and receipts pass through it.
MAX_TEMP_PATH = 25  # characters; Ray adds about 80 for its sockets, and the system allows 107


@contextmanager
def local_ray(cpus: int, preload: str = "") -> Iterator[None]:
    """Start Ray and connect to it. Its first workers import the comma-separated modules in `preload` right away."""
    if "ray" in sys.modules and any(os.environ.get(key) != value for key, value in _PRIVATE_ENV.items()):
        raise AbortError("Ray was imported before it could be confined to loopback. Run in a new process.")
    os.environ.update(QUIET_ENV | _PRIVATE_ENV, RAY_preload_python_modules=preload)
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    from actors.ray_patches import without_api_server, without_monitors

    is_temp_short = len(tempfile.gettempdir()) + len("/ray12345678") <= MAX_TEMP_PATH
    folder = tempfile.mkdtemp(prefix="ray", dir=None if is_temp_short else "/tmp")
    other_children = set(psutil.Process().children(recursive=True))
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        after_shutdown = stack.enter_context(ExitStack())
        with without_api_server(), without_monitors():
            size = {"num_cpus": cpus, "num_gpus": 0, "object_store_memory": OBJECT_STORE_BYTES}
            stack.enter_context(connect(address="local", include_dashboard=False, _temp_dir=folder, **size))
        pids = [str(child.pid) for child in psutil.Process().children(recursive=True) if child not in other_children]
        cleanup = [sys.executable, "-P", str(Path(__file__).with_name("cleanup.py")), folder, *pids]
        after_shutdown.enter_context(subprocess.Popen(cleanup, stdin=subprocess.PIPE, start_new_session=True))
        yield


@contextmanager
def connect(**options: Any) -> Iterator[None]:
    """Call `ray.init` silently, and `ray.shutdown` at the end."""
    import ray

    with tempfile.TemporaryDirectory() as empty_folder:
        try:
            # Ray puts the current folder first on each worker's import path. A user's corpus.py or tokenize.py in
            # that folder would then hide the real module.
            with chdir(empty_folder), _silence_stderr():
                try:
                    ray.init(logging_level=logging.CRITICAL, log_to_driver=False, **options)
                except Exception as error:
                    raise AbortError(f"Ray did not start: {error}") from error
            yield
        finally:
            ray.shutdown(wait_for_processes=True)


@contextmanager
def _silence_stderr() -> Iterator[None]:
    """Ray's C++ core writes directly to the file descriptor, even to say that it was told to be quiet."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as devnull:
            os.dup2(devnull.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
