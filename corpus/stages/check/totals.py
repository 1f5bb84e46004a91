"""A printed total equals its rows, within rounding.

Which rows a total is of is not printed. So any run of the rows above it may explain it, and it is reported only
where no run does, and where its other columns or its plain place at the foot of a list show which was meant.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from corpus.model.document import Block, Cell, Problem
from corpus.words import LANGUAGES, words_of

MAX_TERMS = 2000  # rows of one total
MAX_RESULT_TERMS = 12  # of a row such as "Gross profit", which is not called a total
TELLING = 20  # a match counts as evidence where the total is this many times its rounding
_TOTALS = frozenset(word for language in LANGUAGES for word in words_of(language)["tables"]["totals"])


class _Row(NamedTuple):
    label: str
    cells: dict[int, Cell]
    values: dict[int, Decimal]


def check_totals(block: Block) -> Iterator[Problem]:
    rows = _rows(block.cells)
    open_rows: list[_Row] = []  # those that no total has taken in yet
    since_total = 0
    for row in rows:
        is_total = _is_total(row.label)
        since_total += 1
        terms = open_rows[-min(since_total + MAX_RESULT_TERMS, MAX_TERMS) if is_total else -MAX_RESULT_TERMS :]
        count, wrong = _best_run(row, terms) if is_total or len(row.values) > 1 else (0, [])
        if not count and row is rows[-1] and len(terms) == len(rows) - 1 and row.label.lower().strip(":") in _TOTALS:
            count, wrong = len(terms), [k for k in row.values if not _agrees(row, k, _sum(terms, k), len(terms))]
        if count and (is_total or not wrong):
            yield from (_mismatch(row, terms[-count:], k) for k in wrong if _could_be_sum(row, terms[-count:], k))
            del open_rows[-count:]
        open_rows.append(row)
        since_total *= not is_total


def _is_total(label: str) -> bool:
    return label.lower().partition(" ")[0].rstrip(":") in _TOTALS


def _rows(cells: Sequence[Cell]) -> list[_Row]:
    """The rows of sums and counts, if one is a total. Percentages do not add up."""
    by_row: defaultdict[int, dict[int, Cell]] = defaultdict(dict)
    for cell in cells:
        if cell.value is not None and cell.kind in ("money", "number", "quantity"):
            by_row[cell.row][cell.column] = cell
    labels = [next(iter(own.values())).row_label or "" for own in by_row.values()]
    if not any(map(_is_total, labels)):
        return []
    return [
        _Row(label, own, {k: Decimal(cell.value or 0) for k, cell in own.items()})
        for label, own in zip(labels, by_row.values(), strict=True)
    ]


def _best_run(total: _Row, terms: Sequence[_Row]) -> tuple[int, list[int]]:
    """How many of the last rows make the total in at least half of its columns, and the columns that no run makes."""
    sums = {k: Decimal(0) for k, value in total.values.items() if value}
    best, most, unexplained = 0, list[int](), set(sums)
    for count, term in enumerate(reversed(terms), 1):
        for k in sums:
            sums[k] += term.values.get(k, 0)
        right = [k for k in sums if count > 1 and _agrees(total, k, sums[k], count)]
        unexplained.difference_update(right)
        if len(right) > len(most):
            best, most = count, right
            if len(right) == len(sums):
                return best, []
    is_telling = any(abs(total.values[k]) > TELLING * best * _step(total.cells[k]) for k in most)
    return (best, sorted(unexplained)) if is_telling and 2 * len(most) >= len(sums) else (0, [])


def _sum(terms: Sequence[_Row], column: int) -> Decimal:
    return sum((term.values.get(column, Decimal(0)) for term in terms), Decimal(0))


def _agrees(total: _Row, column: int, found: Decimal, terms: int) -> bool:
    gap = abs(found - total.values[column])
    return not gap or (gap < abs(found) and 2 * gap <= (terms + 1) * _step(total.cells[column]))


def _step(cell: Cell) -> Decimal:
    """What one unit of its last printed digit is worth."""
    digits = Decimal("".join(filter(str.isdecimal, cell.text)) or 0)
    return abs(Decimal(cell.value or 0)) / digits if digits else Decimal(1)


def _could_be_sum(total: _Row, terms: Sequence[_Row], column: int) -> bool:
    """Not an average, which lies among its rows, nor a column of something else."""
    own = [term for term in terms if column in term.values]
    values = [term.values[column] for term in own]
    if len(own) < 2 or any(term.cells[column].unit != total.cells[column].unit for term in own):
        return False
    return min(values) < 0 < max(values) or not min(values) <= total.values[column] <= max(values)


def _mismatch(total: _Row, terms: Sequence[_Row], column: int) -> Problem:
    cell, made = total.cells[column], _sum(terms, column)
    message = (
        f"{total.label} is printed as {cell.text} ({total.values[column]:,f}); its {len(terms)} rows make {made:,f}."
    )
    return Problem("total_mismatch", message, cell.page)
