"""Chooses where the work runs: in one worker, on a Ray of our own, or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from actors.capacity import affordable_workers
from actors.cluster import check_nodes, joined, working_nodes
from actors.guard import Budget
from actors.protocol import Item
from actors.rounds import Executor
from actors.start import local_ray
from actors.worker import PackResult, Sequential
from corpus.config import Limits
from corpus.runs.cluster.preflight import NodeNeeds, cargo
from corpus.runs.items import Whole
from corpus.runs.processor import DocumentProcessor
from corpus.runs.request import Request

WORKER_BYTES = 1_500_000_000
NICENESS = 10  # so that a search or a request need not wait for the workers
RAY_SECONDS = 7.0  # what starting Ray and a pool costs; a job that would save less runs without
POOL_SECONDS = 2.0  # what another pool on it costs
LONGEST_SCAN = 8  # pages that a worker reads by itself; how long a scan is shows only when it is opened
SPLIT_COST = 8.0  # seconds; shares and joins each need a new pool
LONGEST_UNSPLIT = 120.0  # seconds; a cluster may grow, and a long document may come late


def budget_of(limits: Limits) -> Budget:
    return Budget(limits.stall_seconds, limits.memory_mb * 10**6, NICENESS)


@contextmanager
def executor_for(
    request: Request, processor: DocumentProcessor, items: Sequence[Whole], announce: Callable[[str], None]
) -> Iterator[Executor]:
    settings, budget = request.config.run, budget_of(request.config.limits)
    seconds = sum(item.seconds for item in items)

    def for_pool(workers: float) -> DocumentProcessor:
        """A document is split when it alone would keep the run going."""
        worthwhile = min(seconds / workers + SPLIT_COST, LONGEST_UNSPLIT)
        return replace(processor, split_seconds=settings.split_seconds or worthwhile, most_scans=LONGEST_SCAN)

    if request.address:
        processor.needs = NodeNeeds.of(items)
        with joined(request.address, cargo(processor.models.values()) if request.shipped_models is None else {}):
            from actors.pool import Pool

            check_nodes(processor.check)
            cpus = sum(node["Resources"]["CPU"] for node in working_nodes())
            pool = Pool(for_pool(settings.workers or max(cpus, 2)), budget, settings.workers, WORKER_BYTES)
            announce(f"the cluster, which has {cpus:g} CPU{'s' * (cpus != 1)} now")
            yield pool
        return
    workers = 1 if request.sequential else settings.workers or affordable_workers(WORKER_BYTES)
    with closing(_Local(processor, for_pool(workers) if workers > 1 else processor, budget, workers)) as local:
        uses_ray = not request.sequential and bool(settings.workers or local.repays_ray(seconds))
        announce(f"{workers} Ray worker{'s' * (workers > 1)}" if uses_ray else "one worker")
        local.must_use_ray = uses_ray
        yield local


class _Local:
    """Takes each round to a Ray of our own, or to one worker without it, whichever is quicker.

    What a job holds shows only as it goes: a small file may be an archive of thousands, or a long scan.
    """

    def __init__(self, alone: DocumentProcessor, pooled: DocumentProcessor, budget: Budget, workers: int) -> None:
        self.workers = workers
        self.must_use_ray = False  # for the next round
        self._pooled, self._budget = pooled, budget
        self._stack = ExitStack()
        # Scans, and texts far longer than their files let on, are put off to a round whose length is known.
        putting_off = replace(alone, most_scans=0, split_seconds=2 * RAY_SECONDS + SPLIT_COST)
        self._alone = Sequential(putting_off if workers > 1 else alone, budget)
        self._stack.callback(self._alone.close)
        self._pool: Executor | None = None

    def repays_ray(self, seconds: float) -> bool:
        return seconds - seconds / self.workers >= (POOL_SECONDS if self._pool else RAY_SECONDS)

    def run(self, packs: Sequence[Sequence[Item]]) -> Iterator[PackResult]:
        uses_ray = self.must_use_ray or (
            len(packs) > 1 and self.repays_ray(sum(own.seconds for pack in packs for own in pack))
        )
        self.must_use_ray = False
        if not uses_ray:
            return self._alone.run(packs)
        self._alone.close()
        if self._pool is None:
            self._stack.enter_context(local_ray(self.workers, preload="actors.pool,corpus.runs.processor"))
            from actors.lean import without_helpers
            from actors.pool import Pool

            self._stack.enter_context(without_helpers())
            self._pool = Pool(self._pooled, self._budget, self.workers)
        return self._pool.run(packs)

    def close(self) -> None:
        self._stack.close()
