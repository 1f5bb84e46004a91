"""What the header of a table says of each column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from corpus.model.document import Cell
from corpus.stages.values.tables.grid import Grid
from corpus.stages.values.tables.notes import Note
from corpus.stages.values.tables.periods import Period
from corpus.stages.values.tables.texts import Texts


@dataclass(slots=True)
class Column:
    note: Note
    period: Period
    is_reference: bool = False  # it holds the numbers of notes, or codes


def read_columns(grid: Grid, header: Sequence[Sequence[Cell]], texts: Texts) -> list[Column]:
    stub = texts.period(" ".join(cell.text for row in header for cell in grid.label_cells(row)))
    columns = []
    for k in range(grid.width):
        above = [cell.text for row in header for cell in grid.value_cells(row) if _covers(cell, k)]
        text = " ".join(above)
        period = texts.period(text)
        if period.year:
            for row in header:
                period = period.filled_from(_nearest_span(grid.value_cells(row), k, texts))
            period = period.filled_from(Period(months=stub.months) if stub.year else stub)
        elif stub.year and not (period.day or period.months):
            period = stub
        note = texts.note(text)
        if above and (nature := texts.note(above[-1]).nature):  # the lowest header has the last word
            note = replace(note, nature=nature)
        is_reference = bool(above) and above[-1].lower().strip(".: ") in texts.words.references
        columns.append(Column(note, period, is_reference))
    return columns


def _covers(cell: Cell, column: int) -> bool:
    return cell.column <= column < cell.column + cell.column_span


def _nearest_span(row: Sequence[Cell], column: int, texts: Texts) -> Period:
    """A header such as "Three months ended" is for the years around it, however few columns it was seen to span."""
    spans = [(cell, period) for cell in row if not (period := texts.period(cell.text)).year and any(period)]
    if not spans or any(_covers(cell, column) for cell in row):
        return Period()
    distances = [max(cell.column - column, column - cell.column - cell.column_span + 1) for cell, _ in spans]
    return spans[distances.index(min(distances))][1]
