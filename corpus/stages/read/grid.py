"""Splits a sheet of values, from a spreadsheet or a CSV file, into titles and tables."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from corpus.model.document import Block, Cell, ValueKind
from corpus.model.text import normalise
from corpus.stages.read.source import Source
from corpus.stages.read.tables import build_table, check_cell_count, mark_header

MergedCells = Mapping[tuple[int, int], tuple[int, int]]  # (row, column) -> (row span, column span)
ROWS_PER_HEARTBEAT = 5000


def grid_to_blocks(
    rows: Iterable[Sequence[Any]], source: Source, page: int | None = None, merges: MergedCells | None = None
) -> list[Block]:
    """Return the tables and paragraphs of a sheet.

    A row with a single text cell becomes a paragraph if it is outside a table. Empty rows alone do not split a table.
    """
    limit = source.config.limits.cells
    blocks: list[Block] = []
    table: list[Cell] = []
    single_cells: list[Cell] = []  # the single-cell rows since the last row of the table
    empty_rows = cell_count = 0

    def close_table() -> None:
        nonlocal table
        blocks.extend(mark_header(build_table(part, page, limit)) for part in _split_side_by_side(table) if part)
        table = []

    for row_index, row in enumerate(rows):
        cells = [
            cell for column, value in enumerate(row) if value != "" and (cell := _make_cell(row_index, column, value))
        ]
        check_cell_count(cell_count := cell_count + len(cells), limit)
        if not row_index % ROWS_PER_HEARTBEAT:
            source.timer.heartbeat()
        if merges:
            for cell in cells:
                cell.row_span, cell.column_span = merges.get((row_index, cell.column), (1, 1))
        if len(cells) == 1 and not cells[0].is_typed:
            single_cells += cells
        elif cells:
            starts_new_table = not table or (empty_rows and _is_header(cells) and not _is_header(_get_last_row(table)))
            if starts_new_table:
                close_table()
                # A single text directly above a table, and to the right of its row labels, is a header that spans
                # several columns.
                left = min(cell.column for cell in (*single_cells, *cells))
                spanning_headers = [
                    cell for cell in single_cells[-1:] if cell.row == row_index - 1 and cell.column > left
                ]
                titles = [cell for cell in single_cells if cell not in spanning_headers]
                blocks += [Block("paragraph", cell.text, page) for cell in titles]
                single_cells = spanning_headers
            table += single_cells + cells
            single_cells, empty_rows = [], 0
        else:
            empty_rows += 1
    if table and single_cells and not empty_rows:
        table, single_cells = table + single_cells, []
    close_table()
    return blocks + [Block("paragraph", cell.text, page) for cell in single_cells]


def _split_side_by_side(cells: list[Cell]) -> list[list[Cell]]:
    """Split tables that stand side by side.

    An empty column separates two tables if the cells to its right start lower down and have their own header.
    """
    used_columns = {
        k for column, span in {(cell.column, cell.column_span) for cell in cells} for k in range(column, column + span)
    }
    for split_column in sorted(k for k in used_columns if k - 1 not in used_columns and k - 2 > min(used_columns)):
        right_cells = [cell for cell in cells if cell.column >= split_column]
        top_row = [cell for cell in right_cells[:50] if cell.row == right_cells[0].row]
        left_of_top_row = [cell for cell in cells if cell.row == right_cells[0].row and cell.column < split_column]
        if (
            right_cells[0].row > cells[0].row
            and len(top_row) > 1
            and _is_header(top_row)
            and not (left_of_top_row and _is_header(left_of_top_row))
        ):
            return [[cell for cell in cells if cell.column < split_column], *_split_side_by_side(right_cells)]
    return [cells]


def _get_last_row(table: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in table[-50:] if cell.row == table[-1].row]


def _is_header(cells: Sequence[Cell]) -> bool:
    """Return whether a row has words, years or dates in the columns where data rows have numbers."""
    return not any(
        cell.kind != "date"
        and cell.text[-1] in "0123456789%)-–"
        and not (cell.text[-4:-2] in ("19", "20") or cell.text[0].isalpha())
        for cell in cells[1:]
    )


def _make_cell(row: int, column: int, value: Any) -> Cell | None:
    """Return a cell, or None for blank text. A number or a date keeps its type, and its text is its plain form."""
    if isinstance(value, str):
        text = value.strip() if value.isascii() and value.isprintable() and "  " not in value else normalise(value)
        return Cell(row, column, 1, 1, text) if text else None
    if isinstance(value, bool):
        return Cell(row, column, 1, 1, str(value).upper())
    kind, text = _format_typed_value(value)
    return Cell(row, column, 1, 1, text, is_typed=True, kind=kind, value=text)


def _format_typed_value(value: float | dt.date | dt.time | dt.timedelta) -> tuple[ValueKind, str]:
    """Return the kind and the plain text form of a spreadsheet's number, date, time or duration."""
    if isinstance(value, float | int):
        text = f"{value:.15g}"  # Spreadsheets show 15 significant digits.
        return "number", f"{Decimal(text):f}" if "e" in text else text
    if isinstance(value, dt.timedelta):
        return "duration", f"PT{abs(value.total_seconds()):.15g}S"
    if isinstance(value, dt.time):
        return "time", value.isoformat("seconds")
    return "date", value.isoformat(timespec="seconds") if isinstance(value, dt.datetime) else value.isoformat()
