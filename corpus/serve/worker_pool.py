"""The workers of a service: one guard without Ray, or actors on a local Ray or on a cluster."""

import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple, Protocol

from actors.capacity import affordable_workers
from actors.cluster import check_nodes, join_cluster, working_nodes
from actors.guard import Guard
from actors.local import local_ray
from actors.protocol import AbortError, Done, Failure
from corpus.runs.cluster.preflight import NodeRequirements, folders_to_upload
from corpus.runs.cluster.versions import installed_versions
from corpus.runs.executors import WORKER_BYTES, guard_limits
from corpus.runs.kernels import compile_kernels
from corpus.serve.config_resolver import ConfigResolver, RequestOptions
from corpus.serve.tasks import ServiceProcessor, ServiceResult, ServiceTask
from corpus.stages.read.sample import VARIED_SAMPLE_PDF
from corpus.store.statistics import find_traceback
from corpus.util.log import log_failure, log_worker_output

# One paragraph for each default language, so that its model is loaded before the first request.
_WARM_UP_TEXT = """The committee met on 3 March 2020 and agreed to publish the report before the end of the year.

El comité se reunió el 3 de marzo de 2020 y acordó publicar el informe antes de que termine el año.

Il comitato si è riunito il 3 marzo 2020 e ha deciso di pubblicare la relazione entro la fine dell'anno.""".encode()


class PoolOptions(NamedTuple):
    workers: int | None = None
    sequential: bool = False
    address: str | None = None


class _PoolWorker(Protocol):
    def process(self, request: Any) -> Done | Failure: ...

    def interrupt(self) -> None: ...

    def close(self) -> None: ...


class WorkerPool:
    """`run` may be called from as many threads as there are workers."""

    def __init__(self, workers: Sequence[_PoolWorker], processor: ServiceProcessor) -> None:
        self.size, self.processor = len(workers), processor
        self._idle: queue.SimpleQueue[_PoolWorker] = queue.SimpleQueue()
        self._busy: dict[str, _PoolWorker] = {}
        for worker in workers:
            self._idle.put(worker)

    def run(self, task: ServiceTask, name: str = "") -> ServiceResult:
        """Process one document. Raises AbortError for a problem that is not the document's fault."""
        worker = self._busy[name] = self._idle.get()
        try:
            reply = worker.process(task)
        finally:
            self._busy.pop(name, None)
            self._idle.put(worker)
        log_worker_output(reply.output)
        result = self.processor.handle_failure(task, reply) if isinstance(reply, Failure) else reply.result
        assert isinstance(result, ServiceResult)
        if result.status == "failed" and result.error:
            log_failure(task.source, result.error.message, find_traceback(result.warnings))
        return result

    def cancel(self, name: str) -> None:
        """Interrupt a task. This may come too late and hit the worker's next task, whose caller must then retry."""
        if worker := self._busy.get(name):
            worker.interrupt()


@contextmanager
def start_worker_pool(
    resolver: ConfigResolver, options: PoolOptions, password: str | None, read_only: bool = False
) -> Iterator[WorkerPool]:
    """Start the workers, and wait until they have loaded the models of the default preset."""
    resolved, processor = resolver.resolve(RequestOptions()), ServiceProcessor(password)
    limits, count = guard_limits(resolved.config.limits), options.workers or resolved.config.run.workers
    with ExitStack() as stack:
        if options.address:
            stack.enter_context(join_cluster(options.address, folders_to_upload(resolver.all_resources())))
            check_nodes(partial(NodeRequirements(installed_versions(), []).check_software, resolver.all_resources()))
            cpus = int(sum(node["Resources"]["CPU"] for node in working_nodes()))
            if not 0 < (count := count or cpus) <= cpus:
                raise AbortError(f"Each worker needs one CPU, but the cluster has {cpus} for {count or 1} workers.")
        else:
            compile_kernels(resolved.resources, engine=resolved.config.annotate.engine)
            count = count or affordable_workers(WORKER_BYTES)
        workers: list[_PoolWorker]
        if options.sequential:
            workers = [Guard(processor, limits)]
        else:
            if not options.address:
                stack.enter_context(local_ray(count))
            from actors.service_actor import ServiceActor

            workers = [ServiceActor(processor, limits) for _ in range(count)]
        for worker in workers:
            stack.callback(worker.close)
        samples = [
            ServiceTask("sample", data, resolved, read_only=read_only) for data in (VARIED_SAMPLE_PDF, _WARM_UP_TEXT)
        ]
        with ThreadPoolExecutor(len(workers)) as threads:
            list(threads.map(lambda worker: list(map(worker.process, samples)), workers))
        yield WorkerPool(workers, processor)
