"""Reads a user's gazetteer file, and compiles it into the cache."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from corpus.config import GazetteerSettings
from corpus.errors import UsageError
from corpus.resources.cache import ensure_cached
from corpus.resources.records import USER_LICENCE, Resource, content_digest
from corpus.stages.annotate.gazetteer import MatchOptions, compile_entries
from corpus.stages.read.delimited import parse_delimited_rows
from corpus.stages.read.formats import CSV, TSV, detect_format
from corpus.util.cache import cache_folder

MAX_TITLE_ROWS = 5  # above the header
_COLUMN_NAMES = {
    "text": ("text", "term", "name", "entry", "pattern"),
    "label": ("label", "type", "class", "category"),
    "id": ("id", "uri", "identifier"),
}


def compile_gazetteer(settings: GazetteerSettings) -> Resource:
    file = Path(settings.path)
    try:
        data = file.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read the gazetteer {file}: {error.strerror}.") from None
    digest = content_digest(f"{file.name} {settings.label} {settings.lemma} {settings.fold}", data)

    def fill(folder: Path) -> None:
        if not (entries := list(_read_entries(file, data, settings.label))):
            raise UsageError(f"The gazetteer {file} has no entries.")
        texts, labels, ids = zip(*entries, strict=True)
        compile_entries(texts, labels, ids, MatchOptions(settings.lemma, settings.fold), folder)

    return Resource(file.name, USER_LICENCE, ensure_cached(cache_folder() / "gazetteers" / digest, fill), digest)


def _read_entries(file: Path, data: bytes, default_label: str | None) -> Iterator[tuple[str, str, str | None]]:
    """Yield text, label and id. Those are the columns, in this order unless a header names them.

    A plain list has one text on each line.
    """
    detected = detect_format(data, file.name)
    if not detected.encoding:
        raise UsageError(f"The gazetteer {file} is {detected.mime}. Save it as CSV, TSV or a plain list.")
    text = unicodedata.normalize("NFC", detected.text)
    is_csv = detected.mime == CSV and (not default_label or file.suffix.lower() != ".txt")
    is_table = is_csv or detected.mime == TSV or "\t" in text[:200]
    lines = parse_delimited_rows(text) if is_table else ([line] for line in io.StringIO(text))
    try:
        rows = [(number, [cell.strip() for cell in row]) for number, row in enumerate(lines, 1) if "".join(row).strip()]
    except csv.Error as error:
        raise UsageError(f"Cannot read the gazetteer {file}: {error}.") from None
    positions: dict[str, int | None] = {"text": 0, "label": 1, "id": 2}
    if is_table:
        for index, (_, row) in enumerate(rows[: MAX_TITLE_ROWS + 1]):
            if header := _parse_header(row):
                positions, rows = header, rows[index + 1 :]
                break
    has_labels = positions["label"] is not None and any(len(row) > 1 and row[1] for _, row in rows[:100])
    for number, row in rows:
        entry, label, identifier = (row[k] if k is not None and k < len(row) else "" for k in positions.values())
        if entry.startswith("#") or not entry:
            continue
        if has_labels and not (label or default_label):
            raise UsageError(f"{file}, row {number}: {entry!r} has no label. Add one, or give the gazetteer a `label`.")
        yield entry, label or default_label or file.stem.upper(), identifier or None


def _parse_header(row: list[str]) -> dict[str, int | None] | None:
    """Return the position of each column, or None if the row is not a header."""
    positions = {
        column: next((k for k, cell in enumerate(row) if cell.lower() in names), None)
        for column, names in _COLUMN_NAMES.items()
    }
    names_another_column = positions["label"] is not None or positions["id"] is not None
    return positions if positions["text"] is not None and (len(row) == 1 or names_another_column) else None
