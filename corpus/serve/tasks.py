"""What a service's worker does with one document. The work itself is that of a run."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from actors.protocol import Done, Fault, Heartbeat, Split
from corpus.api.dataset import Document
from corpus.config import Config
from corpus.model.document import Problem
from corpus.resources.storage import OCR, Resource
from corpus.runs.processor import DocumentProcessor
from corpus.runs.single import from_bytes, single_processor
from corpus.serve.menu import Recipe
from corpus.store.parts import encode_part
from corpus.store.rows import batch_of

PART = "dataset"  # in place of a format: the row as a part of a dataset
_ONLY_STRUCTURE = {
    "detect_language": False, "correct": {"text": "none"}, "annotate": {"enabled": False}, "scholarly": {},
    "values": {"enabled": False}, "fields": {}, "check": {"enabled": False}, "stages": [],
}  # fmt: skip


@dataclass(frozen=True)
class Task:
    source: str
    data: bytes = field(repr=False)
    recipe: Recipe
    format: str = PART
    table: str = "tokens"  # of a format that holds one
    is_row: bool = False  # `data` is what a task without `annotates` gave
    scans: bool = True  # false: a document that needs OCR is left for another worker
    annotates: bool = True  # false: so is all that comes after layout
    seconds: float = 0.0


class Answer(NamedTuple):
    status: str  # that of the row; or the stage that it must go on to, "ocr" or "annotate"
    data: bytes = b""
    error: Problem | None = None
    warnings: tuple[Problem, ...] = ()
    pages: int | None = None
    seconds: Mapping[str, float] = {}  # by stage
    review: int = 0  # fields


@dataclass(frozen=True)
class TaskProcessor:
    password: str | None = field(repr=False)

    def process(self, item: Task, heartbeat: Heartbeat) -> Done:
        processor = self._processor(item)
        answer = processor.process(from_bytes(item.source, item.data, item.is_row), heartbeat)
        return Done(Answer("ocr") if isinstance(answer, Split) else _answer(item, answer, processor, heartbeat))

    def failed(self, item: Task, fault: Fault) -> Answer:
        processor = self._processor(item)
        return _answer(item, processor.failed(from_bytes(item.source, item.data), fault), processor, lambda _=0: None)

    def _processor(self, task: Task) -> DocumentProcessor:
        config, models = task.recipe
        if not task.annotates:
            config = Config.model_validate(config.model_dump() | _ONLY_STRUCTURE)
            models = {key: model for key, model in models.items() if key == OCR}
        return _processor(config.model_dump_json(), tuple(models.items()), self.password, task.scans)


@functools.lru_cache(maxsize=32)
def _processor(
    settings: str, models: tuple[tuple[str, Resource], ...], password: str | None, scans: bool
) -> DocumentProcessor:
    return single_processor(Config.model_validate_json(settings), dict(models), password, math.inf if scans else 0)


def _answer(task: Task, done: Done, processor: DocumentProcessor, heartbeat: Heartbeat) -> Answer:
    document, seconds = Document(batch_of(done.result.row, processor.schema)), dict(done.result.step.seconds)
    if document.status == "ok" and not task.annotates:
        return Answer("annotate", done.result.row.to_pybytes(), seconds=seconds)
    heartbeat(sum(seconds.values()) + 10.0)  # an export takes a part of the time that the document took
    if task.format == PART:
        encode_part(sink := pa.BufferOutputStream(), [document.row], seconds, processor.schema)
        data = sink.getvalue().to_pybytes()
    else:
        data = document.export(task.format, task.table)
    review = sum(field.review for field in document.fields)
    return Answer(document.status, data, document.error, tuple(document.warnings), document.pages, seconds, review)
