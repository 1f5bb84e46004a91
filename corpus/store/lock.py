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

NAME = ".lock"
RENEW_SECONDS = 3.0
LEASE_SECONDS = 30.0


@contextmanager
def locked(root: Location) -> Iterator[Callable[[], None]]:
    """Hold the lock. Gives a check to call before each change, which raises if the lock has lapsed."""
    busy = UsageError(f"Another run is writing to {root}. Wait for it to end, or choose another output.")
    with ExitStack() as stack:
        if root.is_local:
            try:
                stack.enter_context(filelock.FileLock((root / NAME).path, blocking=False))
            except filelock.Timeout:
                raise busy from None
            yield lambda: None
        else:
            lease = _Lease(root / NAME)
            stack.callback(lease.release)
            if lease.is_contested():
                raise busy
            yield lease.check


class _Lease:
    """For file systems without locks. A run writes a lease of its own, and then looks for others.

    Of two runs at least one sees the other, on any store that lists what was just written (S3 does).
    """

    def __init__(self, folder: Location) -> None:
        self._folder, self._own = folder, folder / uuid.uuid4().hex
        process = psutil.Process()
        self._holder = {"machine": _machine(), "pid": process.pid, "started": process.create_time()}
        self._released = threading.Event()
        self._renewed = time.time()
        self._own.write(json.dumps(self._holder).encode())
        self._thread = threading.Thread(target=self._renew, daemon=True)
        self._thread.start()

    def is_contested(self) -> bool:
        """Watches each other lease until it is renewed, or is too old by the store's own clock."""
        first_seen: dict[str, int] = {}
        while True:
            self.check()
            leases = {info.base_name: info.mtime_ns for info in self._folder.files()}
            now = leases.pop(self._own.name)
            for name, renewed in leases.items():
                if now - renewed > LEASE_SECONDS * 1e9 or _holder_is_gone(self._folder / name):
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
            self._own.remove()

    def _renew(self) -> None:
        while not self._released.wait(RENEW_SECONDS):
            began = time.time()
            with suppress(OSError, RunError):
                self.check()  # a lapsed lease stays lapsed
                self._own.write(json.dumps(self._holder).encode())
                self._renewed = began


def _machine() -> str:
    return f"{socket.gethostname()} {psutil.boot_time():.0f}"


def _holder_is_gone(lease: Location) -> bool:
    try:
        holder = json.loads(lease.read())
        return bool(
            holder["machine"] == _machine() and psutil.Process(holder["pid"]).create_time() != holder["started"]
        )
    except (FileNotFoundError, psutil.NoSuchProcess):
        return True
