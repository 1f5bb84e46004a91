"""The steps of a run, in their order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from actors.rounds import run_rounds
from corpus.errors import RunError, UsageError
from corpus.resources.ocr_data import NO_OCR_DATA, add_ocr_data
from corpus.resources.storage import OCR, Resource
from corpus.runs.executors import executor_for
from corpus.runs.gathering import gather_models, lacks_ocr_data
from corpus.runs.inputs import find_inputs
from corpus.runs.items import Item, Whole, whole
from corpus.runs.kernels import compile_kernels
from corpus.runs.observer import Observer
from corpus.runs.plan import Fingerprints, Plan, make_plan
from corpus.runs.processor import DocumentProcessor
from corpus.runs.request import Request
from corpus.stages.custom import OwnStages
from corpus.store.dataset import Dataset, Writer
from corpus.store.publisher import Publisher
from corpus.store.tally import Outcome, Tally
from corpus.util.location import Location


@dataclass
class Summary:
    tally: Tally  # of the documents done in this run
    unchanged: int
    failed_before: int  # of the unchanged


def run(request: Request, observer: Observer) -> Summary:
    config, dataset = request.config, Dataset(Location.parse(request.out))
    inputs = find_inputs(request.inputs, dataset.root)
    models = gather_models(config, observer) if request.shipped_models is None else request.shipped_models
    with dataset.writing(config.result_settings(), OwnStages(config, models).schema) as writer:
        plan = make_plan(inputs, dataset, Fingerprints(config, models), request.retry_failed)
        summary = Summary(Tally(), plan.unchanged, plan.failed_before)
        may_fetch = not request.address and lacks_ocr_data()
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


def _carry_out(
    plan: Plan,
    request: Request,
    models: Mapping[str, Resource],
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
