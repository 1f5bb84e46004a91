"""Reads CSV and TSV files with any common delimiter. The table may have titles or empty rows around it."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator

from corpus.config import Limits
from corpus.errors import DocumentError
from corpus.model.document import Document
from corpus.stages.read.finalise import finalise_blocks
from corpus.stages.read.formats import HEAD_BYTES
from corpus.stages.read.grid import grid_to_blocks
from corpus.stages.read.source import Source
from corpus.stages.read.text_count import CHUNK_LENGTH, check_field_count, check_text_length

_DECLARED_DELIMITER = re.compile(r"sep=(.)\r?\n")  # Excel's way to declare the delimiter
COMMA_PENALTY = 0.05  # share of rows; decimal commas also give rows of equal width, so a comma has to score higher

# These limits keep prose from being read as a table. They apply unless the file's extension says that it is a table.
MAX_FIELD_WORDS = 6  # words per field, on average
MIN_EQUAL_ROWS = 3  # rows with the same number of fields
MIN_EQUAL_ROW_SHARE = 0.9  # share of all rows


def detect_delimiter(head: str, has_table_extension: bool) -> str | None:
    """Return the delimiter that gives the most rows of equal width.

    Without a table extension the test is stricter, and the result is None for text that looks like prose.
    """
    if declared := _DECLARED_DELIMITER.match(head):
        return declared[1]
    lines = head.splitlines(keepends=True)[: -1 if len(head) == HEAD_BYTES else None] or [head]
    text = "".join(lines)
    if len(head) == HEAD_BYTES and has_table_extension and text.count('"') % 2:  # The cut is inside a quoted field.
        text += '"'
    best_score, best_delimiter = (0.0, 0), "," if has_table_extension else None
    for delimiter in "\t;|,":
        if delimiter not in text:
            continue
        rows = [row for row in _parse_quoted_rows(text, delimiter, has_table_extension) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        for width, count in widths.most_common(1):
            share = count / len(rows)
            score = (share - COMMA_PENALTY if delimiter == "," else share, width)
            is_regular = share >= MIN_EQUAL_ROW_SHARE and count >= MIN_EQUAL_ROWS
            if score > best_score and (has_table_extension or (is_regular and _looks_like_table(rows, delimiter))):
                best_score, best_delimiter = score, delimiter
    return best_delimiter


def _looks_like_table(rows: list[list[str]], delimiter: str) -> bool:
    """Return whether the first two columns are in use, and the fields are short and rarely start with a space."""
    fields = [field for row in rows for field in row]
    leading_spaces = sum(field.startswith(" ") for field in fields)
    has_two_columns = all(any(row[k] for row in rows if len(row) > k) for k in (0, 1))
    return (
        has_two_columns
        and 10 * leading_spaces < len(fields)
        and sum(field.count(" ") for field in fields) < MAX_FIELD_WORDS * len(fields)
    )


def parse_delimited_rows(text: str) -> Iterator[list[str]]:
    """Return an iterator over the rows of CSV or TSV text. Iterating may raise csv.Error."""
    delimiter, body = _split_delimiter(text)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    if '"' not in body or (delimiter != "\t" and _is_well_formed(body, delimiter)):
        return csv.reader(_iter_lines(body), delimiter=delimiter, skipinitialspace=True)
    return _parse_quoted_rows(body, delimiter)


def iter_rows(text: str) -> Iterator[list[str]]:
    try:
        yield from parse_delimited_rows(text)
    except csv.Error as error:
        raise DocumentError("corrupt", f"cannot be read as a table: {error}.") from None


def _is_well_formed(text: str, delimiter: str) -> bool:
    try:
        deque(csv.reader(_iter_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True), maxlen=0)
    except csv.Error:
        return False
    return True


def _parse_quoted_rows(text: str, delimiter: str, strips_spaces: bool = True) -> Iterator[list[str]]:
    """Yield the rows. A quotation mark that does not enclose a whole field is an ordinary character.

    Many programs write tab-separated text without any quoting. A stray mark must not swallow the rows after it.
    """
    separator = re.escape(delimiter)
    space = " " if strips_spaces and delimiter != " " else ""
    field = re.compile(rf'(?:{space})*+(?:"([^"]*+(?:""[^"]*+)*+)" *+(?![^{separator}\r\n])|([^{separator}\r\n]*))')
    position = 0
    while position < len(text):
        end = text.find("\n", position) + 1 or len(text)
        line = text[position:end]
        if '"' not in line:
            yield [part.lstrip(space) for part in line.rstrip("\r\n").split(delimiter)]
            position = end
            continue
        row = []
        while found := field.match(text, position):
            quoted, position = found[1], found.end()
            if quoted and delimiter == "\t" and _spans_rows(quoted, line):
                position = found.start() + len(found[0].partition("\n")[0].partition("\t")[0])
                row.append(text[found.start() : position])
            else:
                row.append(found[2] if quoted is None else quoted.replace('""', '"'))
            position += 1
            if not text.startswith(delimiter, position - 1):
                break
        position += text.startswith("\r\n", position - 1)
        yield row


def _spans_rows(quoted: str, first_line: str) -> bool:
    """Return whether the text between two marks is really several rows: it has line ends and a row's worth of tabs."""
    return "\n" in quoted and quoted.count("\t") >= max(first_line.count("\t"), 1)


def _split_delimiter(text: str) -> tuple[str, str]:
    """Return the delimiter, and the text without the line that declares it."""
    declared = _DECLARED_DELIMITER.match(text)
    body = text[declared.end() :] if declared else text
    return detect_delimiter(text[:HEAD_BYTES], has_table_extension=True) or ",", body


def _iter_lines(text: str) -> Iterator[str]:
    """StringIO takes four bytes for each character, so it gets only a part of the text at a time."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + CHUNK_LENGTH) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="")
        start = end


def _check_limits(text: str, limits: Limits) -> None:
    if len(text) <= min(limits.characters, 2 * limits.cells):  # A cell takes a character and a delimiter.
        return
    delimiter, body = _split_delimiter(text)
    if not delimiter.isascii() or delimiter in ' "':  # The quick counts assume an ordinary delimiter.
        return
    if len(body) > limits.characters:
        check_text_length([body], limits.characters, f'"{delimiter}')
    check_field_count(body, delimiter, limits.cells)


def read_delimited(source: Source, document: Document) -> None:
    _check_limits(source.format.text, source.config.limits)
    document.blocks = finalise_blocks(grid_to_blocks(iter_rows(source.format.text), source))
