"""Pools of plain processes, for work that needs no models and no guard."""

import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress

import psutil


@contextmanager
def process_pool(count: int) -> Iterator[Executor]:
    """Give a pool whose processes exit with this one, and do not import the user's main script again."""
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, initializer=_exit_with_parent, initargs=(os.getpid(),))
    try:
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()


def _exit_with_parent(parent: int) -> None:
    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os.kill(os.getpid(), signal.SIGKILL)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is meant for the parent.
    threading.Thread(target=watch, daemon=True).start()
