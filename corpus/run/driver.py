"""The steps of a run, in their order."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from actors.rounds import run_rounds
from corpus.config import Config
from corpus.errors import RunError, UsageError
from corpus.location import Location
from corpus.models import Model
from corpus.nlp.download import add_model
from corpus.nlp.models import available_models, missing_defaults
from corpus.ocr.data import NO_OCR_DATA, OCR, add_ocr_data, cached_folder, ocr_models
from corpus.run.executors import executor_for
from corpus.run.extras import extra_models
from corpus.run.inputs import find_inputs
from corpus.run.items import Item, Whole, whole
from corpus.run.kernels import compile_kernels
from corpus.run.plan import Fingerprints, Plan, make_plan
from corpus.run.processor import DocumentProcessor, Receipt
from corpus.run.request import Request
from corpus.store.dataset import Dataset, Writer
from corpus.store.publisher import Publisher
from corpus.store.tally import Outcome, Tally


class Observer(Protocol):
    """Hears how a run goes."""

    def downloading(self, name: str, done: int, total: int) -> None: ...

    def downloaded(self, language: str, model: Model) -> None: ...

    def compiling(self) -> None: ...

    def starting(self, items: Sequence[Whole], how: str) -> None: ...

    def found(self, parts: Sequence[Item]) -> None: ...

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
        may_fetch = not request.address and not cached_folder().exists() and "TESSDATA_PREFIX" not in os.environ
        waiting = _carry_out(plan, request, models, writer, summary.tally, observer, holds_back=may_fetch)
        if waiting:  # the first scans on this machine
            try:
                models = {**models, OCR: add_ocr_data(observer.downloading)}
            except (RunError, UsageError):  # their rows say what to do
                for outcome in waiting:
                    summary.tally.add(outcome)
            else:
                observer.downloaded(OCR, models[OCR])
                plan = make_plan(
                    find_inputs(request.inputs, dataset.root), dataset, Fingerprints(config, models), False
                )
                _carry_out(plan, request, models, writer, summary.tally, observer, holds_back=False)
    return summary


def gather_models(config: Config, observer: Observer) -> dict[str, Model]:
    """The models at hand, after fetching the default pipelines that are not."""
    return extra_models(config) | (_pipelines(config, observer) if config.annotate.enabled else {}) | ocr_models(config)


def _pipelines(config: Config, observer: Observer) -> dict[str, Model]:
    models = available_models(config.annotate.models)
    for language in missing_defaults(models, config.language):
        models[language] = add_model(language, None, observer.downloading)
        observer.downloaded(language, models[language])
    return {language: model for language, model in models.items() if config.language in (None, language)}


def _carry_out(
    plan: Plan,
    request: Request,
    models: Mapping[str, Model],
    writer: Writer,
    tally: Tally,
    observer: Observer,
    holds_back: bool,
) -> list[Outcome]:
    """With `holds_back`, the documents that needed OCR and lacked its data are not counted, but given."""
    config, waiting = request.config, list[Outcome]()
    if not plan.todo:
        return waiting
    if not request.address:
        compile_kernels(models, observer.compiling)
    items = [whole(item, config.annotate.enabled) for item in plan.todo.values()]
    processor = DocumentProcessor(config, models, writer.staging, password=request.password)
    publisher = Publisher(writer)

    def admit(parts: Sequence[Any]) -> Sequence[Item]:
        left = [part for part in parts if not (isinstance(part, Whole) and part.input.source in plan.done)]
        observer.found(left)
        return left

    with executor_for(request, processor, items, lambda how: observer.starting(items, how)) as executor:
        # Stale rows go first, so that no moment has two rows for one source.
        for (_, part), sources in sorted(plan.stale.items()):
            writer.drop_rows(part, sources)
        try:
            for receipt in run_rounds(executor, items, config.run.pack_seconds, admit):
                if any(step.closes for step in receipt.steps):
                    publisher.flush()  # members before their container
                publisher.add(receipt.staged, receipt.size)
                tally.seconds.update(receipt.seconds)
                for outcome in filter(None, (step.outcome for step in receipt.steps)):
                    (waiting.append if holds_back and NO_OCR_DATA in outcome.warnings else tally.add)(outcome)
                observer.advanced(receipt, tally)
        finally:
            publisher.flush()
    return waiting
