"""Finds the label, the unit hints and the period that a table's header gives to each column."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

from corpus.model.document import Block
from corpus.stages.values.tables.grid import TableGrid, TextCell
from corpus.stages.values.tables.hints import UnitHints
from corpus.stages.values.tables.periods import Balance, Period, PeriodText
from corpus.stages.values.tables.text_parser import TableTextParser

MAX_DETACHED_LENGTH = 200  # characters; a longer block is not a header.
_AFTER_YEAR = re.compile(r"(?<=\b(?:19|20)\d\d) ")
_AMOUNT = re.compile(r"\d[.,]\d{3}\b")


@dataclass(slots=True)
class ColumnHeader:
    label: str
    hints: UnitHints
    period: Period
    balance: Balance | None = None
    is_reference: bool = False  # The column holds note numbers or codes, and no amounts.

    @property
    def is_blank(self) -> bool:
        """Whether the header has at most a currency and a scale."""
        return not self.label or (self.hints.is_only_unit and not self.hints.category)


def parse_column_headers(
    grid: TableGrid, header: Sequence[Sequence[TextCell]], text_parser: TableTextParser
) -> list[ColumnHeader]:
    label_period = text_parser.time(" ".join(cell.text for row in header for cell in grid.label_cells(row))).period
    value_rows = list(map(grid.value_cells, header))
    columns = []
    for column_index in range(grid.width):
        column = _parse_header(
            [cell.text for row in value_rows for cell in row if _covers(cell, column_index)], text_parser
        )
        period = column.period
        if column.balance == "dated" and period.year:
            period = period._replace(months=None)
        elif period.year:
            for row in value_rows:
                period = period.with_defaults(_find_nearest_period(row, column_index, text_parser))
            period = period.with_defaults(Period(months=label_period.months) if label_period.year else label_period)
        elif text_parser.words.is_total(column.label) and not label_period.year:
            period = Period()  # Under "Quarter ended", the total is not for a quarter.
        elif not text_parser.time(column.label).years:
            period = period.with_defaults(label_period)
        column.period = period
        columns.append(column)
    return _fill_blank_headers(grid, columns)


def _parse_header(texts: Sequence[str], text_parser: TableTextParser) -> ColumnHeader:
    """Parse the headers above one column, from the top down."""
    label = " ".join(texts)
    hints, time = text_parser.hints(label), text_parser.time(label)
    if not texts:
        return ColumnHeader(label, hints, Period())
    lowest = text_parser.hints(texts[-1])
    hints = replace(
        hints,
        category=lowest.category or hints.category,
        is_unscaled=(lowest.is_unscaled or hints.is_unscaled) and not (hints.scale or hints.is_rate),
    )
    period = time.period
    if len(texts) > 1 and (len(time.years) > 1 or not time.is_bare):
        period = period.with_defaults(_choose_period(list(map(text_parser.time, texts)), time.years))
    is_reference = texts[-1].lower().strip(".: ") in text_parser.words.references
    return ColumnHeader(label, hints, period, time.balance, is_reference)


def _choose_period(parts: Sequence[PeriodText], years: frozenset[str]) -> Period:
    """Return the period that some of a column's headers name on their own. `years` are those of all the headers."""
    if len(years) < 2:
        return reduce(Period.with_defaults, (part.period for part in reversed(parts) if part.is_bare), Period())
    *upper, last = [k for k, part in enumerate(parts) if part.years] or [0]
    if not upper:
        return Period()
    top, lowest = parts[upper[0]], parts[last]
    if not lowest.is_bare or not lowest.period.year:  # as in "Before 2018"
        return top.period if top.is_bare and top.period.day and len(lowest.years) == 1 else Period()
    # Under the year of a balance, the years may be those in which amounts fall due or loans were made.
    is_explained = not all(part.is_bare for part in parts[upper[0] : last])
    if (
        top.is_bare
        and top.period.year
        and not lowest.period.day
        and (lowest.period.year > top.period.year or is_explained)
    ):
        return top.period
    # Otherwise the upper header is a title, such as "2023 and 2022". It may also head a column of changes.
    return lowest.period.with_defaults(top.period._replace(year=None)) if top.is_bare or top.period.day else Period()


