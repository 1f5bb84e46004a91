"""Times the stages of one document, and shows a supervisor that work goes on."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
LOAD_SECONDS = 600.0


class StageTimer:
    """Stages may nest. Each moment counts for the innermost one alone."""

    def __init__(self, heartbeat: Callable[..., None] = lambda allowance=0: None) -> None:
        self.heartbeat = heartbeat
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._running: list[str] = []
        self._since = 0.0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._settle()
        self._running.append(name)
        try:
            yield
        finally:
            self._settle()
            self._running.pop()
            self.heartbeat()

    @contextmanager
    def loading(self) -> Iterator[None]:
        """The stage for libraries and models, whose time is no fault of the document."""
        self.heartbeat(LOAD_SECONDS)
        with self.stage("load"):
            yield

    def drawn_from(self, name: str, items: Iterable[T]) -> Iterator[T]:
        """The items of a lazy stage, which works while another one consumes it."""
        iterator = iter(items)
        while True:
            with self.stage(name):
                item = next(iterator, None)
            if item is None:
                return
            yield item

    def _settle(self) -> None:
        now = time.perf_counter()
        if self._running:
            self.seconds[self._running[-1]] += now - self._since
        self._since = now
