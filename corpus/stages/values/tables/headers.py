"""Finds the unit hints and the period that a table's header gives to each column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from corpus.stages.values.tables.grid import TableGrid, TextCell
from corpus.stages.values.tables.hints import UnitHints
from corpus.stages.values.tables.periods import Period
from corpus.stages.values.tables.text_parser import TableTextParser


@dataclass(slots=True)
class ColumnHeader:
    hints: UnitHints
    period: Period
    is_reference: bool = False  # The column holds note numbers or codes, and no amounts.


def parse_column_headers(
    grid: TableGrid, header: Sequence[Sequence[TextCell]], text_parser: TableTextParser
) -> list[ColumnHeader]:
    label_period = text_parser.period(" ".join(cell.text for row in header for cell in grid.label_cells(row)))
    columns = []
    for column_index in range(grid.width):
        header_texts = [cell.text for row in header for cell in grid.value_cells(row) if _covers(cell, column_index)]
        text = " ".join(header_texts)
        period = text_parser.period(text)
        if period.year:
            for row in header:
                period = period.with_defaults(_find_nearest_period(grid.value_cells(row), column_index, text_parser))
            period = period.with_defaults(Period(months=label_period.months) if label_period.year else label_period)
        elif label_period.year and not (period.day or period.months):
            period = label_period
        hints = text_parser.hints(text)
        # The category of the lowest header takes precedence.
        if header_texts and (category := text_parser.hints(header_texts[-1]).category):
            hints = replace(hints, category=category)
        is_reference = bool(header_texts) and header_texts[-1].lower().strip(".: ") in text_parser.words.references
        columns.append(ColumnHeader(hints, period, is_reference))
    return columns


def _covers(cell: TextCell, column: int) -> bool:
    return cell.column <= column < cell.column + cell.column_span


def _find_nearest_period(row: Sequence[TextCell], column: int, text_parser: TableTextParser) -> Period:
    """Return the period of the nearest header in this row that has no year, if no cell covers the column.

    A header such as "Three months ended" applies to the years around it, even if its detected span is too narrow.
    """
    candidates = [(cell, period) for cell in row if not (period := text_parser.period(cell.text)).year and any(period)]
    if not candidates or any(_covers(cell, column) for cell in row):
        return Period()
    distances = [max(cell.column - column, column - cell.column - cell.column_span + 1) for cell, _ in candidates]
    return candidates[distances.index(min(distances))][1]
