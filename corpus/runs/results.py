"""What a worker reports about its tasks."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa

from corpus.store.statistics import RowSummary
from corpus.util.location import Location


class TaskReport(NamedTuple):
    source: str
    batch_seconds: Mapping[str, float]  # by stage, for the whole batch that the task was in
    batch_share: float  # the task's estimated share of that time
    row: RowSummary | None = None  # if the task finished its document
    characters: int = 0  # of prose in the finished document
    fraction: float = 0.0  # for a subtask: how much of its document it did
    closes_container: bool = False  # Its row says that the rows of all its members exist.

    @property
    def seconds(self) -> dict[str, float]:
        return {stage: seconds * self.batch_share for stage, seconds in self.batch_seconds.items()}


class BatchResult(NamedTuple):
    """What the child process sends back for one batch."""

    reports: list[TaskReport]
    seconds: Mapping[str, float]  # by stage
    rows: pa.Buffer | None  # a serialised RecordBatch


class Receipt(NamedTuple):
    """What the driver gets for one pack. The rows themselves stay in the staged file."""

    staged: Location
    size: int
    reports: list[TaskReport]
    seconds: Counter[str]  # by stage, including the writing of the file
    worker: int  # its process id
    began: float  # by that worker's clock
    ended: float
