"""Checks that a printed total equals the sum of its rows, within rounding.

A table does not say which rows a total covers, so any run of rows directly above it may explain it. A mismatch is
reported only if no run does, and if it is clear which rows were meant. That is clear from the other columns, or when a
plain "Total" ends a list.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus.model.cells import CellColumns, cell_columns
from corpus.model.document import Block, Cell, Problem
from corpus.util.arrays import group_by, iter_values, to_mask
from corpus.words import LANGUAGES, load_words

MAX_TERMS = 2000  # One total covers at most this many rows.
MAX_RESULT_TERMS = 12  # This is the limit for a row such as "Gross profit", which is not called a total.
# A match is evidence only if the total is more than this many times its possible rounding error.
MIN_TOTAL_TO_ROUNDING_RATIO = 20
_ADDITIVE_KINDS = ("money", "number", "quantity")
_TOTAL_WORDS = frozenset(word for language in LANGUAGES for word in load_words(language)["tables"]["totals"])


class _Row(NamedTuple):
    label: str
    cells: dict[int, Cell]
    values: dict[int, Decimal]


def check_totals(block: Block) -> Iterator[Problem]:
    """Yield a warning for each wrong total, and mark the total and its rows in that column as ambiguous."""
    cells = cell_columns(block)
    rows = _collect_rows(cells)
    uncovered_rows: list[_Row] = []  # No total covers these rows yet.
    rows_since_total = 0
    for row in rows:
        is_total = _is_total(row.label)
        rows_since_total += 1
        max_terms = min(rows_since_total + MAX_RESULT_TERMS, MAX_TERMS) if is_total else MAX_RESULT_TERMS
        terms = uncovered_rows[-max_terms:]
        count, wrong_columns = _find_best_run(row, terms) if is_total or len(row.values) > 1 else (0, [])
        if (
            not count
            and row is rows[-1]
            and len(terms) == len(rows) - 1
            and row.label.lower().strip(":") in _TOTAL_WORDS
        ):
            count = len(terms)
            wrong_columns = [
                column
                for column in row.values
                if not _equals_within_rounding(row, column, _sum_column(terms, column), count)
            ]
        if count and (is_total or not wrong_columns):
            for column in wrong_columns:
                if _could_be_sum(row, terms[-count:], column) and not _is_explained(row, terms[-count:], column):
                    _mark_doubtful(cells, [*terms[-count:], row], column)
                    yield _describe_mismatch(row, terms[-count:], column)
            del uncovered_rows[-count:]
        uncovered_rows.append(row)
        if is_total:
            rows_since_total = 0


def _is_total(label: str) -> bool:
    words = label.lower().replace(":", "").split()
    return not _TOTAL_WORDS.isdisjoint(" ".join(words[:count]) for count in (1, 2))


def _collect_rows(cells: CellColumns) -> list[_Row]:
    """Return the rows of amounts and counts, or no rows if none of them is a total.

    Percentages are left out, because they do not add up.
    """
    if "row_label" not in cells.optional:
        return []
    is_additive = to_mask(pc.is_in(cells.get("kind"), pa.array(_ADDITIVE_KINDS, pa.string())))
    amounts = (is_additive & to_mask(cells.get("value").is_valid())).nonzero()[0]
    first_amounts = amounts[group_by(cells.row[amounts]).firsts]
    labels = [label or "" for label in iter_values(cells.get("row_label").take(first_amounts))]
    if not any(map(_is_total, labels)):
        return []
    by_row: defaultdict[int, dict[int, Cell]] = defaultdict(dict)
    for cell in cells.select(amounts):
        by_row[cell.row][cell.column] = cell
    return [
        _Row(label, row_cells, {column: Decimal(cell.value or 0) for column, cell in row_cells.items()})
        for label, row_cells in zip(labels, by_row.values(), strict=True)
    ]


def _find_best_run(total: _Row, terms: Sequence[_Row]) -> tuple[int, list[int]]:
    """Find how many of the last rows add up to the total in at least half of its columns.

    Return that count, and the columns in which no run of rows adds up to the total.
    """
    sums = {column: Decimal(0) for column, value in total.values.items() if value}
    best_count, best_columns, unexplained = 0, list[int](), set(sums)
    for count, term in enumerate(reversed(terms), 1):
        for column in sums:
            sums[column] += term.values.get(column, 0)
        matching = [
            column for column in sums if count > 1 and _equals_within_rounding(total, column, sums[column], count)
        ]
        unexplained.difference_update(matching)
        if len(matching) > len(best_columns):
            best_count, best_columns = count, matching
            if len(matching) == len(sums):
                return best_count, []
    is_significant = any(
        abs(total.values[column]) > MIN_TOTAL_TO_ROUNDING_RATIO * best_count * _rounding_step(total.cells[column])
        for column in best_columns
    )
    return (best_count, sorted(unexplained)) if is_significant and 2 * len(best_columns) >= len(sums) else (0, [])


def _sum_column(terms: Sequence[_Row], column: int) -> Decimal:
    return sum((term.values.get(column, Decimal(0)) for term in terms), Decimal(0))


def _equals_within_rounding(total: _Row, column: int, computed: Decimal, term_count: int) -> bool:
    difference = abs(computed - total.values[column])
    return not difference or (
        difference < abs(computed) and 2 * difference <= (term_count + 1) * _rounding_step(total.cells[column])
    )


def _rounding_step(cell: Cell) -> Decimal:
    """Return the value of one unit in the cell's last printed digit."""
    digits = Decimal("".join(filter(str.isdecimal, cell.text)) or 0)
    return abs(Decimal(cell.value or 0)) / digits if digits else Decimal(1)


