"""The executor on Ray. It runs one fused `map_batches` over the packs, on an actor pool.

Separate read, map and write operators deadlock on small machines, and would send the documents through Ray.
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
from actors.guard import GuardLimits
from actors.protocol import AbortError, BatchProcessor, Task
from actors.worker import PackResult, Worker

PACKS_IN_FLIGHT = 2  # for each actor; with only one, it would idle while Ray Data hands out the next


class PackActor:
    """The callable that Ray Data keeps in each actor. Its rows hold one pickle each."""

    def __init__(self, processor: BatchProcessor, limits: GuardLimits) -> None:
        self._worker = Worker(processor, limits)

    def __call__(self, batch: pa.Table) -> pa.Table:
        results = [pickle.dumps(self._run(pickle.loads(pack))) for pack in batch["pack"].to_pylist()]
        return pa.table({"result": results})

    def _run(self, pack: Sequence[Task]) -> PackResult | AbortError:
        try:
            return self._worker.run_pack(pack)
        except AbortError as error:  # If raised, it would reach the driver wrapped in Ray's tracebacks.
            return error


class RayDataExecutor:
    """Runs packs on the Ray that this process is connected to.

    It uses one actor for each CPU, up to `max_workers`, and follows the cluster as it grows. With `worker_bytes`, a
    node gets no more actors than its memory allows.
    """

    def __init__(
        self, processor: BatchProcessor, limits: GuardLimits, max_workers: int | None, worker_bytes: int = 0
    ) -> None:
        self._arguments = (processor, limits)
        self._max_workers = max_workers or math.inf
        # Asking for more than any node has would wait for ever.
        self._worker_bytes = min(worker_bytes, max((node["memory"] for node in _node_resources()), default=0))
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = False
        context.memory_usage_poll_interval_s = None
        context.print_on_execution_start = False
        context.execution_no_progress_timeout_s = -1  # The timeout would fail a task that is merely long.
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)

    @property
    def workers(self) -> int:
        capacity = sum(
            min(node["CPU"] // 1, node["memory"] // max(self._worker_bytes, 1)) for node in _node_resources()
        )
        return int(max(1, min(capacity, self._max_workers)))

    def run(self, packs: Sequence[Sequence[Task]]) -> Iterator[PackResult]:
        if not packs:
            return
        rows = [{"pack": pickle.dumps(pack)} for pack in packs]
        actors = ray.data.ActorPoolStrategy(
            min_size=1,
            initial_size=min(self.workers, len(packs)),
            max_size=int(min(self._max_workers, len(packs))),
            max_tasks_in_flight_per_actor=PACKS_IN_FLIGHT,
        )
        dataset = ray.data.from_items(rows, override_num_blocks=len(rows)).map_batches(
            PackActor,
            fn_constructor_args=self._arguments,
            batch_size=None,
            batch_format="pyarrow",
            compute=actors,
            num_cpus=1,
            memory=self._worker_bytes or None,
        )
        try:
            batches: Any = dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0)
            for batch in batches:
                for result in map(pickle.loads, batch["result"].to_pylist()):
                    if isinstance(result, AbortError):
                        raise result
                    yield result
        except RayError as error:
            raise AbortError(f"Ray could not continue: {error}") from error

    def close(self) -> None:
        """The actors end with each execution."""


def _node_resources() -> list[dict[str, float]]:
    return [{"memory": 0} | node["Resources"] for node in working_nodes()]
