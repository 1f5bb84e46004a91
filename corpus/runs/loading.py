"""Gets the bytes of an input, wherever they are: in a file, in an archive, or among staged members."""

import io
import os
import stat
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO

import pyarrow as pa

from corpus.config import Limits
from corpus.errors import DocumentError, NotADocumentError
from corpus.model.document import Cell, Document
from corpus.resources.storage import OCR
from corpus.runs.inputs import Input, Member, Single, StoredRow
from corpus.stages.check.checks import KINDS as CHECK_KINDS
from corpus.stages.read.containers import read_entry
from corpus.store.parts import open_part
from corpus.store.rows import STRUCTURE_COLUMNS, document_of
from corpus.util.location import Location

READ_AT_ONCE = 32_000_000  # bytes; a larger file may be an archive, which is never in memory as a whole


class Loader:
    """Keeps the last archive and the last group of stored rows open, since their documents come together."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._archive = lru_cache(maxsize=1)(lambda location: zipfile.ZipFile(location.open()))
        self._group = lru_cache(maxsize=1)(_group)

    @contextmanager
    def opened(self, item: Input, document: Document) -> Iterator[IO[bytes]]:
        with _reading(document):
            if isinstance(item.within, Member):
                self._limits.check_size(item.size or 0)
                yield io.BytesIO(self._member(item, item.within))
            elif isinstance(item.within, Single) and item.within.data is not None:
                yield io.BytesIO(item.within.data)
            elif item.size is not None and item.size > READ_AT_ONCE:
                with item.location.open() as file:
                    yield file
            else:
                if item.size is None:
                    _check_regular(item.location.path)
                yield io.BytesIO(item.location.read())

    def whole(self, file: IO[bytes], item: Input) -> bytes:
        self._limits.check_size(item.size or 0)
        file.seek(0)
        return file.read()

    def stored(self, item: Input, blank: Document) -> Document:
        """A row of an earlier output as it was after reading, OCR and correction."""
        assert isinstance(item.within, StoredRow)
        with _reading(blank):
            rows = self._group(item.location, item.within.group).slice(item.within.row, 1)
        if not rows or rows["source"][0].as_py() != item.source:
            blank.size = blank.modified = None
            raise DocumentError("vanished", "was moved in the earlier output during this run.")
        document = document_of(rows)
        document.models = [use for use in document.models if use.language == OCR]
        document.warnings = [warning for warning in document.warnings if warning.kind not in CHECK_KINDS]
        for block in document.blocks:
            block.cells = list(map(_as_read, block.cells))
        return document

    def _member(self, item: Input, member: Member) -> bytes:
        if member.entry is not None:
            return read_entry(self._archive(item.location), member.entry)
        with item.location.fs.open_input_file(item.location.path) as file:
            return bytes(file.read_at(item.size, member.offset)) if item.size else b""


@contextmanager
def _reading(document: Document) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        document.size = document.modified = None  # so that a rerun tries again once the file is there
        if isinstance(error, FileNotFoundError):
            raise DocumentError("vanished", "no longer exists, or is a broken link.") from None
        raise DocumentError("unreadable", f"cannot be read: {error.strerror or error}.") from None


def _check_regular(path: str) -> None:
    mode = os.stat(path).st_mode
    if stat.S_ISDIR(mode):
        os.listdir(path)
    if not stat.S_ISREG(mode):  # opening a pipe would wait for ever
        raise NotADocumentError("unsupported", "is not a regular file.")


def _group(location: Location, number: int) -> pa.RecordBatch:
    with open_part(location) as part:
        return part.group(number, STRUCTURE_COLUMNS)


def _as_read(cell: Cell) -> Cell:
    own = Cell(cell.row, cell.column, cell.row_span, cell.column_span, cell.text, cell.page, cell.boxes, cell.is_header)
    if cell.is_typed:
        own.is_typed, own.value = True, cell.text
        own.kind = cell.kind if cell.kind in ("date", "time", "duration") else "number"
    return own
