"""Stages a long document so that many workers can annotate it or read its scans, and collects their answers.

The staged files are Arrow and JSON, not pickles: whoever can write to the output must not get to run code.
"""

import json
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby

import pyarrow as pa

from actors.protocol import Split
from corpus.errors import DocumentError
from corpus.model.document import Document, ModelUse, Problem
from corpus.runs.inputs import Input
from corpus.runs.items import SECONDS_A_CHARACTER, Join, Scanned, ScanShare, Share
from corpus.stages.annotate.pieces import Piece
from corpus.stages.annotate.tables import TAGGED, Tagged
from corpus.stages.ocr.scan import Scan
from corpus.store.dataset import staged_file
from corpus.store.rows import row_of
from corpus.util.location import Location

SHARE_CHARACTERS = 200_000  # about a second
SCAN_PAGES = 2
JOIN_COST = 0.05  # of the annotation's time


def split(item: Input, document: Document, pieces: Sequence[Piece], staging: Location) -> Split:
    offsets = list(accumulate(len(piece.text) for piece in pieces))
    shares = []
    for _, group in groupby(zip(offsets, pieces, strict=True), key=lambda pair: pair[0] // SHARE_CHARACTERS):
        own, file = [piece for _, piece in group], staged_file(staging)
        file.write(json.dumps(own).encode())
        characters = sum(len(piece.text) for piece in own)
        shares.append(Share(document.source, file, SECONDS_A_CHARACTER * characters, characters / offsets[-1]))
    structure = staged_file(staging)
    structure.write(row_of(document, "").serialize())
    return Split(shares, Join(item, structure, shares, JOIN_COST * sum(share.seconds for share in shares)))


def split_scan(item: Input, numbers: Sequence[int], language: str | None, staging: Location) -> Split:
    groups = [list(numbers[first : first + SCAN_PAGES]) for first in range(0, len(numbers), SCAN_PAGES)]
    shares = [ScanShare(item, own, language, staged_file(staging), len(own) / len(numbers)) for own in groups]
    return Split(shares, Scanned(item, shares, JOIN_COST * sum(share.seconds for share in shares)))


def answer_scan(share: ScanShare, result: Sequence[Scan] | Problem) -> None:
    share.answer.write(json.dumps({"error" if isinstance(result, Problem) else "scans": result}).encode())


def scans_of(share: ScanShare) -> list[Scan]:
    """Raises the share's failure, which is then the document's."""
    note = json.loads(share.answer.read())
    if "error" in note:
        raise DocumentError(*note["error"][:2])
    return list(map(Scan.from_json, note["scans"]))


def pieces_in(share: Share) -> list[Piece]:
    return [Piece(*values) for values in json.loads(share.pieces.read())]


def answer(share: Share, result: Tagged | Problem) -> None:
    tokens = result.tokens if isinstance(result, Tagged) else TAGGED.empty_table()
    note: Mapping[str, object] = {"models": result.models} if isinstance(result, Tagged) else {"error": result}
    sink = pa.BufferOutputStream()
    schema = TAGGED.with_metadata({"note": json.dumps(note)})
    with pa.ipc.new_stream(sink, schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as stream:
        stream.write_table(tokens)
    share.answer.write(sink.getvalue())


def answer_of(share: Share) -> Tagged:
    """Raises the share's failure, which is then the document's."""
    tokens = pa.ipc.open_stream(share.answer.read()).read_all()
    note = json.loads(tokens.schema.metadata[b"note"])
    if "error" in note:
        raise DocumentError(*note["error"][:2])
    return Tagged(tokens.replace_schema_metadata(), [ModelUse(*use) for use in note["models"]])
