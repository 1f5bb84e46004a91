"""Takes the stored jobs to the workers, in their order."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import IO

from actors.protocol import AbortError
from corpus.errors import RunError, UsageError
from corpus.serve.crew import Crew
from corpus.serve.http.jobs import FAILED, QUEUED, RUNNING, SUCCEEDED, Job, Jobs
from corpus.serve.http.metrics import Metrics
from corpus.serve.menu import Choice, Menu
from corpus.serve.tasks import Task

RETRY_SECONDS = 5.0  # when a result cannot be stored
_log = logging.getLogger("corpus")


class QueueFullError(Exception):
    pass


class Desk:
    def __init__(self, jobs: Jobs, menu: Menu, most_waiting: int) -> None:
        self.jobs, self.menu, self._most_waiting = jobs, menu, most_waiting
        self.crew: Crew | None = None
        self._waiting = OrderedDict((job.id, job) for job in jobs.unfinished())
        self._running: set[str] = set()
        self._arriving = 0
        self._change = threading.Condition()
        self.metrics = Metrics(self._waiting, self._running)

    @property
    def is_full(self) -> bool:
        return len(self._waiting) + self._arriving >= self._most_waiting

    def accept(self, name: str, content: IO[bytes], choice: Choice) -> Job:
        self.menu.recipe(choice)  # so that a wrong choice is refused now
        with self._change:
            if self.is_full:
                raise QueueFullError
            self._arriving += 1
        job = None
        try:
            return (job := self.jobs.add(name, content, choice))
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
        if self.crew:
            self.crew.cancel(job.id)

    def start(self, crew: Crew, stop: Callable[[Exception], None]) -> None:
        """`stop` hears of trouble that is no document's. The jobs at hand stay stored, for the next start."""
        self.crew = crew
        for _ in range(crew.size):
            threading.Thread(target=self._work, args=(crew, stop), daemon=True).start()

    def close(self) -> None:
        """Before the workers are closed, so that nothing is held against the jobs that they have in hand."""
        self.crew = None

    def _work(self, crew: Crew, stop: Callable[[Exception], None]) -> None:
        while self.crew:
            with self._change:
                self._change.wait_for(lambda: self._waiting)
                _, job = self._waiting.popitem(last=False)
                self._running.add(job.id)
            try:
                while self.crew and job.folder.exists() and not job.end:
                    self._attempt(job, crew)
            except Exception as error:
                if self.crew:
                    stop(error if isinstance(error, AbortError) else RunError(f"The job {job.id}: {error!r}"))
                return
            self._running.discard(job.id)

    def _attempt(self, job: Job, crew: Crew) -> None:
        try:
            self._process(job, crew)
        except OSError as error:
            if job.folder.exists():  # or else it was deleted
                _log.error("Cannot store the result of a job, and will try again: %s", error)
                time.sleep(RETRY_SECONDS)

    def _process(self, job: Job, crew: Crew) -> None:
        job.note("Started.")
        try:
            task = Task(job.name, job.upload.read_bytes(), self.menu.recipe(job.choice))
        except (UsageError, FileNotFoundError) as error:  # the server was started again with other templates, say
            job.note(f"Failed: {error if isinstance(error, UsageError) else 'the upload is gone.'}")
            return self._end(job, FAILED, None)
        answer = crew.do(task, job.id)
        if not self.crew or (answer.error and answer.error.kind == "interrupted"):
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
