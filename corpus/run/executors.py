"""Chooses where the work runs: in one worker, on a Ray of our own, or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

from actors.capacity import affordable_workers
from actors.cluster import check_nodes, joined, working_nodes
from actors.guard import Budget
from actors.rounds import Executor
from actors.start import local_ray
from actors.worker import Sequential
from corpus.run.items import Whole
from corpus.run.nodes import NodeNeeds, cargo
from corpus.run.processor import DocumentProcessor
from corpus.run.request import Request

WORKER_BYTES = 1_500_000_000
RAY_SECONDS = 7.0  # what starting Ray and a pool costs; a job that would save less runs without
SPLIT_COST = 8.0  # seconds; shares and joins each need a new pool
LONGEST_UNSPLIT = 120.0  # seconds; a cluster may grow, and a long document may come late


@contextmanager
def executor_for(
    request: Request, processor: DocumentProcessor, items: Sequence[Whole], announce: Callable[[str], None]
) -> Iterator[Executor]:
    settings, limits = request.config.run, request.config.limits
    budget = Budget(limits.stall_seconds, limits.memory_mb * 10**6)
    seconds = sum(item.seconds for item in items)

    def for_pool(workers: float) -> DocumentProcessor:
        """A document is split when it alone would keep the run going."""
        worthwhile = min(seconds / workers + SPLIT_COST, LONGEST_UNSPLIT)
        return replace(processor, split_seconds=settings.split_seconds or worthwhile)

    if request.address:
        processor.needs = NodeNeeds.of(items)
        with joined(request.address, cargo(processor.models) if request.shipped_models is None else {}):
            from actors.pool import Pool

            check_nodes(processor)
            cpus = sum(node["Resources"]["CPU"] for node in working_nodes())
            pool = Pool(for_pool(settings.workers or max(cpus, 2)), budget, settings.workers, WORKER_BYTES)
            announce(f"the cluster, which has {cpus:g} CPU{'s' * (cpus != 1)} now")
            yield pool
        return
    workers = settings.workers or affordable_workers(WORKER_BYTES)
    if request.sequential or (not settings.workers and seconds - seconds / workers < RAY_SECONDS):
        announce("one worker")
        with closing(Sequential(processor, budget)) as executor:
            yield executor
        return
    announce(f"{workers} Ray worker{'s' * (workers > 1)}")
    with local_ray(workers):
        from actors.pool import Pool

        yield Pool(for_pool(workers) if workers > 1 else processor, budget, workers)
