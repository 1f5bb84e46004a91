"""CSV and TSV, with any common separator, and with titles or empty rows around the table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from corpus.errors import DocumentError
from corpus.model.document import Document
from corpus.stages.read.formats import HEAD_BYTES
from corpus.stages.read.grid import grid_blocks
from corpus.stages.read.outline import finished
from corpus.stages.read.source import Source

_STATED = re.compile(r"sep=(.)\r?\n")  # for Excel
MAX_FIELD_WORDS = 6  # on average, in a file that is not named as a table


def delimiter_of(head: str, is_named: bool) -> str | None:
    """The separator that gives the most rows of one width. Without the name's word for it, prose must not pass."""
    if stated := _STATED.match(head):
        return stated[1]
    lines = head.splitlines(keepends=True)[: -1 if len(head) == HEAD_BYTES else None] or [head]
    best, found = (0.0, 0), "," if is_named else None
    for delimiter in "\t;|,":
        try:
            rows = [row for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=is_named) if any(row)]
        except csv.Error:
            continue
        widths = Counter(len(row) for row in rows if len(row) > 1)
        for width, count in widths.most_common(1):
            share = count / len(rows)
            # Decimal commas make rows of one width too, so the comma must do better than another separator.
            score = (share - 0.05 * (delimiter == ","), width)
            if score > best and (is_named or (share >= 0.9 and count >= 3 and _are_fields(rows, delimiter))):
                best, found = score, delimiter
    return found


def _are_fields(rows: list[list[str]], delimiter: str) -> bool:
    fields = [field for row in rows for field in row]
    spaced = sum(field.startswith(" ") for field in fields)
    filled = all(any(row[k] for row in rows if len(row) > k) for k in (0, 1))
    return (
        filled
        and 10 * spaced < len(fields)
        and sum(field.count(" ") for field in fields) < MAX_FIELD_WORDS * len(fields)
    )


def delimited_rows(text: str) -> Iterator[list[str]]:
    """May raise csv.Error."""
    delimiter = delimiter_of(text[:HEAD_BYTES], is_named=True) or ","
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    stream = io.StringIO(_STATED.sub("", text[:8]) + text[8:], newline="")
    return csv.reader(stream, delimiter=delimiter, skipinitialspace=True)


def read_delimited(source: Source, document: Document) -> None:
    try:
        document.blocks = finished(grid_blocks(delimited_rows(source.format.text), source))
    except csv.Error as error:
        raise DocumentError("corrupt", f"cannot be read as a table: {error}.") from None
