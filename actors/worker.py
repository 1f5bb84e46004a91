"""The worker that every executor uses. It takes a pack through the guard, batch by batch, and stores the results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from actors.guard import Guard, GuardLimits
from actors.packing import make_batches
from actors.protocol import BatchProcessor, Done, Split, Task


@dataclass(frozen=True, slots=True)
class PackResult:
    receipt: Any
    splits: list[Split]
    output: str = ""  # what the child process printed


class Worker:
    def __init__(self, processor: BatchProcessor, limits: GuardLimits) -> None:
        self._processor = processor
        self._guard = Guard(processor, limits)
        self._is_node_checked = False

    def run_pack(self, pack: Iterable[Task]) -> PackResult:
        if not self._is_node_checked:
            self._processor.check_node()
            self._is_node_checked = True
        splits: list[Split] = []
        output: list[str] = []

        def results() -> Iterator[Any]:
            for done in self.process(pack):
                splits.extend(done.splits)
                output.append(done.output)
                if done.result is not None:
                    yield done.result

        receipt = self._processor.write_results(results())
        return PackResult(receipt, splits, "".join(output))

    def process(self, tasks: Iterable[Task]) -> Iterator[Done]:
        for batch in make_batches(tasks):
            yield from self._process_batch(batch)

    def abort(self) -> None:
        """Make the current pack and all later ones raise AbortError. Call this from another thread."""
        self._guard.abort()

    def close(self) -> None:
        self._guard.close()

    def _process_batch(self, batch: Sequence[Task]) -> Iterator[Done]:
        """If the batch fails, its tasks are run one by one, so that only the right one is blamed."""
        reply = self._guard.process(batch, retry=len(batch) == 1)
        if isinstance(reply, Done):
            yield reply
        elif len(batch) == 1:
            yield replace(self._processor.handle_failure(batch[0], reply), output=reply.output)
        else:
            for task in batch:
                yield from self._process_batch([task])
