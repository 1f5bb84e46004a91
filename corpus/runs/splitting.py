"""Splits the OCR or annotation of one long document into subtasks, and passes their results through staged files.

The staged files are Arrow and JSON, never pickles: whoever can write to the output must not be able to run code.
"""

import json
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import Any

import pyarrow as pa

from actors.protocol import Split
from corpus.errors import DocumentError
from corpus.model.document import Document, ModelUse
from corpus.runs.inputs import Input
from corpus.runs.tasks import SECONDS_PER_CHARACTER, AnnotateTask, MergeAnnotationsTask, MergeOcrTask, OcrTask, Subtask
from corpus.stages.annotate.pieces import Piece
from corpus.stages.annotate.tables import TAGGED_SCHEMA, TaggedText
from corpus.stages.ocr.pages import OcrRequest
from corpus.stages.ocr.scan import Scan
from corpus.store.rows import deserialise_rows, to_document, to_rows
from corpus.store.writer import new_staged_file
from corpus.util.location import Location

SUBTASK_CHARACTERS = 200_000  # about one second of annotation
SUBTASK_OCR_PAGES = 2
MERGE_COST = 0.05  # as a share of the subtasks' time


def split_annotation(item: Input, document: Document, pieces: Sequence[Piece], staging: Location) -> Split:
    offsets = list(accumulate(len(piece.text) for piece in pieces))
    subtasks = []
    for _, pairs in groupby(zip(offsets, pieces, strict=True), key=lambda pair: pair[0] // SUBTASK_CHARACTERS):
        group, pieces_file = [piece for _, piece in pairs], new_staged_file(staging)
        pieces_file.write(json.dumps(group).encode())
        characters = sum(len(piece.text) for piece in group)
        seconds, fraction = SECONDS_PER_CHARACTER * characters, characters / offsets[-1]
        subtasks.append(AnnotateTask(item, pieces_file, new_staged_file(staging), seconds, fraction))
    structure_file = new_staged_file(staging)
    structure_file.write(to_rows([document], [""]).serialize())
    return Split(subtasks, MergeAnnotationsTask(item, structure_file, subtasks, _merge_seconds(subtasks)))


def split_ocr(item: Input, request: OcrRequest, staging: Location) -> Split:
    subtasks = []
    for first in range(0, len(request.pages), SUBTASK_OCR_PAGES):
        pages = request.pages[first : first + SUBTASK_OCR_PAGES]
        fraction = len(pages) / len(request.pages)
        subtasks.append(OcrTask(item, request._replace(pages=pages), new_staged_file(staging), fraction))
    return Split(subtasks, MergeOcrTask(item, subtasks, _merge_seconds(subtasks)))


def read_pieces(task: AnnotateTask) -> list[Piece]:
    return [Piece(*values) for values in json.loads(task.pieces_file.read())]


def read_structure(task: MergeAnnotationsTask) -> Document:
    return to_document(deserialise_rows(task.structure_file.read()))


def write_tagged(task: AnnotateTask, tagged: TaggedText) -> None:
    _write_result(task, {"models": tagged.models}, tagged.tokens)


def read_tagged(task: AnnotateTask) -> TaggedText:
    details, tokens = _read_result(task)
    return TaggedText(tokens, [ModelUse(*use) for use in details["models"]])


def write_scans(task: OcrTask, scans: Sequence[Scan]) -> None:
    _write_result(task, {"scans": scans})


def read_scans(task: OcrTask) -> list[Scan]:
    return list(map(Scan.from_json, _read_result(task)[0]["scans"]))


def write_error(task: Subtask, error: DocumentError) -> None:
    """Reading the subtask's result will raise this error, which then fails the document."""
    _write_result(task, {"error": [error.kind, error.message, error.traceback]})


def _merge_seconds(subtasks: Sequence[Subtask]) -> float:
    return MERGE_COST * sum(task.seconds for task in subtasks)


def _write_result(task: Subtask, details: dict[str, Any], tokens: pa.Table | None = None) -> None:
    """A result is an Arrow stream of tokens, with JSON in its metadata."""
    sink, schema = pa.BufferOutputStream(), TAGGED_SCHEMA.with_metadata({"details": json.dumps(details)})
    with pa.ipc.new_stream(sink, schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as stream:
        if tokens is not None:
            stream.write_table(tokens)
    task.result_file.write(sink.getvalue())


def _read_result(task: Subtask) -> tuple[dict[str, Any], pa.Table]:
    tokens = pa.ipc.open_stream(task.result_file.read()).read_all()
    details = json.loads(tokens.schema.metadata[b"details"])
    if "error" in details:
        raise DocumentError(*details["error"])
    return details, tokens.replace_schema_metadata()
