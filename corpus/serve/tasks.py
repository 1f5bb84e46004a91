"""What a service's worker does with one document. The work itself is the same as in a run."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from actors.protocol import Done, Failure, Heartbeat
from corpus.config import Config
from corpus.export.document import Document
from corpus.model.document import Problem
from corpus.pipeline import NO_SPLIT, SplitLimits
from corpus.resources.records import Resources
from corpus.runs.processor import DocumentProcessor
from corpus.runs.results import BatchResult
from corpus.runs.single import standalone_processor, task_from_bytes
from corpus.serve.config_resolver import ResolvedConfig
from corpus.store.parts import encode_part
from corpus.store.rows import deserialise_rows

DATASET_FORMAT = "dataset"  # used instead of an export format: the result is the row, as a part of a dataset
EXPORT_SECONDS = 10.0  # An export may take this much longer than the document itself did.


@dataclass(frozen=True)
class ServiceTask:
    source: str
    data: bytes = field(repr=False)
    resolved: ResolvedConfig
    format: str = DATASET_FORMAT
    table: str = "tokens"  # for a format that holds one table
    is_row: bool = False  # `data` is the result of an earlier task with `read_only`.
    does_ocr: bool = True  # If false, a document that needs OCR is left for another worker.
    read_only: bool = False  # If true, so is everything after reading.


class ServiceResult(NamedTuple):
    status: str  # the row's status, or the step that the document must go to next: "ocr" or "annotate"
    data: bytes = b""
    error: Problem | None = None
    warnings: tuple[Problem, ...] = ()
    pages: int | None = None
    seconds: Mapping[str, float] = {}  # by stage
    review: int = 0  # the number of fields to review


@dataclass(frozen=True)
class ServiceProcessor:
    password: str | None = field(repr=False)

    def process(self, task: ServiceTask, heartbeat: Heartbeat) -> Done:
        processor = self.document_processor(task)
        done = processor.process([task_from_bytes(task.source, task.data, task.is_row)], heartbeat)
        return Done(ServiceResult("ocr") if done.splits else _export(task, done.result, processor.schema, heartbeat))

    def handle_failure(self, task: ServiceTask, failure: Failure) -> ServiceResult:
        processor = self.document_processor(task)
        done = processor.handle_failure(task_from_bytes(task.source, task.data), failure)
        return _export(task, done.result, processor.schema, lambda allowance=0.0: None)

    def document_processor(self, task: ServiceTask) -> DocumentProcessor:
        config, resources = task.resolved
        return _cached_processor(config.model_dump_json(), resources, self.password, task.does_ocr, task.read_only)


@functools.lru_cache(maxsize=32)
def _cached_processor(
    config_json: str, resources: Resources, password: str | None, does_ocr: bool, read_only: bool
) -> DocumentProcessor:
    limits = NO_SPLIT if does_ocr else SplitLimits(ocr_pages=0)
    return standalone_processor(Config.model_validate_json(config_json), resources, password, limits, read_only)


def _export(task: ServiceTask, batch: BatchResult, schema: pa.Schema, heartbeat: Heartbeat) -> ServiceResult:
    document = Document(deserialise_rows(batch.rows, schema))
    heartbeat(sum(batch.seconds.values()) + EXPORT_SECONDS)
    is_unfinished = task.read_only and document.status == "ok"
    if is_unfinished or task.format == DATASET_FORMAT:
        encode_part(sink := pa.BufferOutputStream(), [document.row], batch.seconds, schema)
        data = sink.getvalue().to_pybytes()
    else:
        data = document.export(task.format, task.table)
    status, review = "annotate" if is_unfinished else document.status, sum(field.review for field in document.fields)
    return ServiceResult(status, data, document.error, tuple(document.warnings), document.pages, batch.seconds, review)
