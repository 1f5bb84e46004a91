"""Chooses where the work runs: on this machine, or on a cluster."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

from actors.capacity import affordable_workers
from actors.cluster import check_nodes, join_cluster, working_nodes
from actors.guard import GuardLimits
from actors.local_executor import LocalExecutor
from actors.rounds import Executor
from corpus.config import Limits
from corpus.pipeline import SplitLimits
from corpus.runs.cluster.preflight import NodeRequirements, folders_to_upload
from corpus.runs.observer import Observer
from corpus.runs.processor import DocumentProcessor
from corpus.runs.request import RunRequest
from corpus.runs.tasks import SECONDS_PER_CHARACTER, DocumentTask
from corpus.util.wording import count

WORKER_BYTES = 1_500_000_000
NICENESS = 10  # A search or a request should not have to wait for the workers.
MAX_UNSPLIT_OCR_PAGES = 8  # The length of a scan shows only when it is opened, so this cannot depend on the job.
RAY_SPLIT_SECONDS = 8.0  # the cost of splitting a document; subtasks and merges each need a new pool
LOCAL_SPLIT_SECONDS = 2.0  # the same without Ray, where another worker must load its models
MAX_UNSPLIT_SECONDS = 120.0  # A cluster may grow, and a long document may come late.


def guard_limits(limits: Limits) -> GuardLimits:
    return GuardLimits(limits.stall_seconds, limits.memory_mb * 10**6, NICENESS)


@contextmanager
def create_executor(
    request: RunRequest, processor: DocumentProcessor, tasks: Sequence[DocumentTask], observer: Observer
) -> Iterator[Executor]:
    settings, limits = request.config.run, guard_limits(request.config.limits)
    seconds = sum(task.seconds for task in tasks)

    def for_pool(workers: float, split_cost: float = RAY_SPLIT_SECONDS) -> DocumentProcessor:
        """A document is split if it alone would keep the run going after the other workers have finished."""
        longest = settings.split_seconds or min(seconds / workers + split_cost, MAX_UNSPLIT_SECONDS)
        return replace(processor, split_limits=SplitLimits(MAX_UNSPLIT_OCR_PAGES, longest / SECONDS_PER_CHARACTER))

    if request.address:
        processor.node_requirements = NodeRequirements.for_tasks(tasks)
        with join_cluster(request.address, {} if request.resources else folders_to_upload(processor.resources)):
            from actors.pool import RayDataExecutor

            check_nodes(processor.check_node)
            cpus = sum(node["Resources"]["CPU"] for node in working_nodes())
            pool = RayDataExecutor(for_pool(settings.workers or max(cpus, 2)), limits, settings.workers, WORKER_BYTES)
            observer.on_starting(tasks, f"the cluster, which has {count(int(cpus), 'CPU')} now")
            yield pool
        return
    workers = 1 if request.sequential else settings.workers or affordable_workers(WORKER_BYTES)
    prefers_ray = bool(settings.workers) and not request.sequential
    if workers > 1:
        processor = for_pool(workers, RAY_SPLIT_SECONDS if prefers_ray else LOCAL_SPLIT_SECONDS)
    with closing(LocalExecutor(processor, limits, workers, prefers_ray, DocumentProcessor.__module__)) as local:
        observer.on_starting(tasks, count(workers, "Ray worker" if local.uses_ray(seconds) else "worker"))
        yield local
