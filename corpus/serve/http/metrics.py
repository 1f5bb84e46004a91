"""What the HTTP service tells Prometheus."""

from collections.abc import Sized

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from corpus.serve.tasks import ServiceResult

_BUCKETS = [0.25 * 4**power for power in range(8)]  # seconds, up to an hour


class Metrics:
    def __init__(self, queued: Sized, running: Sized) -> None:
        own = self._registry = CollectorRegistry()
        self._jobs = Counter("corpus_jobs", "Jobs that ended.", ["status"], registry=own)
        self._pages = Counter("corpus_pages", "Pages of those jobs.", registry=own)
        self._stages = Counter("corpus_stage_seconds", "Time of the workers.", ["stage"], registry=own)
        self._took = Histogram("corpus_job_seconds", "From acceptance to the end.", buckets=_BUCKETS, registry=own)
        Gauge("corpus_jobs_queued", "Jobs that wait.", registry=own).set_function(queued.__len__)
        Gauge("corpus_jobs_running", "Jobs that a worker has.", registry=own).set_function(running.__len__)

    def worked(self, answer: ServiceResult) -> None:
        self._pages.inc(answer.pages or 0)
        for stage, seconds in answer.seconds.items():
            self._stages.labels(stage).inc(seconds)

    def ended(self, status: str, seconds: float) -> None:
        self._jobs.labels(status).inc()
        self._took.observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self._registry)
