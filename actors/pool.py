"""The executor on Ray: one fused `map_batches` over the packs, on an actor pool.

Separate read, map and write stages deadlock on small machines, and would send payloads through Ray.
"""

import logging
import math
import pickle
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import ray.data
from ray.exceptions import RayError

from actors.cluster import working_nodes
from actors.guard import Budget
from actors.protocol import AbortError, Item, Processor
from actors.worker import PackResult, Worker

PACKS_IN_FLIGHT = 2  # an actor; with one, it idles while Ray Data hands out the next


class PackActor:
    """The callable that Ray Data keeps in each actor. Its rows hold one pickle each."""

    def __init__(self, processor: Processor, budget: Budget) -> None:
        self._worker = Worker(processor, budget)

    def __call__(self, batch: pa.Table) -> pa.Table:
        results = [pickle.dumps(self._run(pickle.loads(pack))) for pack in batch["pack"].to_pylist()]
        return pa.table({"result": results})

    def _run(self, pack: Sequence[Item]) -> PackResult | AbortError:
        try:
            return self._worker.run(pack)
        except AbortError as error:  # raised, it would reach the driver wrapped in Ray's tracebacks
            return error


class Pool:
    """Runs packs on the Ray that this process is connected to, with an actor for each CPU that it has or
    gains, up to `limit`. With `bytes_each`, a node gets no more actors than its memory allows."""

    def __init__(self, processor: Processor, budget: Budget, limit: int | None, bytes_each: int = 0) -> None:
        self._arguments = (processor, budget)
        self._limit = limit or math.inf
        # Asking for more than any node has would wait for ever.
        self._bytes_each = min(bytes_each, max((node["memory"] for node in _resources()), default=0))
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = False
        context.memory_usage_poll_interval_s = None
        context.print_on_execution_start = False
        context.execution_no_progress_timeout_s = -1  # it would fail a long, honest item
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)

    @property
    def workers(self) -> int:
        room = sum(min(node["CPU"] // 1, node["memory"] // max(self._bytes_each, 1)) for node in _resources())
        return int(max(1, min(room, self._limit)))

    def run(self, packs: Sequence[Sequence[Item]]) -> Iterator[PackResult]:
        if not packs:
            return
        rows = [{"pack": pickle.dumps(pack)} for pack in packs]
        actors = ray.data.ActorPoolStrategy(
            min_size=1,
            initial_size=min(self.workers, len(packs)),
            max_size=int(min(self._limit, len(packs))),
            max_tasks_in_flight_per_actor=PACKS_IN_FLIGHT,
        )
        dataset = ray.data.from_items(rows, override_num_blocks=len(rows)).map_batches(
            PackActor,
            fn_constructor_args=self._arguments,
            batch_size=None,
            batch_format="pyarrow",
            compute=actors,
            num_cpus=1,
            memory=self._bytes_each or None,
        )
        try:
            batches: Any = dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0)
            for batch in batches:
                for result in map(pickle.loads, batch["result"].to_pylist()):
                    if isinstance(result, AbortError):
                        raise result
                    yield result
        except RayError as error:
            raise AbortError(f"Ray could not go on: {error}") from error

    def close(self) -> None:
        """The actors end with each execution."""


def _resources() -> list[dict[str, float]]:
    return [{"memory": 0} | node["Resources"] for node in working_nodes()]
