"""Drives an executor in rounds, until no item is left split."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from actors.packing import pack
from actors.protocol import Item, Split
from actors.worker import PackResult


class Executor(Protocol):
    @property
    def workers(self) -> int:
        """How many packs may run at once."""

    def run(self, packs: Sequence[Sequence[Item]]) -> Iterator[PackResult]:
        """Give exactly one result a pack, in any order."""

    def close(self) -> None: ...


def run_rounds(executor: Executor, items: Sequence[Item], pack_seconds: float | None = None) -> Iterator[Any]:
    """Finish every item, with its parts and its join if it splits, and yield each pack's receipt."""
    splits: list[Split] = []
    for result in executor.run(pack(items, executor.workers, pack_seconds)):
        splits += result.splits
        yield result.receipt
    if splits:
        yield from run_rounds(executor, [part for split in splits for part in split.parts], pack_seconds)
        yield from run_rounds(executor, [split.join for split in splits], pack_seconds)
