"""Reads the rows of a table, and chooses which column has the figures of each period."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from corpus.model.document import Block, Cell
from corpus.stages.figures.patterns import join_words, to_words
from corpus.stages.figures.vocabulary import Vocabulary

MIN_SECOND_LABELS = 3  # A column right of the numbers with this many labels starts the second half of a table.
_DECIMALS = re.compile(r"[.,](\d+)\D*$")
_THOUSANDS = re.compile(r"(?:[1-9]|\d\d)[.,]\d{3}\D*$")
_WORD = re.compile(r"[^\W\d]{2}")
_LONG_WORD = re.compile(r"[^\W\d]{5}")
_Column = tuple[int, int, str | None]  # the block, the column and the headers, which may change within a table


class Period(NamedTuple):
    end: str
    months: int | None


class Amount(NamedTuple):
    value: Decimal
    cell: Cell
    block: int

    @property
    def column(self) -> _Column:
        return self.block, self.cell.column, self.cell.column_label

    @property
    def step(self) -> Decimal:
        """The value of one unit in the last printed digit."""
        digits = Decimal("".join(filter(str.isdecimal, self.cell.text)) or 0)
        return abs(self.value) / digits if digits else Decimal(0)

    @property
    def has_thousands(self) -> bool:
        """Whether the text ends as "1,234" does, so that its last separator may group thousands."""
        return _THOUSANDS.search(self.cell.text) is not None

    @property
    def decimals(self) -> int:
        """How many decimals are printed. Three digits after a separator may be thousands, and count as none."""
        found = _DECIMALS.search(self.cell.text)
        return len(found[1]) if found and (self.step < 1 or not self.has_thousands) else 0

    @property
    def exponent(self) -> int:
        """The power of ten by which the printed number was multiplied: 6 for millions."""
        return round((self.step * 10**self.decimals).log10()) if self.step else 0


class TableRow(NamedTuple):
    block: int
    text: str  # the label of a row of numbers, and the whole text of any other row
    amounts: list[Amount]


def read_rows(block_index: int, block: Block, vocabulary: Vocabulary) -> list[TableRow]:
    """If a table has two halves side by side, as some balance sheets do, the rows of the right half come last."""
    cells = [cell for cell in block.cells if cell.text]
    first_number = min((cell.column for cell in cells if _is_amount(cell, vocabulary)), default=0)
    labels = Counter(
        cell.column for cell in cells if cell.value is None and not cell.is_header and _LONG_WORD.search(cell.text)
    )
    rows_with_numbers = len({cell.row for cell in cells if cell.value is not None})
    starts = [
        column
        for column, count in labels.items()
        if column > first_number and count >= max(MIN_SECOND_LABELS, rows_with_numbers / 2)
    ]
    by_row: defaultdict[tuple[int, int], list[Cell]] = defaultdict(list)
    for cell in cells:
        by_row[sum(cell.column >= start for start in starts), cell.row].append(cell)
    rows = []
    for _, row_cells in sorted(by_row.items()):
        amounts = [
            Amount(Decimal(cell.value or 0), cell, block_index) for cell in row_cells if _is_amount(cell, vocabulary)
        ]
        texts = [cell.text for cell in row_cells if cell.value is None or cell.kind == "date"]
        if amounts:
            # References to notes, such as "12" or "B4", are not part of the label.
            left = [cell for cell in row_cells if cell.value is None and cell.column < amounts[0].cell.column]
            texts = [cell.text for cell in left if _WORD.search(cell.text)]
        elif any(cell.kind == "percent" for cell in row_cells):
            continue
        rows.append(TableRow(block_index, " ".join(texts), amounts))
    return rows


def _is_amount(cell: Cell, vocabulary: Vocabulary) -> bool:
    if cell.value is None or cell.kind not in ("money", "number", "quantity"):
        return False
    last_word = (cell.column_label or "").rpartition(" ")[2]
    return not (last_word.isalpha() and vocabulary.is_only("notes_column", f"{last_word.lower()} "))


def choose_amounts(rows: Sequence[TableRow], is_balance: bool, vocabulary: Vocabulary) -> list[dict[Period, Amount]]:
    """Return the amount of each row for each period. A row that has several different ones for a period gets none."""
    amounts = [amount for row in rows for amount in row.amounts]
    units = Counter(amount.cell.unit for amount in amounts if amount.cell.kind == "money")
    headers = {amount.cell.column_label or "" for amount in amounts if amount.cell.period_end}
    distinctive = _find_distinctive_words(headers)
    headers_by_period: defaultdict[Period, set[str]] = defaultdict(set)
    periods = _find_column_periods(amounts, is_balance)
    for amount in amounts:
        if period := periods.get(amount.column):
            headers_by_period[period].add(amount.cell.column_label or "")
    chosen = {
        period: _choose_headers(period_headers, distinctive, vocabulary)
        for period, period_headers in headers_by_period.items()
    }
    results = []
    for row in rows:
        by_period: defaultdict[Period, list[Amount]] = defaultdict(list)
        for amount in row.amounts:
            if (period := periods.get(amount.column)) and (amount.cell.column_label or "") in chosen[period]:
                by_period[period].append(amount)
        result = {}
        for period, candidates in by_period.items():
            # A report may add a translation of the last period into another currency.
            most = max(units[amount.cell.unit] for amount in candidates)
            candidates = [amount for amount in candidates if units[amount.cell.unit] == most]
            if len({amount.value for amount in candidates}) == 1:
                result[period] = candidates[0]
        results.append(result)
    return results


def _find_column_periods(amounts: Sequence[Amount], is_balance: bool) -> dict[_Column, Period]:
    """A column of a statement has one period, although a row such as "Cash at 1 January" gives its cells another."""
    counts: defaultdict[_Column, Counter[Period]] = defaultdict(Counter)
    for amount in amounts:
        if end := amount.cell.period_end:
            counts[amount.column][Period(end, None if is_balance else amount.cell.period_months)] += 1
    return {column: periods.most_common(1)[0][0] for column, periods in counts.items()}


def _find_distinctive_words(headers: set[str]) -> dict[str, str]:
    """Return the words of each header, without those that all headers have, such as a title that spans them."""
    words = {header: to_words(header).split() for header in headers}
    shared = set.intersection(*map(set, words.values())) if len(words) > 1 else set()
    return {header: join_words(word for word in words[header] if word not in shared) for header in headers}


def _choose_headers(headers: set[str], words: Mapping[str, str], vocabulary: Vocabulary) -> set[str]:
    """Of the columns of one period, keep those for the whole group, and not for the parent, a part or a change."""
    headers = {header for header in headers if not vocabulary.has("not_a_figure_column", words[header])}
    parts = {header for header in headers if vocabulary.has("part_column", words[header])}
    wholes = {header for header in headers if vocabulary.has("whole_column", words[header])}
    names_whole = any(vocabulary.has("whole_column", other) for other in words.values())
    return wholes - parts or wholes or headers - parts or (set() if names_whole else headers)
