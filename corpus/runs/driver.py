"""The steps of a run, in order: find the inputs and resources, plan, process, and publish."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from actors.rounds import run_rounds
from corpus.errors import RunError, UsageError
from corpus.resources.ocr_data import NO_OCR_DATA, OCR, add_ocr_data, needs_ocr_download
from corpus.runs.executors import create_executor
from corpus.runs.fingerprint import Fingerprints
from corpus.runs.inputs import MEMBER_SEPARATOR, containers_of, find_inputs
from corpus.runs.kernels import compile_kernels
from corpus.runs.observer import Observer
from corpus.runs.plan import Plan, make_plan
from corpus.runs.processor import DocumentProcessor
from corpus.runs.request import RunRequest
from corpus.runs.resources import collect_resources
from corpus.runs.results import Receipt
from corpus.runs.tasks import DocumentTask, RunTask, document_task
from corpus.store.dataset import DatasetFolder
from corpus.store.publisher import Publisher
from corpus.store.statistics import RowSummary, Statistics
from corpus.store.writer import PartWriter
from corpus.util.location import Location
from corpus.util.log import log_failure, log_worker_output

# These errors say nothing about a document's content, so they do not replace a good row of the same file.
_ACCESS_ERRORS = ("vanished", "unreadable", "password", NO_OCR_DATA)


@dataclass
class RunSummary:
    statistics: Statistics  # of the documents that this run processed
    unchanged: int
    failed_before: int  # among the unchanged
    left_from_earlier_release: int  # rows whose files are not among the inputs
    kept_after_failure: int = 0  # earlier rows whose files could not be opened this time


def run(request: RunRequest, observer: Observer) -> RunSummary:
    config, dataset = request.config, DatasetFolder(Location.parse(request.out))
    inputs = find_inputs(request.inputs, dataset.root)
    resources = request.resources or collect_resources(config, observer)
    processor = DocumentProcessor(config, resources, dataset.root, password=request.password)
    with dataset.writing(config.dataset_settings(), processor.schema, observer.on_migrating) as writer:
        processor.staging = writer.staging
        plan = make_plan(inputs, dataset, Fingerprints(config, resources), request.retry_failed)
        observer.on_planned(plan)
        summary = RunSummary(Statistics(), plan.unchanged, plan.failed_before, plan.left_from_earlier_release)
        first_pass = _Pass(request, plan, writer, summary, observer, not request.address and needs_ocr_download())
        first_pass.run(processor)
        if first_pass.waiting_for_ocr:  # These are the first scans on this machine.
            try:
                ocr_data = add_ocr_data(observer.on_downloading)
            except (RunError, UsageError):  # Their rows say what to do.
                for row in first_pass.waiting_for_ocr:
                    first_pass.count(row)
            else:
                observer.on_downloaded(OCR, ocr_data)
                resources = replace(resources, ocr_data=ocr_data)
                inputs = find_inputs(request.inputs, dataset.root)
                plan = make_plan(inputs, dataset, Fingerprints(config, resources), retry=False)
                _Pass(request, plan, writer, summary, observer).run(replace(processor, resources=resources))
    return summary


class _Pass:
    """Carries out one plan."""

    def __init__(
        self,
        request: RunRequest,
        plan: Plan,
        writer: PartWriter,
        summary: RunSummary,
        observer: Observer,
        may_download_ocr: bool = False,
    ) -> None:
        self._request, self._plan, self._writer = request, plan, writer
        self._summary, self._observer, self._may_download_ocr = summary, observer, may_download_ocr
        self._publisher = Publisher(writer, plan.outdated)
        self._kept: set[str] = set()  # the sources whose earlier row stays
        self.waiting_for_ocr: list[RowSummary] = []  # These are not counted yet, because a second pass may redo them.

    def run(self, processor: DocumentProcessor) -> None:
        config = self._request.config
        if not self._plan.todo:
            return
        if not self._request.address:
            compile_kernels(processor.resources, self._observer.on_compiling, config.annotate.engine)
        tasks = [document_task(item, config.annotate.enabled) for item in self._plan.todo.values()]
        with create_executor(self._request, processor, tasks, self._observer) as executor:
            self._drop_rows(self._plan.drop_first)
            try:
                for result in run_rounds(executor, tasks, config.run.pack_seconds, self._filter_subtasks):
                    log_worker_output(result.output)
                    self._publish(result.receipt)
            finally:
                self._publisher.flush()
        # The outdated rows that nothing has replaced are those of members that their containers no longer have.
        unreplaced = self._publisher.outdated.items()
        self._drop_rows({source: part for source, part in unreplaced if self._kept.isdisjoint(containers_of(source))})

    def count(self, row: RowSummary) -> None:
        self._summary.statistics.add(row)
        self._summary.kept_after_failure += row.source in self._kept
        if row.status == "failed" and row.error:
            log_failure(row.source, row.error.message, row.traceback)

    def _filter_subtasks(self, subtasks: Sequence[Any]) -> Sequence[RunTask]:
        finished = self._plan.finished_members
        left = [task for task in subtasks if not (isinstance(task, DocumentTask) and task.input.source in finished)]
        self._observer.on_subtasks(left)
        return left

    def _publish(self, receipt: Receipt) -> None:
        if any(report.closes_container for report in receipt.reports):
            self._publisher.flush()  # Members are published before their container.
        rows = [report.row for report in receipt.reports if report.row]
        kept = list(self._worse_than_before(rows))
        self._kept.update(kept)
        self._publisher.add(receipt.staged, receipt.size, [row.source for row in rows], discard=kept)
        self._summary.statistics.seconds.update(receipt.seconds)
        for row in rows:
            if self._may_download_ocr and NO_OCR_DATA in row.warnings:
                self.waiting_for_ocr.append(row)
            else:
                self.count(row)
        self._observer.on_progress(receipt, self._summary.statistics)

    def _worse_than_before(self, rows: Iterable[RowSummary]) -> Iterable[str]:
        for row in rows:
            if row.error and row.error.kind in _ACCESS_ERRORS and row.source in self._plan.worth_keeping:
                yield row.source

    def _drop_rows(self, parts: Mapping[str, Location]) -> None:
        """Drop rows, given by source with their part. Containers go before their members, which they vouch for."""
        groups: defaultdict[tuple[int, Location], list[str]] = defaultdict(list)
        for source, part in parts.items():
            groups[source.count(MEMBER_SEPARATOR), part].append(source)
        for (_, part), sources in sorted(groups.items()):
            self._writer.drop_rows(part, sources)