def _covers(cell: TextCell, column: int) -> bool:
    return cell.column <= column < cell.column + cell.column_span


def _find_nearest_period(row: Sequence[TextCell], column: int, text_parser: TableTextParser) -> Period:
    """Return the period of the nearest header in this row that has no year, if no cell covers the column.

    A header such as "Three months ended" applies to the years around it, even if its detected span is too narrow.
    """
    if any(_covers(cell, column) for cell in row):
        return Period()
    candidates = [
        (cell, time.period) for cell in row if not (time := text_parser.time(cell.text)).years and any(time.period)
    ]
    distances = [max(cell.column - column, column - cell.column - cell.column_span + 1) for cell, _ in candidates]
    return candidates[distances.index(min(distances))][1] if candidates else Period()


def _fill_blank_headers(grid: TableGrid, columns: list[ColumnHeader]) -> list[ColumnHeader]:
    """Give a year to the columns without a header, where a year has one column for items and one for their sums."""
    dated = [column for column in columns[grid.label_columns :] if column.period.year]
    if not dated:
        return columns
    undated = [columns[k] for k in grid.amount_columns if not (columns[k].period.year or columns[k].is_reference)]
    is_even = len(set(Counter(column.period for column in dated).values())) == 1
    if (is_even and not undated) or not all(column.is_blank for column in undated):
        return columns
    if spread := spread_headers(grid, columns, dated):
        return [old if old.period == new.period else new for old, new in zip(columns, spread, strict=True)]
    neighbours = list(pairwise(k for k in grid.amount_columns if not columns[k].is_reference))
    for pairs in (neighbours, [(right, left) for left, right in neighbours]):
        found = {k: other for k, other in pairs if columns[other].period.year and not columns[k].period.year}
        if len(found) == len(undated) and all(map(grid.are_staggered, found, found.values())):
            return [columns[found.get(k, k)] for k in range(grid.width)]
    return columns


def spread_headers(
    grid: TableGrid, columns: Sequence[ColumnHeader], headers: Sequence[ColumnHeader]
) -> list[ColumnHeader] | None:
    """Give each distinct header to one column of amounts, or each to two. Return None if their numbers do not fit."""
    headers = list({(header.period, "".join(filter(str.isalpha, header.label))): header for header in headers}.values())
    result, targets = list(columns), [k for k in grid.amount_columns if not columns[k].is_reference]
    if len(headers) > 1 and len(targets) % len(headers) == 1 and grid.holds_note_numbers(targets[0]):
        result[targets[0]] = replace(columns[targets[0]], is_reference=True)
        del targets[0]
    if len(targets) == 2 * len(headers) and all(map(grid.are_staggered, targets[::2], targets[1::2])):
        headers = [header for header in headers for _ in range(2)]
    if len(targets) != len(headers):
        return None
    for target, header in zip(targets, headers, strict=True):
        result[target] = header
    return result


def find_detached_header(above: Sequence[Block], text_parser: TableTextParser) -> list[ColumnHeader]:
    """Return the periods of a header that is a block of its own: a line of years, or a table without amounts."""
    for block in above:
        if len(block.text) > MAX_DETACHED_LENGTH or _AMOUNT.search(block.text):
            break
        texts: defaultdict[int, list[str]] = defaultdict(list)
        for cell in block.cells:
            for column in range(cell.column, cell.column + cell.column_span):
                texts[column] += filter(None, [cell.text])
        if not block.cells and len(text_parser.time(block.text).years) > 1 and text_parser.time(block.text).is_bare:
            texts.update(enumerate([text] for text in _AFTER_YEAR.split(block.text)))
        headers = [_parse_header(texts[column], text_parser) for column in sorted(texts)]
        if len(dated := [header for header in headers if header.period.year]) > 1:
            shared = dated[0].period._replace(year=None) if not block.cells else Period()
            return [replace(header, period=header.period.with_defaults(shared)) for header in dated]
    return []
