"""Shows how a run goes, on standard error: one bar on a terminal, and plain lines elsewhere."""

import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from corpus.cli.words import count
from corpus.runs.observer import Observer

if TYPE_CHECKING:
    from corpus.resources.storage import Resource
    from corpus.runs.items import Item, Whole
    from corpus.runs.processor import Receipt
    from corpus.store.tally import Tally

STARTING = "Processing"  # begins the line that says that all checks are passed
LINE_SECONDS = 5.0  # between plain lines


class Display(Observer):
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        columns = (BarColumn(bar_width=24), TextColumn("{task.description}", markup=False))
        self._bar = Progress(*columns, console=self._console, transient=True, refresh_per_second=4)
        self._task = self._bar.add_task("", visible=False)
        self._last_line = 0.0
        self._downloading = ""
        self._estimates: dict[str, float] = {}  # the work of each document
        self._shared: defaultdict[str, float] = defaultdict(float)  # how much of it is done, if it was split
        self._documents, self._work, self._done = 0, 0.0, 0.0
        self._began = 0.0

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_interactive:
            self._bar.stop()

    def downloading(self, name: str, done: int, total: int) -> None:
        if name != self._downloading:
            self._downloading = name
            self._say(f"Downloading {name} ({total / 1e6:.0f} MB), once.")
        self._show(done / max(total, 1), f"{name}: {done / 1e6:.0f} of {total / 1e6:.0f} MB")

    def downloaded(self, language: str, model: "Resource") -> None:
        self._bar.update(self._task, visible=False)
        self._say(f"{language}: {model.name} is in {model.folder}. Its licence: {model.licence}.")

    def compiling(self) -> None:
        self._say("Compiling for this machine, once. This takes up to a minute.")

    def starting(self, items: Sequence["Whole"], how: str) -> None:
        self._estimates = {item.input.source: item.seconds for item in items}
        self._documents, self._work, self._began = len(items), sum(self._estimates.values()), time.monotonic()
        self._say(f"{STARTING} {count(len(items), 'document')} with {how}.")
        self._show(0, f"0/{len(items):,} documents")

    def found(self, parts: Sequence["Item"]) -> None:
        """The members of a container are more documents, and the pages of a scan more work."""
        from corpus.runs.items import ScanShare, Whole

        for part in parts:
            if isinstance(part, Whole | ScanShare):
                self._estimates[part.input.source] = self._estimates.get(part.input.source, 0.0) + part.seconds
                self._documents += isinstance(part, Whole)
                self._work += part.seconds

    def advanced(self, receipt: "Receipt", tally: "Tally") -> None:
        for step in receipt.steps:
            work = self._estimates[step.source]
            if step.outcome:
                self._done += work - self._shared.pop(step.source, 0.0)
            else:
                self._done += work * step.fraction
                self._shared[step.source] += work * step.fraction
        elapsed = time.monotonic() - self._began
        parts = [f"{tally.statuses.total():,}/{self._documents:,} documents", f"{tally.pages / elapsed:,.0f} pages/s"]
        if self._done:
            parts.append(f"{timedelta(seconds=round(elapsed * max(self._work / self._done - 1, 0)))} left")
        self._show(self._done / self._work, ", ".join([*parts, f"{tally.statuses['failed']:,} failed"]))

    def _say(self, line: str) -> None:
        self._console.print(line)
        self._last_line = time.monotonic()

    def _show(self, share: float, text: str) -> None:
        if self._console.is_interactive:
            self._bar.update(self._task, total=1, completed=share, description=text, visible=True)
        elif time.monotonic() - self._last_line >= LINE_SECONDS:
            self._say(text)
