"""Keeps a second run out of an output folder. Neither kind of lock outlasts a killed run for long."""

import json
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import filelock
import psutil

from corpus.errors import RunError, UsageError
from corpus.util.location import Location

LOCK_NAME = ".lock"
RENEW_SECONDS = 3.0
LEASE_SECONDS = 30.0


class DatasetBusyError(UsageError):
    """Another process holds the lock."""


@contextmanager
def hold_lock(root: Location) -> Iterator[Callable[[], None]]:
    """Hold the lock. Gives a function to call before each change, which raises if the lock has expired."""
    busy = DatasetBusyError(f"Another run is writing to {root}. Wait for it to end, or choose another output.")
    with ExitStack() as stack:
        if root.is_local:
            try:
                stack.enter_context(filelock.FileLock((root / LOCK_NAME).path, blocking=False))
            except filelock.Timeout:
                raise busy from None
            yield lambda: None
        else:
            lease = _Lease(root / LOCK_NAME)
            stack.callback(lease.release)
            if lease.is_contested():
                raise busy
            yield lease.check


class _Lease:
    """A lock for file systems that have none. A run writes its own lease file, and then looks for others.

    At least one of two runs sees the other, on any store that lists what was just written (S3 does).
    """

    def __init__(self, folder: Location) -> None:
        self._folder, self._file = folder, folder / uuid.uuid4().hex
        process = psutil.Process()
        self._holder = {"machine": _machine_id(), "pid": process.pid, "started": process.create_time()}
        self._released = threading.Event()
        self._renewed = time.time()
        self._file.write(json.dumps(self._holder).encode())
        self._thread = threading.Thread(target=self._renew, daemon=True)
        self._thread.start()

    def is_contested(self) -> bool:
        """Watch every other lease until it is either renewed or too old by the store's own clock."""
        first_seen: dict[str, int] = {}
        while True:
            self.check()
            leases = {info.base_name: info.mtime_ns for info in self._folder.files()}
            now = leases.pop(self._file.name)
            for name, renewed in leases.items():
                if now - renewed > LEASE_SECONDS * 1e9 or _has_holder_exited(self._folder / name):
                    (self._folder / name).remove()
                elif first_seen.setdefault(name, renewed) != renewed:
                    return True
            if not leases:
                return False
            time.sleep(RENEW_SECONDS / 6)

    def check(self) -> None:
        if time.time() - self._renewed > LEASE_SECONDS - 2 * RENEW_SECONDS:
            raise RunError(f"The lock {self._folder} could not be renewed, so another run may have taken over.")

    def release(self) -> None:
        self._released.set()
        self._thread.join()
        with suppress(OSError):
            self._file.remove()

    def _renew(self) -> None:
        while not self._released.wait(RENEW_SECONDS):
            began = time.time()
            with suppress(OSError, RunError):
                self.check()  # An expired lease stays expired.
                self._file.write(json.dumps(self._holder).encode())
                self._renewed = began


def _machine_id() -> str:
    return f"{socket.gethostname()} {psutil.boot_time():.0f}"


def _has_holder_exited(lease: Location) -> bool:
    try:
        holder = json.loads(lease.read())
        return bool(
            holder["machine"] == _machine_id() and psutil.Process(holder["pid"]).create_time() != holder["started"]
        )
    except (FileNotFoundError, psutil.NoSuchProcess):
        return True
