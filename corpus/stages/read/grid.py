"""From a sheet of values, as spreadsheets and CSV files give it, to titles and tables."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from corpus.model.document import Block, Cell, ValueKind
from corpus.model.text import normalise
from corpus.stages.read.source import Source
from corpus.stages.read.tables import check_cells, mark_header, table_of

Merges = Mapping[tuple[int, int], tuple[int, int]]  # a cell's row and column -> its spans


def grid_blocks(
    rows: Iterable[Sequence[Any]], source: Source, page: int | None = None, merges: Merges | None = None
) -> list[Block]:
    """A line of one text, set off from the figures, is a paragraph. Empty rows alone do not part a table."""
    limit = source.config.limits.cells
    blocks: list[Block] = []
    table: list[Cell] = []
    lone: list[Cell] = []  # lines of one cell since the last row of the table
    gap = count = 0

    def close() -> None:
        nonlocal table
        blocks.extend(mark_header(table_of(own, page, limit)) for own in _side_by_side(table) if own)
        table = []

    for number, row in enumerate(rows):
        cells = [cell for column, value in enumerate(row) if value != "" and (cell := _cell(number, column, value))]
        check_cells(count := count + len(cells), limit)
        if not number % 5000:
            source.timer.heartbeat()
        if merges:
            for cell in cells:
                cell.row_span, cell.column_span = merges.get((number, cell.column), (1, 1))
        if len(cells) == 1 and not cells[0].is_typed:
            lone += cells
        elif cells:
            starts_anew = not table or (gap and _is_header(cells) and not _is_header(_last_row(table)))
            if starts_anew:
                close()
                # Just above a table and right of its labels, one text is a header over several columns.
                left = min(cell.column for cell in (*lone, *cells))
                spanners = [cell for cell in lone[-1:] if cell.row == number - 1 and cell.column > left]
                titles = [cell for cell in lone if cell not in spanners]
                blocks += [Block("paragraph", cell.text, page) for cell in titles]
                lone = spanners
            table += lone + cells
            lone, gap = [], 0
        else:
            gap += 1
    if table and lone and not gap:
        table, lone = table + lone, []
    close()
    return blocks + [Block("paragraph", cell.text, page) for cell in lone]


def _side_by_side(cells: list[Cell]) -> list[list[Cell]]:
    """An empty column parts two tables where what is right of it starts lower down, under a header of its own."""
    used = {
        k for column, span in {(cell.column, cell.column_span) for cell in cells} for k in range(column, column + span)
    }
    for gap in sorted(k for k in used if k - 1 not in used and k - 2 > min(used)):
        right = [cell for cell in cells if cell.column >= gap]
        top = [cell for cell in right[:50] if cell.row == right[0].row]
        beside = [cell for cell in cells if cell.row == right[0].row and cell.column < gap]
        if right[0].row > cells[0].row and len(top) > 1 and _is_header(top) and not (beside and _is_header(beside)):
            return [[cell for cell in cells if cell.column < gap], *_side_by_side(right)]
    return [cells]


def _last_row(table: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in table[-50:] if cell.row == table[-1].row]


def _is_header(cells: Sequence[Cell]) -> bool:
    """Whether a row has words, years or dates where others have figures."""
    return not any(
        cell.kind != "date"
        and cell.text[-1] in "0123456789%)-–"
        and not (cell.text[-4:-2] in ("19", "20") or cell.text[0].isalpha())
        for cell in cells[1:]
    )


def _cell(row: int, column: int, value: Any) -> Cell | None:
    """A number or a date keeps its type, and has its plain form as its text."""
    if isinstance(value, str):
        text = value.strip() if value.isascii() and value.isprintable() and "  " not in value else normalise(value)
        return Cell(row, column, 1, 1, text) if text else None
    if isinstance(value, bool):
        return Cell(row, column, 1, 1, str(value).upper())
    kind, text = _typed(value)
    return Cell(row, column, 1, 1, text, is_typed=True, kind=kind, value=text)


def _typed(value: float | dt.date | dt.time | dt.timedelta) -> tuple[ValueKind, str]:
    if isinstance(value, float | int):
        text = f"{value:.15g}"  # what a spreadsheet shows of it
        return "number", f"{Decimal(text):f}" if "e" in text else text
    if isinstance(value, dt.timedelta):
        return "duration", f"PT{abs(value.total_seconds()):.15g}S"
    if isinstance(value, dt.time):
        return "time", value.isoformat("seconds")
    return "date", value.isoformat(timespec="seconds") if isinstance(value, dt.datetime) else value.isoformat()
