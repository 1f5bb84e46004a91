"""The warm workers of a service: one guard without Ray, or actors on a Ray of our own or on a cluster."""

import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple, Protocol

from actors.capacity import affordable_workers
from actors.cluster import check_nodes, joined, working_nodes
from actors.guard import Guard
from actors.protocol import AbortError, Done, Fault, Item, Split
from actors.start import local_ray
from corpus.runs.cluster.preflight import NodeNeeds, cargo
from corpus.runs.cluster.versions import versions
from corpus.runs.executors import WORKER_BYTES, budget_of
from corpus.runs.kernels import compile_kernels
from corpus.serve.menu import Choice, Menu
from corpus.serve.tasks import Answer, Task, TaskProcessor
from corpus.stages.read.sample import SAMPLE_PDF

# A paragraph for each of the default models to load on.
_WARMING = """The committee met on 3 March 2020 and agreed to publish the report before the end of the year.

El comité se reunió el 3 de marzo de 2020 y acordó publicar el informe antes de que termine el año.

Il comitato si è riunito il 3 marzo 2020 e ha deciso di pubblicare la relazione entro la fine dell'anno.""".encode()


class Where(NamedTuple):
    workers: int | None = None
    sequential: bool = False
    address: str | None = None


class _Hand(Protocol):
    def process(self, item: Item) -> Done | Split | Fault: ...

    def interrupt(self) -> None: ...

    def close(self) -> None: ...


class Crew:
    """`do` may be called from as many threads as there are workers."""

    def __init__(self, hands: Sequence[_Hand], processor: TaskProcessor) -> None:
        self.size, self.processor = len(hands), processor
        self._idle: queue.SimpleQueue[_Hand] = queue.SimpleQueue()
        self._busy: dict[str, _Hand] = {}
        for hand in hands:
            self._idle.put(hand)

    def do(self, task: Task, name: str = "") -> Answer:
        """Raises AbortError, where the fault is not the document's."""
        hand = self._busy[name] = self._idle.get()
        try:
            answer: Any = hand.process(task)
        finally:
            self._busy.pop(name, None)
            self._idle.put(hand)
        result: Answer = self.processor.failed(task, answer) if isinstance(answer, Fault) else answer.result
        return result

    def cancel(self, name: str) -> None:
        """It may come just too late, and hit the next task. So whoever did not cancel must try that one again."""
        if hand := self._busy.get(name):
            hand.interrupt()


@contextmanager
def warm_crew(menu: Menu, where: Where, password: str | None, annotates: bool = True) -> Iterator[Crew]:
    recipe, processor = menu.recipe(Choice()), TaskProcessor(password)
    budget, count = budget_of(recipe.config.limits), where.workers or recipe.config.run.workers
    with ExitStack() as stack:
        if where.address:
            stack.enter_context(joined(where.address, cargo(menu.all_models())))
            check_nodes(partial(NodeNeeds(versions(), []).check_software, menu.all_models()))
            cpus = int(sum(node["Resources"]["CPU"] for node in working_nodes()))
            if not 0 < (count := count or cpus) <= cpus:
                raise AbortError(f"The cluster has {cpus} CPUs, and each of {count or 'the'} workers needs one.")
        else:
            compile_kernels(recipe.models, lambda: None)
            count = count or affordable_workers(WORKER_BYTES)
        hands: list[_Hand]
        if where.sequential:
            hands = [Guard(processor, budget)]
        else:
            stack.enter_context(ExitStack() if where.address else local_ray(count))
            from actors.residents import Resident

            hands = [Resident(processor, budget) for _ in range(count)]
        for hand in hands:
            stack.callback(hand.close)
        samples = [Task("sample", data, recipe, annotates=annotates) for data in (SAMPLE_PDF, _WARMING)]
        with ThreadPoolExecutor(len(hands)) as threads:
            list(threads.map(lambda hand: list(map(hand.process, samples)), hands))
        yield Crew(hands, processor)
