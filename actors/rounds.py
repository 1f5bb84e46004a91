"""Drives an executor in rounds, until no item is left split."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

from actors.packing import pack
from actors.protocol import Item, Split
from actors.worker import PackResult

BATCH_SECONDS = 300.0  # a worker, of parts before their joins; a kill undoes the parts that are not yet joined


class Executor(Protocol):
    @property
    def workers(self) -> int:
        """How many packs may run at once."""

    def run(self, packs: Sequence[Sequence[Item]]) -> Iterator[PackResult]:
        """Give exactly one result a pack, in any order."""

    def close(self) -> None: ...


def run_rounds(
    executor: Executor,
    items: Sequence[Item],
    pack_seconds: float | None = None,
    admit: Callable[[Sequence[Item]], Sequence[Item]] = list,
) -> Iterator[Any]:
    """Finish every item, with its parts and its join if it splits, and yield each pack's receipt.

    `admit` sees all parts, and gives those that are still to do.
    """
    splits: list[Split] = []
    for result in executor.run(pack(items, executor.workers, pack_seconds)):
        splits += result.splits
        yield result.receipt
    for batch in _batches([Split(admit(split.parts), split.join) for split in splits], executor.workers):
        yield from run_rounds(executor, [part for split in batch for part in split.parts], pack_seconds, admit)
        yield from run_rounds(executor, [split.join for split in batch], pack_seconds, admit)


def _batches(splits: Sequence[Split], workers: int) -> Iterator[list[Split]]:
    batch, seconds = [], 0.0
    for split in splits:
        batch.append(split)
        seconds += sum(part.seconds for part in split.parts)
        if seconds >= BATCH_SECONDS * workers or split is splits[-1]:
            yield batch
            batch, seconds = [], 0.0
