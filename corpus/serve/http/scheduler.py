"""Takes the stored jobs to the workers, in their order."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import IO

from actors.protocol import AbortError
from corpus.errors import RunError, UsageError
from corpus.serve.config_resolver import ConfigResolver, RequestOptions
from corpus.serve.http.jobs import FAILED, QUEUED, RUNNING, SUCCEEDED, Job, Jobs
from corpus.serve.http.metrics import Metrics
from corpus.serve.tasks import ServiceTask
from corpus.serve.worker_pool import WorkerPool

RETRY_SECONDS = 5.0  # when a result cannot be stored
_log = logging.getLogger("corpus")


class QueueFullError(Exception):
    pass


class JobScheduler:
    def __init__(self, jobs: Jobs, resolver: ConfigResolver, most_waiting: int) -> None:
        self.jobs, self.resolver, self._most_waiting = jobs, resolver, most_waiting
        self.pool: WorkerPool | None = None
        self._waiting = OrderedDict((job.id, job) for job in jobs.unfinished())
        self._running: set[str] = set()
        self._arriving = 0
        self._change = threading.Condition()
        self.metrics = Metrics(self._waiting, self._running)

    @property
    def is_full(self) -> bool:
        return len(self._waiting) + self._arriving >= self._most_waiting

    def accept(self, name: str, content: IO[bytes], options: RequestOptions) -> Job:
        self.resolver.resolve(options)  # so that a wrong choice is refused now
        with self._change:
            if self.is_full:
                raise QueueFullError
            self._arriving += 1
        job = None
        try:
            return (job := self.jobs.add(name, content, options))
        finally:
            with self._change:
                self._arriving -= 1
                self._waiting |= {job.id: job} if job else {}
                self._change.notify()

    def status(self, job: Job) -> str:
        is_running = job.id in self._running  # looked at first, or a job that just ends would seem queued
        return job.end or (RUNNING if is_running else QUEUED)

    def remove(self, job: Job) -> None:
        with self._change:
            self._waiting.pop(job.id, None)
        self.jobs.remove(job)
        if self.pool:
            self.pool.cancel(job.id)

    def start(self, pool: WorkerPool, stop: Callable[[Exception], None]) -> None:
        """`stop` hears of trouble that is no document's. The jobs at hand stay stored, for the next start."""
        self.pool = pool
        for _ in range(pool.size):
            threading.Thread(target=self._work, args=(pool, stop), daemon=True).start()

    def close(self) -> None:
        """Before the workers are closed, so that nothing is held against the jobs that they have in hand."""
        self.pool = None

    def _work(self, pool: WorkerPool, stop: Callable[[Exception], None]) -> None:
        while self.pool:
            with self._change:
                self._change.wait_for(lambda: self._waiting)
                _, job = self._waiting.popitem(last=False)
                self._running.add(job.id)
            try:
                while self.pool and job.folder.exists() and not job.end:
                    self._attempt(job, pool)
            except Exception as error:
                if self.pool:
                    stop(error if isinstance(error, AbortError) else RunError(f"The job {job.id}: {error!r}"))
                return
            self._running.discard(job.id)

    def _attempt(self, job: Job, pool: WorkerPool) -> None:
        try:
            self._process(job, pool)
        except OSError as error:
            if job.folder.exists():  # or else it was deleted
                _log.error("Cannot store the result of a job, and will try again: %s", error)
                time.sleep(RETRY_SECONDS)

    def _process(self, job: Job, pool: WorkerPool) -> None:
        job.note("Started.")
        try:
            task = ServiceTask(job.name, job.upload.read_bytes(), self.resolver.resolve(job.options))
        except (UsageError, FileNotFoundError) as error:  # the server was started again with other templates, say
            job.note(f"Failed: {error if isinstance(error, UsageError) else 'the upload is gone.'}")
            return self._end(job, FAILED, None)
        answer = pool.run(task, job.id)
        if not self.pool or (answer.error and answer.error.kind == "interrupted"):
            return None
        job.note(
            *(f"{stage}: {seconds:.3f} s" for stage, seconds in answer.seconds.items()),
            *(f"Warning: {warning.message}" for warning in answer.warnings),
            f"Failed: {answer.error.message}" if answer.error else "Succeeded.",
        )
        self.metrics.worked(answer)
        return self._end(job, FAILED if answer.error else SUCCEEDED, answer.data)

    def _end(self, job: Job, status: str, part: bytes | None) -> None:
        job.finish(status, part)
        self.metrics.ended(status[2:], time.time() - job.accepted)
