"""Splits a sheet of values, from a spreadsheet or a CSV file, into titles and tables."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus.model.cells import CellColumns
from corpus.model.document import Block, ValueKind
from corpus.model.text import normalise
from corpus.stages.read.source import Source
from corpus.stages.read.tables import build_table, check_cell_count, mark_header
from corpus.stages.read.text_count import check_character_count
from corpus.util.arrays import Integers, Mask, find_run_starts, iter_values, to_mask

MergedCells = Mapping[tuple[int, int], tuple[int, int]]  # (row, column) -> (row span, column span)
VALUES_PER_BATCH = 20_000  # Only this many values are Python objects at once.
MAX_COMPARED_CELLS = 50  # This many cells of a neighbouring row are enough to tell whether it is a header.
_FIGURE_END = r"[0-9%)\-–]$"
_WORD_OR_YEAR = r"^\pL|(?:19|20)..$"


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
    blocks: list[Block] = []
    position, limit = 0, source.config.limits.cells
    for start, end in _find_tables(cells, row_count):
        blocks += _make_paragraphs(cells.text[position:start], page)
        parts = _split_side_by_side(cells.select(slice(start, end)))
        blocks += [mark_header(build_table(part, page, limit)) for part in parts]
        position = end
        source.timer.heartbeat()
    return blocks + _make_paragraphs(cells.text[position:], page)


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
    """Return the cells that are not blank. A number or a date keeps its type, and its text is its plain form."""
    values = list(chain.from_iterable(rows))
    kinds: list[ValueKind | None] = []
    if not _are_normal_texts(values):
        for index, value in enumerate(values):
            kind, values[index] = _format_value(value)
            kinds.append(kind)
    lengths = np.fromiter(map(len, rows), np.int32, len(rows))
    row = np.repeat(np.arange(first_row, first_row + len(rows)), lengths)
    column = np.arange(len(values)) - np.repeat(lengths.cumsum() - lengths, lengths)
    cells = CellColumns.from_texts(row, column, pa.array(values, pa.string()))
    if any(kinds):
        cells.optional["kind"] = pa.array(kinds, pa.string())
        cells.is_typed = to_mask(cells.get("kind").is_valid())
        cells.optional["value"] = pc.if_else(cells.is_typed, cells.text, None)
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
        figures_before = np.append(0, _are_figures(cells).cumsum())
        above_ends = ends[first_rows - 1]
        above_starts = np.maximum(starts[first_rows - 1], above_ends - MAX_COMPARED_CELLS)
        is_header = figures_before[ends[first_rows]] == figures_before[starts[first_rows] + 1]
        first_rows = first_rows[is_header & (figures_before[above_ends] > figures_before[above_starts + 1])]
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


def _split_side_by_side(cells: CellColumns) -> list[CellColumns]:
    """Split tables that stand side by side.

    An empty column separates two tables if the cells to its right start lower down and have their own header.
    """
    size = cells.width + 1
    changes = np.bincount(cells.column, minlength=size) - np.bincount(cells.column + cells.column_span, minlength=size)
    used_columns = changes.cumsum().nonzero()[0]
    after_gaps = used_columns[1:][np.diff(used_columns) > 1]
    for split_column in after_gaps[after_gaps - 2 > used_columns[0]]:
        is_right = cells.column >= split_column
        right = is_right.nonzero()[0]
        if (top := cells.row[right[0]]) == cells.row[0]:
            continue
        top_row = right[:MAX_COMPARED_CELLS][cells.row[right[:MAX_COMPARED_CELLS]] == top]
        left_of_top_row = np.arange(cells.row.searchsorted(top), right[0])
        if (
            len(top_row) > 1
            and _is_header(cells, top_row)
            and not (len(left_of_top_row) and _is_header(cells, left_of_top_row))
        ):
            return [cells.select((~is_right).nonzero()[0]), *_split_side_by_side(cells.select(right))]
    return [cells]


def _is_header(cells: CellColumns, row: Integers) -> bool:
    """Return whether the cells of a row have words, years or dates in the columns where data rows have numbers."""
    return not _are_figures(cells.select(row[1:])).any()


def _are_figures(cells: CellColumns) -> Mask:
    """Return which cells look like numbers, and not like words, years or dates."""
    is_other = to_mask(pc.match_substring_regex(cells.text, _WORD_OR_YEAR)) | to_mask(
        pc.equal(cells.get("kind"), "date")
    )
    return to_mask(pc.match_substring_regex(cells.text, _FIGURE_END)) & ~is_other


def _format_value(value: str | float | dt.date | dt.time | dt.timedelta) -> tuple[ValueKind | None, str]:
    """Return the kind and the plain text form of a spreadsheet's value. Text has no kind."""
    if isinstance(value, str):
        return None, value and normalise(value)
    if isinstance(value, bool):
        return None, str(value).upper()
    if isinstance(value, float | int):
        text = f"{value:.15g}"  # Spreadsheets show 15 significant digits.
        return "number", f"{Decimal(text):f}" if "e" in text else text
    if isinstance(value, dt.timedelta):
        return "duration", f"PT{abs(value.total_seconds()):.15g}S"
    if isinstance(value, dt.time):
        return "time", value.isoformat("seconds")
    return "date", value.isoformat(timespec="seconds") if isinstance(value, dt.datetime) else value.isoformat()
