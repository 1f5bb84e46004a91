"""Chooses where the work runs: in one worker, on a local Ray, or on a cluster."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from actors.capacity import affordable_workers
from actors.cluster import check_nodes, join_cluster, working_nodes
from actors.guard import GuardLimits
from actors.local import local_ray
from actors.protocol import Task
from actors.rounds import Executor
from actors.worker import PackResult, SequentialExecutor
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
RAY_START_SECONDS = 7.0  # to start Ray and a pool; a job that would save less than this runs without Ray
POOL_START_SECONDS = 2.0  # to start another pool on it
MAX_UNSPLIT_OCR_PAGES = 8  # The length of a scan shows only when it is opened, so this cannot depend on the job.
SPLIT_COST_SECONDS = 8.0  # Subtasks and merges each need a new pool.
MAX_UNSPLIT_SECONDS = 120.0  # A cluster may grow, and a long document may come late.


def guard_limits(limits: Limits) -> GuardLimits:
    return GuardLimits(limits.stall_seconds, limits.memory_mb * 10**6, NICENESS)


@contextmanager
def create_executor(
    request: RunRequest, processor: DocumentProcessor, tasks: Sequence[DocumentTask], observer: Observer
) -> Iterator[Executor]:
    settings, limits = request.config.run, guard_limits(request.config.limits)
    seconds = sum(task.seconds for task in tasks)

    def for_pool(workers: float) -> DocumentProcessor:
        """A document is split if it alone would keep the run going after the other workers have finished."""
        longest = settings.split_seconds or min(seconds / workers + SPLIT_COST_SECONDS, MAX_UNSPLIT_SECONDS)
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
    with closing(_LocalExecutor(processor, for_pool(workers) if workers > 1 else processor, limits, workers)) as local:
        local.must_use_ray = not request.sequential and bool(settings.workers or local.is_ray_faster(seconds))
        observer.on_starting(tasks, count(workers, "Ray worker") if local.must_use_ray else "one worker")
        yield local


class _LocalExecutor:
    """Runs each round on a local Ray or in one worker without it, whichever is faster.

    The size of a job shows only as it runs: a small file may be an archive of thousands, or a long scan.
    """

    def __init__(self, alone: DocumentProcessor, pooled: DocumentProcessor, limits: GuardLimits, workers: int) -> None:
        self.workers = workers
        self.must_use_ray = False  # for the next round
        self._pooled, self._limits = pooled, limits
        self._stack = ExitStack()
        if workers > 1:
            # Scans, and texts that are far longer than their file size suggests, are postponed to a later round. Its
            # length is known, so it can go to Ray.
            characters = (2 * RAY_START_SECONDS + SPLIT_COST_SECONDS) / SECONDS_PER_CHARACTER
            alone = replace(alone, split_limits=SplitLimits(ocr_pages=0, annotated_characters=characters))
        self._sequential = SequentialExecutor(alone, limits)
        self._stack.callback(self._sequential.close)
        self._pool: Executor | None = None

    def is_ray_faster(self, seconds: float) -> bool:
        return seconds - seconds / self.workers >= (POOL_START_SECONDS if self._pool else RAY_START_SECONDS)

    def run(self, packs: Sequence[Sequence[Task]]) -> Iterator[PackResult]:
        seconds = sum(task.seconds for pack in packs for task in pack)
        uses_ray = self.must_use_ray or (len(packs) > 1 and self.is_ray_faster(seconds))
        self.must_use_ray = False
        if not uses_ray:
            return self._sequential.run(packs)
        self._sequential.close()
        if self._pool is None:
            self._stack.enter_context(local_ray(self.workers, preload="actors.pool,corpus.runs.processor"))
            from actors.pool import RayDataExecutor
            from actors.ray_patches import without_data_helper_actors

            self._stack.enter_context(without_data_helper_actors())
            self._pool = RayDataExecutor(self._pooled, self._limits, self.workers)
        return self._pool.run(packs)

    def close(self) -> None:
        self._stack.close()
