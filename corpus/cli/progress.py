"""Shows how a run goes, on standard error: one bar on a terminal, and plain lines elsewhere."""

import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from corpus.runs.observer import Observer
from corpus.util.wording import count

if TYPE_CHECKING:
    from corpus.resources.records import Resource
    from corpus.runs.plan import Plan
    from corpus.runs.results import Receipt
    from corpus.runs.tasks import DocumentTask, RunTask
    from corpus.store.statistics import Statistics

STARTING = "Processing"  # begins the line that says that all checks are passed
LINE_SECONDS = 5.0  # between plain lines


class ProgressDisplay(Observer):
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

    def on_downloading(self, name: str, done: int, total: int) -> None:
        if name != self._downloading:
            self._downloading = name
            self._say(f"Downloading {name} ({total / 1e6:.0f} MB), once.")
        self._show(done / max(total, 1), f"{name}: {done / 1e6:.0f} of {total / 1e6:.0f} MB")

    def on_downloaded(self, language: str, model: "Resource") -> None:
        self._bar.update(self._task, visible=False)
        self._say(f"{language}: {model.name} is in {model.folder}. Its licence: {model.licence}.")

    def on_compiling(self) -> None:
        self._say("Compiling for this machine, once. This takes up to a minute.")

    def on_migrating(self) -> None:
        self._say("Migrating the dataset from the format of an earlier release. It is safe to interrupt this.")

    def on_planned(self, plan: "Plan") -> None:
        if plan.reasons:
            self._say(plan.describe_redone())

    def on_starting(self, tasks: Sequence["DocumentTask"], executor: str) -> None:
        self._estimates = {task.input.source: task.seconds for task in tasks}
        self._documents, self._work, self._began = len(tasks), sum(self._estimates.values()), time.monotonic()
        self._say(f"{STARTING} {count(len(tasks), 'document')} with {executor}.")
        self._show(0, f"0/{len(tasks):,} documents")

    def on_subtasks(self, tasks: Sequence["RunTask"]) -> None:
        """The members of a container are more documents, and the pages of a scan more work."""
        from corpus.runs.tasks import DocumentTask, OcrTask

        for task in tasks:
            if isinstance(task, DocumentTask | OcrTask):
                self._estimates[task.input.source] = self._estimates.get(task.input.source, 0.0) + task.seconds
                self._documents += isinstance(task, DocumentTask)
                self._work += task.seconds

    def on_progress(self, receipt: "Receipt", statistics: "Statistics") -> None:
        for report in receipt.reports:
            work = self._estimates[report.source]
            if report.row:
                self._done += work - self._shared.pop(report.source, 0.0)
            else:
                self._done += work * report.fraction
                self._shared[report.source] += work * report.fraction
        elapsed = time.monotonic() - self._began
        pieces = [
            f"{statistics.statuses.total():,}/{self._documents:,} documents",
            f"{statistics.pages / elapsed:,.0f} pages/s",
        ]
        if self._done:
            pieces.append(f"{timedelta(seconds=round(elapsed * max(self._work / self._done - 1, 0)))} left")
        self._show(self._done / self._work, ", ".join([*pieces, f"{statistics.statuses['failed']:,} failed"]))

    def _say(self, line: str) -> None:
        self._console.print(line)
        self._last_line = time.monotonic()

    def _show(self, share: float, text: str) -> None:
        if self._console.is_interactive:
            self._bar.update(self._task, total=1, completed=share, description=text, visible=True)
        elif time.monotonic() - self._last_line >= LINE_SECONDS:
            self._say(text)
