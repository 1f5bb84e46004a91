"""Times the stages of a batch, and sends heartbeats to show that the work is not stuck."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
LOAD_SECONDS = 600.0
ITEMS_PER_HEARTBEAT = 5000


class StageTimer:
    """Stages may nest. Time is counted only for the innermost one."""

    def __init__(self, heartbeat: Callable[..., None] = lambda allowance=0: None) -> None:
        self.heartbeat = heartbeat
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._running: list[str] = []
        self._since = 0.0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._add_elapsed()
        self._running.append(name)
        try:
            yield
        finally:
            self._add_elapsed()
            self._running.pop()
            self.heartbeat()

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Time the loading of libraries and models, which may take longer than a document is allowed to."""
        self.heartbeat(LOAD_SECONDS)
        with self.stage("load"):
            yield

    def timed(self, name: str, items: Iterable[T]) -> Iterator[T]:
        """Yield the items of a lazy stage, and count the time spent producing them under `name`."""
        iterator = iter(items)
        while True:
            with self.stage(name):
                item = next(iterator, None)
            if item is None:
                return
            yield item

    def with_heartbeats(self, items: Iterable[T]) -> Iterator[T]:
        """Yield many small items of work, and send a heartbeat now and then."""
        for number, item in enumerate(items, 1):
            if number % ITEMS_PER_HEARTBEAT == 0:
                self.heartbeat()
            yield item

    def _add_elapsed(self) -> None:
        now = time.perf_counter()
        if self._running:
            self.seconds[self._running[-1]] += now - self._since
        self._since = now
