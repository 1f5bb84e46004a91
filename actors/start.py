"""Starts a Ray of our own that keeps to this machine.

By default Ray listens on the outside address, takes work from any local user, and asks the cloud metadata
service who it is, even with usage statistics off. It reads most of its settings when it is imported, so
this module must be the first to import it.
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
from unittest.mock import DEFAULT, patch

import psutil

from actors.protocol import AbortError

QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run`, Ray would upload the current folder
    "RAY_BACKEND_LOG_LEVEL": "fatal",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}
_PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # despite its name: bind to loopback, on any system
    "RAY_AUTH_MODE": "token",
    "RAY_enable_metrics_collection": "0",  # nothing reads these, and they take the workers' cores
    "RAY_task_events_report_interval_ms": "0",
    "RAY_memory_monitor_refresh_ms": "0",  # it would kill and retry the actor; the guard blames the item
}
OBJECT_STORE_BYTES = 500_000_000  # only paths and receipts pass through it
LONGEST_TEMP_PATH = 25  # characters; Ray adds some 80 for its sockets, and the system allows 107


@contextmanager
def local_ray(cpus: int, preload: str = "") -> Iterator[None]:
    """Its first workers import the modules `preload` (with commas between) at once, while this process does."""
    if "ray" in sys.modules and any(os.environ.get(key) != value for key, value in _PRIVATE.items()):
        raise AbortError("Ray was imported before it could be confined to loopback. Run in a new process.")
    os.environ.update(QUIET | _PRIVATE, RAY_preload_python_modules=preload)
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    from ray._private.node import Node

    short = len(tempfile.gettempdir()) + len("/ray12345678") <= LONGEST_TEMP_PATH
    folder = tempfile.mkdtemp(prefix="ray", dir=None if short else "/tmp")
    others = set(psutil.Process().children(recursive=True))
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        sweeping = stack.enter_context(ExitStack())  # ends after Ray has
        # The API server starts even with the dashboard off, and it is what asks the metadata service. The
        # autoscaler and the log monitor have nothing to do here, and take two seconds to start and stop.
        with patch.multiple(Node, start_api_server=DEFAULT, start_monitor=DEFAULT, start_log_monitor=DEFAULT):
            size = {"num_cpus": cpus, "num_gpus": 0, "object_store_memory": OBJECT_STORE_BYTES}
            stack.enter_context(connected(address="local", include_dashboard=False, _temp_dir=folder, **size))
        pids = [str(child.pid) for child in psutil.Process().children(recursive=True) if child not in others]
        sweeper = [sys.executable, "-P", str(Path(__file__).with_name("sweeper.py")), folder, *pids]
        sweeping.enter_context(subprocess.Popen(sweeper, stdin=subprocess.PIPE, start_new_session=True))
        yield


@contextmanager
def connected(**options: Any) -> Iterator[None]:
    """`ray.init`, silent, and shut down on the way out."""
    import ray

    with tempfile.TemporaryDirectory() as empty:
        try:
            # Ray puts the current folder first on each worker's import path, where a user's own corpus.py
            # or tokenize.py would be found.
            with chdir(empty), _silenced():
                try:
                    ray.init(logging_level=logging.CRITICAL, log_to_driver=False, **options)
                except Exception as error:
                    raise AbortError(f"Ray did not start: {error}") from error
            yield
        finally:
            ray.shutdown(wait_for_processes=True)


@contextmanager
def _silenced() -> Iterator[None]:
    """Ray's C++ core writes to the descriptor itself, even to say that it was told to be quiet."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
