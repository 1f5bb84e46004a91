"""The Prometheus metrics of the HTTP service."""

from collections.abc import Sized

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from corpus.serve.tasks import ServiceResult

_DURATION_BUCKETS = [0.25 * 4**power for power in range(8)]  # seconds, up to about an hour


class ServiceMetrics:
    def __init__(self, queued: Sized, running: Sized) -> None:
        registry = self._registry = CollectorRegistry()
        self._jobs = Counter("corpus_jobs", "Number of finished jobs.", ["status"], registry=registry)
        self._pages = Counter("corpus_pages", "Number of pages in finished jobs.", registry=registry)
        self._stage_seconds = Counter(
            "corpus_stage_seconds", "Time that the workers spent in each stage.", ["stage"], registry=registry
        )
        self._job_seconds = Histogram(
            "corpus_job_seconds", "Time from accepting a job to its end.", buckets=_DURATION_BUCKETS, registry=registry
        )
        Gauge("corpus_jobs_queued", "Number of waiting jobs.", registry=registry).set_function(queued.__len__)
        Gauge("corpus_jobs_running", "Number of running jobs.", registry=registry).set_function(running.__len__)

    def record_result(self, result: ServiceResult) -> None:
        self._pages.inc(result.pages or 0)
        for stage, seconds in result.seconds.items():
            self._stage_seconds.labels(stage).inc(seconds)

    def record_job_end(self, status: str, seconds: float) -> None:
        self._jobs.labels(status).inc()
        self._job_seconds.observe(seconds)

    def render(self) -> bytes:
        """Return the metrics in the Prometheus text format."""
        return generate_latest(self._registry)
