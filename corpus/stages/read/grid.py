"""Splits a sheet of values, from a spreadsheet or a CSV file, into titles and tables."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus.model.cells import CellColumns, cell_columns
from corpus.model.document import Block, ValueKind
from corpus.model.text import normalise
from corpus.stages.read.side_by_side import MAX_COMPARED_CELLS, MIN_WIDE_GAP, are_figures, split_side_by_side
from corpus.stages.read.source import Source
from corpus.stages.read.tables import build_table, check_cell_count, mark_header
from corpus.stages.read.text_count import check_character_count
from corpus.util.arrays import find_run_starts, iter_values, to_mask

MergedCells = Mapping[tuple[int, int], tuple[int, int]]  # (row, column) -> (row span, column span)
VALUES_PER_BATCH = 20_000  # Only this many values are Python objects at once.


class Displayed(NamedTuple):
    """A number or a date of a spreadsheet, with the text that its format gives it."""

    text: str
    value: Any


def grid_to_blocks(
    rows: Iterable[Sequence[Any]], source: Source, page: int | None = None, merges: MergedCells | None = None
) -> list[Block]:
    """Return the tables and paragraphs of a sheet.

    A row with a single text cell becomes a paragraph if it is outside a table. Empty rows alone do not split a table.
    """
    cells, row_count = _read_cells(rows, source)
    if not cells:
        return []
    if merges:
        _set_spans(cells, merges)
    return _cells_to_blocks(cells, row_count, source, page)


def _cells_to_blocks(cells: CellColumns, row_count: int, source: Source, page: int | None) -> list[Block]:
    blocks: list[Block] = []
    position = 0
    for start, end in _find_tables(cells, row_count):
        blocks += _make_paragraphs(cells.text[position:start], page)
        parts = split_side_by_side(cells.select(slice(start, end)))
        if len(parts) == 1:
            blocks.append(_make_table(parts[0], page, source.config.limits.cells))
        else:  # Each part may have its own title, and more tables below.
            for part in parts:
                blocks += _cells_to_blocks(part, int(part.row[-1]) + 1, source, page)
        position = end
        source.timer.heartbeat()
    return blocks + _make_paragraphs(cells.text[position:], page)


def _make_table(cells: CellColumns, page: int | None, limit: int) -> Block:
    table = build_table(cells, page, limit)
    cells = cell_columns(table)
    # The header is found from the plain values, because a format can make a number look like a word.
    texts, cells.text = cells.text, pc.coalesce(cells.get("value"), cells.text) if cells.optional else cells.text
    mark_header(table)
    cells.text = texts
    return table


def _make_paragraphs(texts: pa.Array, page: int | None) -> list[Block]:
    return [Block("paragraph", text, page) for text in iter_values(texts)]


def _read_cells(rows: Iterable[Sequence[Any]], source: Source) -> tuple[CellColumns | None, int]:
    """Return the cells that are not blank in row order, and the number of rows."""
    parts, limits = [], source.config.limits
    first_row = cell_count = characters = 0
    for batch in _batch_rows(rows):
        parts.append(part := _make_cells(batch, first_row))
        first_row += len(batch)
        check_cell_count(cell_count := cell_count + len(part), limits.cells)
        characters += int(pc.utf8_length(part.text).to_numpy().sum())
        check_character_count(characters, limits.characters)
        source.timer.heartbeat()
    return CellColumns.concatenate(parts) if cell_count else None, first_row


def _batch_rows(rows: Iterable[Sequence[Any]]) -> Iterator[list[Sequence[Any]]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row) or 1
        if size >= VALUES_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _make_cells(rows: Sequence[Sequence[Any]], first_row: int) -> CellColumns:
    """Return the cells that are not blank. A number or a date keeps its type, and its plain form as its value."""
    values = list(chain.from_iterable(rows))
    kinds: list[ValueKind | None] = []
    plain_forms: list[str | None] = []
    has_formats = False
    if not _are_normal_texts(values):
        for index, value in enumerate(values):
            if type(value) is Displayed:
                values[index], stored = value
                kind, plain = format_plain(stored)
                has_formats = True
            else:
                kind, plain = format_plain(value)
                values[index] = plain
            plain_forms.append(plain if kind else None)
            kinds.append(kind)
    if has_formats and not _are_normal_texts(values):
        values = list(map(normalise, values))
    lengths = np.fromiter(map(len, rows), np.int32, len(rows))
    row = np.repeat(np.arange(first_row, first_row + len(rows)), lengths)
    column = np.arange(len(values)) - np.repeat(lengths.cumsum() - lengths, lengths)
    cells = CellColumns.from_texts(row, column, pa.array(values, pa.string()))
    if any(kinds):
        cells.optional["kind"] = pa.array(kinds, pa.string())
        cells.is_typed = to_mask(cells.get("kind").is_valid())
        cells.optional["value"] = pa.array(plain_forms, pa.string())
    has_text = cells.has_text
    return cells if has_text.all() else cells.select(has_text.nonzero()[0])


def _are_normal_texts(values: Sequence[Any]) -> bool:
    """Return whether all values are texts that `normalise` would not change. One test is quicker than one for each."""
    if set(map(type, values)) != {str}:
        return False
    joined = " ".join(filter(None, values))
    return normalise(joined) == joined


def _set_spans(cells: CellColumns, merges: MergedCells) -> None:
    corners, spans, width = np.array(list(merges)), np.array(list(merges.values())), cells.width
    positions = cells.row.astype(np.int64) * width + cells.column
    indices = positions.searchsorted(corners[:, 0] * width + corners[:, 1]).clip(max=len(cells) - 1)
    has_cell = (cells.row[indices] == corners[:, 0]) & (cells.column[indices] == corners[:, 1])
    cells.row_span[indices[has_cell]], cells.column_span[indices[has_cell]] = spans[has_cell].T


def _find_tables(cells: CellColumns, row_count: int) -> list[tuple[int, int]]:
    """Return the start and the end of each table among the cells.

    After an empty row, a header starts a new table, unless the last row of the table above is a header too.
    Tables of words have no recognisable header. They are parted by a title, a wide gap or a change of columns.
    """
    row_starts = find_run_starts(cells.row)
    row_ends = np.append(row_starts[1:], len(cells))
    is_table_row = (row_ends - row_starts > 1) | cells.is_typed[row_starts]
    if not is_table_row.any():
        return []
    empty_rows_above = (cells.row[row_starts] - np.arange(len(row_starts)))[is_table_row]
    starts, ends = row_starts[is_table_row], row_ends[is_table_row]
    first_rows = np.diff(empty_rows_above).nonzero()[0] + 1
    if len(first_rows):
        figures_before = np.append(0, are_figures(cells).cumsum())
        above_ends = ends[first_rows - 1]
        above_starts = np.maximum(starts[first_rows - 1], above_ends - MAX_COMPARED_CELLS)
        is_header = figures_before[ends[first_rows]] == figures_before[starts[first_rows] + 1]
        follows_figures = figures_before[above_ends] > figures_before[above_starts + 1]
        heights = np.diff([0, *first_rows, len(starts)])
        is_parted = (
            (starts[first_rows] > above_ends)
            | (np.diff(empty_rows_above)[first_rows - 1] >= MIN_WIDE_GAP)
            | (cells.column[ends[first_rows] - 1] != cells.column[ends[first_rows - heights[:-1]] - 1])
        )
        first_rows = first_rows[is_header & (follows_figures | (is_parted & (heights[:-1] > 1) & (heights[1:] > 1)))]
    table_ends = [*ends[first_rows - 1].tolist(), int(ends[-1])]
    table_starts = [
        _include_spanning_header(cells, previous_end, int(starts[row]), int(ends[row]))
        for previous_end, row in zip([0, *table_ends[:-1]], [0, *first_rows], strict=True)
    ]
    # The single cells at the end of the sheet belong to the table, unless there is an empty row after the table.
    if empty_rows_above[-1] == row_count - len(row_starts):
        table_ends[-1] = len(cells)
    return list(zip(table_starts, table_ends, strict=True))


def _include_spanning_header(cells: CellColumns, titles_start: int, start: int, first_row_end: int) -> int:
    """Return the start of a table, given the start of the single cells above it and the range of its first row.

    A single text directly above a table, and to the right of its row labels, is a header that spans several columns.
    """
    is_directly_above = start > titles_start and cells.row[start - 1] == cells.row[start] - 1
    if is_directly_above and cells.column[start - 1] > cells.column[titles_start:first_row_end].min():
        return start - 1
    return start


def displayed_text(value: Any) -> str:
    """Return the text of a cell. A text keeps its line breaks."""
    if isinstance(value, Displayed):
        return normalise(value.text)
    return value if isinstance(value, str) else format_plain(value)[1]


def format_plain(value: Any) -> tuple[ValueKind | None, str]:
    """Return the kind and the plain text form of a spreadsheet's value. Text has no kind."""
    if type(value) is float or type(value) is int:
        text = f"{value:.15g}"  # Spreadsheets show 15 significant digits.
        return "number", f"{Decimal(text):f}" if "e" in text else text
    if isinstance(value, str):
        return None, value and normalise(value)
    if isinstance(value, bool):
        return None, str(value).upper()
    if isinstance(value, dt.timedelta):
        return "duration", f"PT{abs(value.total_seconds()):.15g}S"
    if isinstance(value, dt.time):
        return "time", value.isoformat("seconds")
    if isinstance(value, dt.date):
        return "date", value.isoformat(timespec="seconds") if isinstance(value, dt.datetime) else value.isoformat()
    return None, str(value.value)  # This is an error, such as #DIV/0!.
