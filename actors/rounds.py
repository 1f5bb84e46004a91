"""Drives an executor in rounds: first the tasks, then the subtasks of those that were split, then their merges."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from actors.packing import make_packs
from actors.protocol import Split, Task
from actors.worker import PackResult

# Subtasks are merged after about this much work for each worker, because a kill undoes those not yet merged.
MERGE_AFTER_SECONDS = 300.0


class Executor(Protocol):
    @property
    def workers(self) -> int:
        """How many packs may run at once."""

    def run(self, packs: Sequence[Sequence[Task]]) -> Iterator[PackResult]:
        """Yield exactly one result for each pack, in any order."""

    def close(self) -> None: ...


def run_rounds(
    executor: Executor,
    tasks: Sequence[Task],
    pack_seconds: float | None = None,
    filter_subtasks: Callable[[Sequence[Task]], Sequence[Task]] = list,
) -> Iterator[PackResult]:
    """Finish every task, including its subtasks and its merge if it is split, and yield the result of each pack.

    `filter_subtasks` sees all subtasks, and returns those that still need to run.
    """
    splits: list[Split] = []
    for result in executor.run(make_packs(tasks, executor.workers, pack_seconds)):
        splits += result.splits
        yield result
    splits = [Split(filter_subtasks(split.subtasks), split.merge) for split in splits]
    for group in _group_splits(splits, executor.workers):
        subtasks = [task for split in group for task in split.subtasks]
        yield from run_rounds(executor, subtasks, pack_seconds, filter_subtasks)
        yield from run_rounds(executor, [split.merge for split in group], pack_seconds, filter_subtasks)


def _group_splits(splits: Sequence[Split], workers: int) -> Iterator[list[Split]]:
    group, seconds = [], 0.0
    for split in splits:
        group.append(split)
        seconds += sum(task.seconds for task in split.subtasks)
        if seconds >= MERGE_AFTER_SECONDS * workers or split is splits[-1]:
            yield group
            group, seconds = [], 0.0