def _could_be_sum(total: _Row, terms: Sequence[_Row], column: int) -> bool:
    """Return False if the total may be an average, which lies between its rows, or if its rows have another unit."""
    filled_terms = [term for term in terms if column in term.values]
    values = [term.values[column] for term in filled_terms]
    if len(filled_terms) < 2 or any(term.cells[column].unit != total.cells[column].unit for term in filled_terms):
        return False
    return min(values) < 0 < max(values) or not min(values) <= total.values[column] <= max(values)


def _is_explained(total: _Row, terms: Sequence[_Row], column: int) -> bool:
    """Return whether the rows add up if they are read in another way, in which some of them are not simply added."""
    values = [term.values[column] for term in terms if column in term.values]

    def adds_up(computed: Decimal) -> bool:
        return _equals_within_rounding(total, column, computed, len(values))

    if adds_up(sum(_without_breakdowns(values), Decimal(0))):
        return True
    if len(values) > MAX_RESULT_TERMS:
        return False
    # A subtotal repeats the rows next to it, and a row such as "Less: tax" may be printed without its sign.
    whole = sum(values, Decimal(0))
    repeats = [value for k, value in enumerate(values) if value in accumulate(values[:k][::-1])]
    return any(adds_up(whole - value) for value in repeats) or any(adds_up(whole - 2 * value) for value in values)


def _without_breakdowns(values: Sequence[Decimal]) -> Iterator[Decimal]:
    """Skip the rows that add up to the row above them."""
    position = 0
    while position < len(values):
        yield (value := values[position])
        sums = list(accumulate(values[position + 1 : position + 1 + MAX_RESULT_TERMS]))
        position += 2 + sums.index(value) if value and value in sums else 1


def _mark_doubtful(cells: CellColumns, rows: Sequence[_Row], column: int) -> None:
    """Mark the cells as ambiguous, except those with an inline XBRL tag."""
    row_indices = [row.cells[column].row for row in rows if column in row.cells and not row.cells[column].concept]
    indices = (np.isin(cells.row, row_indices) & (cells.column == column)).nonzero()[0]
    cells.assign(indices, np.zeros_like(indices), ambiguous=[True], reason=["total_mismatch"])


def _describe_mismatch(total: _Row, terms: Sequence[_Row], column: int) -> Problem:
    cell, computed = total.cells[column], _sum_column(terms, column)
    message = f"{total.label} is printed as {cell.text} ({total.values[column]:,f}); "
    message += f"its {len(terms)} rows make {computed:,f}."
    return Problem("total_mismatch", message, cell.page)
