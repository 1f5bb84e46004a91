"""The steps of a run, in their order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from actors.rounds import run_rounds
from corpus.config import Config
from corpus.location import Location
from corpus.nlp.download import add_model
from corpus.nlp.models import Model, available_models, missing_defaults
from corpus.run.executors import executor_for
from corpus.run.inputs import find_inputs
from corpus.run.items import Whole, whole
from corpus.run.kernels import compile_kernels
from corpus.run.plan import Fingerprints, Plan, make_plan
from corpus.run.processor import DocumentProcessor, Receipt
from corpus.run.request import Request
from corpus.store.dataset import Dataset, Writer
from corpus.store.publisher import Publisher
from corpus.store.tally import Tally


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
    models = gather_models(config, observer) if request.shipped_models is None else request.shipped_models
    with dataset.writing(config.result_settings()) as writer:
        plan = make_plan(inputs, dataset, Fingerprints(config, models), request.retry_failed)
        summary = Summary(Tally(), plan.unchanged, plan.failed_before)
        if plan.todo:
            if not request.address:
                compile_kernels(models, observer.compiling)
            _carry_out(plan, request, models, writer, summary.tally, observer)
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
    with executor_for(request, processor, items, lambda how: observer.starting(items, how)) as executor:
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
