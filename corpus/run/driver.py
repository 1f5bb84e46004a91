"""The steps of a run, in their order."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from actors.capacity import affordable_workers
from actors.guard import Budget
from actors.protocol import AbortError
from actors.rounds import Executor, run_rounds
from actors.worker import Sequential
from corpus.config import Config
from corpus.errors import RunError
from corpus.location import Location
from corpus.nlp.download import add_model
from corpus.nlp.models import Model, available_models, missing_defaults
from corpus.run.inputs import find_inputs
from corpus.run.items import Whole, whole
from corpus.run.kernels import compile_kernels
from corpus.run.plan import Fingerprints, Plan, make_plan
from corpus.run.processor import DocumentProcessor, Receipt
from corpus.store.dataset import Dataset, Writer
from corpus.store.publisher import Publisher
from corpus.store.tally import Tally

WORKER_BYTES = 1_500_000_000
RAY_SECONDS = 6.0  # what starting Ray and a pool costs; a job that would save less runs without


@dataclass(frozen=True)
class Request:
    inputs: Sequence[str]
    out: str
    config: Config
    sequential: bool = False
    retry_failed: bool = False
    password: str | None = field(default=None, repr=False)


class Observer(Protocol):
    """Hears how a run goes."""

    def downloading(self, name: str, done: int, total: int) -> None: ...

    def downloaded(self, language: str, model: Model) -> None: ...

    def compiling(self) -> None: ...

    def starting(self, items: Sequence[Whole], how: str) -> None: ...

    def advanced(self, receipt: Receipt, tally: Tally) -> None: ...


@dataclass
class Summary:
    tally: Tally  # of the documents done in this run
    unchanged: int
    failed_before: int  # of the unchanged


def run(request: Request, observer: Observer) -> Summary:
    config, dataset = request.config, Dataset(Location.parse(request.out))
    inputs = find_inputs(request.inputs, dataset.root)
    models = gather_models(config, observer)
    with dataset.writing(config.result_settings()) as writer:
        plan = make_plan(inputs, dataset, Fingerprints(config, models), request.retry_failed)
        summary = Summary(Tally(), plan.unchanged, plan.failed_before)
        if plan.todo:
            try:
                _carry_out(plan, request, models, writer, summary.tally, observer)
            except AbortError as error:
                raise RunError(str(error)) from None
    return summary


def gather_models(config: Config, observer: Observer) -> dict[str, Model]:
    """The models at hand, after fetching the default ones that are not."""
    if not config.annotate.enabled:
        return {}
    models = available_models(config.annotate.models)
    for language in missing_defaults(models, config.language):
        models[language] = add_model(language, None, observer.downloading)
        observer.downloaded(language, models[language])
    return {language: model for language, model in models.items() if config.language in (None, language)}


def _carry_out(
    plan: Plan, request: Request, models: Mapping[str, Model], writer: Writer, tally: Tally, observer: Observer
) -> None:
    config = request.config
    items = [whole(item, config.annotate.enabled) for item in plan.todo.values()]
    processor = DocumentProcessor(config, models, writer.staging, password=request.password)
    publisher = Publisher(writer)
    with _executor(request, processor, items, observer) as executor:
        # Stale rows go first, so that no moment has two rows for one source.
        for part, sources in plan.stale.items():
            writer.drop_rows(part, sources)
        try:
            for receipt in run_rounds(executor, items, config.run.pack_seconds):
                outcomes = [step.outcome for step in receipt.steps if step.outcome]
                publisher.add(receipt.staged, receipt.size)
                tally.seconds.update(receipt.seconds)
                for outcome in outcomes:
                    tally.add(outcome)
                observer.advanced(receipt, tally)
        finally:
            publisher.flush()


@contextmanager
def _executor(
    request: Request, processor: DocumentProcessor, items: Sequence[Whole], observer: Observer
) -> Iterator[Executor]:
    config = request.config
    budget = Budget(config.limits.stall_seconds, config.limits.memory_mb * 10**6)
    workers = config.run.workers or affordable_workers(WORKER_BYTES)
    seconds = sum(item.seconds for item in items)
    compile_kernels(processor.models, observer.compiling)
    with ExitStack() as stack:
        if request.sequential or (not config.run.workers and seconds - seconds / workers < RAY_SECONDS):
            observer.starting(items, "one worker")
            yield stack.enter_context(closing(Sequential(processor, budget)))
            return
        from actors.start import local_ray

        observer.starting(items, f"{workers} Ray worker{'s' * (workers > 1)}")
        stack.enter_context(local_ray(workers))
        from actors.pool import Pool

        yield Pool(processor, budget, workers)
