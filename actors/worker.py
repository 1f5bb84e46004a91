"""The worker that every executor uses: it takes a pack through the guard and stages the results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from actors.guard import Budget, Guard
from actors.protocol import Fault, Item, Processor, Split


@dataclass(frozen=True, slots=True)
class PackResult:
    receipt: Any
    splits: list[Split]


class Worker:
    def __init__(self, processor: Processor, budget: Budget) -> None:
        self._processor = processor
        self._guard = Guard(processor, budget)
        self._checked = False

    def run(self, pack: Iterable[Item]) -> PackResult:
        if not self._checked:
            self._processor.check()
            self._checked = True
        splits: list[Split] = []

        def results() -> Iterator[Any]:
            for item in pack:
                answer = self._guard.process(item)
                if isinstance(answer, Fault):
                    answer = self._processor.failed(item, answer)
                if isinstance(answer, Split):
                    splits.append(answer)
                elif answer.result is not None:
                    yield answer.result

        return PackResult(self._processor.stage(results()), splits)

    def close(self) -> None:
        self._guard.close()


class Sequential:
    """The executor without Ray: one worker, in this process."""

    workers = 1

    def __init__(self, processor: Processor, budget: Budget) -> None:
        self._worker = Worker(processor, budget)

    def run(self, packs: Sequence[Sequence[Item]]) -> Iterator[PackResult]:
        return map(self._worker.run, packs)

    def close(self) -> None:
        self._worker.close()
