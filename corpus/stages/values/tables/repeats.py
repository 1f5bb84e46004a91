"""Finds the figures that several tables print. A repeat gives its scale or its period to a table that states none.

Among thousands of numbers, short ones are equal by chance. So a short number must also have the same label, or the
same neighbour in its row.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from corpus.stages.values.tables.table import Table

MAX_CELLS = 5000  # A larger table is a list of records, whose numbers are not repeated elsewhere.
MIN_DIGITS = 3  # significant digits of a number that is compared together with its label or its neighbour
MIN_DIGITS_ALONE = 5  # significant digits of a number that is compared alone
MAX_REPEATS = 20  # A number that is printed more often than this is a constant, and not a figure.
_NOT_DIGITS = re.compile(r"[^\d.,]")

_Key = tuple[str, str]
Place = tuple[Table, int]  # a table, and a position in its `value_indices`


class Repeats:
    def __init__(self, tables: Sequence[Table]) -> None:
        self._tables = tables

    def find(self, table: Table) -> dict[int, set[Place]]:
        """Return the cells of other tables that repeat each cell of this one."""
        found: defaultdict[int, set[Place]] = defaultdict(set)
        for key, position in _find_keys(table) if len(self._tables) > 1 else []:
            places = self._index[key]
            if len(places) <= MAX_REPEATS and (others := [place for place in places if place[0] is not table]):
                found[position].update(others)
        return found

    @cached_property
    def _index(self) -> dict[_Key, list[Place]]:
        index = defaultdict(list)
        for table in self._tables:
            for key, position in _find_keys(table):
                index[key].append((table, position))
        return index


def _find_keys(table: Table) -> Iterator[tuple[_Key, int]]:
    grid, rows = table.grid, table.rows
    if len(table.value_indices) > MAX_CELLS:
        return
    positions = (grid.is_amount & ~grid.forms.is_percent[grid.form])[table.value_indices].nonzero()[0]
    which, labels = table.value_indices[positions], [label.lower() for label in rows.labels]
    texts, row_indices = grid.forms.texts.take(which).to_pylist(), grid.row[which]
    last_row, last_number, last_position = -1, "", 0
    for position, text, row, label_id in zip(
        positions.tolist(), texts, row_indices.tolist(), rows.label_ids[row_indices].tolist(), strict=True
    ):
        number = _NOT_DIGITS.sub("", text)
        digits = len(number.replace(",", "").replace(".", "").strip("0"))
        if digits < MIN_DIGITS:
            continue
        if digits >= MIN_DIGITS_ALONE:
            yield (number, ""), position
        elif labels[label_id]:
            yield (number, labels[label_id]), position
        if row == last_row and number != last_number:
            yield (last_number, number), position
            yield (f"{last_number} before", number), last_position
        last_row, last_number, last_position = row, number, position
