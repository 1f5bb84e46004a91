"""Finds the label, the parent rows and the unit hints of each row in the body of a table."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from corpus.stages.values.tables.grid import TableGrid
from corpus.stages.values.tables.hints import UnitHints
from corpus.stages.values.tables.outline import NO_PARENT, OutlineRow, find_parents
from corpus.stages.values.tables.text_parser import TableTextParser
from corpus.util.arrays import Integers, Mask, assign_ids, encode, group_by, iter_values, join_texts
from corpus.util.timing import StageTimer
from corpus.values.amounts import is_year

MAX_STATEMENT_ROWS = 1000  # A longer table is a list of records, which has no subheaders.
MAX_ROWS_ABOVE_MONEY = 5  # If more rows come before the first currency symbol, it only marks a total.
_FOOTNOTE_MARKERS = re.compile(r"(?<=.)(?: ?(?:[(⁽]?[⁰¹²³⁴-⁹ᵃ-ᶻ]+[,)⁾]*(?<![a-z][²³])|\([\da-z]\),?|[*†‡]))+$")


class RowStyle(NamedTuple):
    """What a row and its parents say about the row's numbers."""

    hints: UnitHints
    parent_hints: tuple[UnitHints, ...]  # innermost first


class BodyRows:
    """Each array has one element for each row of the table. Header rows have no label and no values.

    Rows share their labels, paths and styles, so each of these is a list with an array of ids.
    """

    def __init__(
        self, grid: TableGrid, text_parser: TableTextParser, table_hints: UnitHints, timer: StageTimer
    ) -> None:
        self._grid, self._text_parser, self._table_hints = grid, text_parser, table_hints
        in_body = grid.row >= grid.header_rows
        is_label = in_body & (grid.column < grid.label_columns)
        is_value = in_body & ~is_label
        label_cells, label_offsets = grid.indices[is_label], np.append(0, grid.count_by_row(is_label).cumsum())
        self.label_ids, texts = encode(join_texts(grid.cells.text.take(label_cells), label_offsets, " "))
        self.labels = list(map(_remove_markers, timer.with_heartbeats(iter_values(texts))))
        self._are_totals = list(map(text_parser.words.is_total, self.labels))
        has_label = np.array(list(map(bool, self.labels)))[self.label_ids]
        # A row of years or dates without a label is a subheader.
        self.has_values: Mask = (grid.count_by_row(is_value & grid.forms.is_parsed[grid.form]) > 0) & (
            has_label | (grid.count_by_row(is_value & grid.is_amount) > 0)
        )
        self.has_values[self._find_year_rows(is_value)] = False
        self._has_value_cells = grid.count_by_row(is_value) > 0
        self._parents = self._find_parents(label_cells, label_offsets)
        self.path_ids, path_rows = group_by(self._parents - NO_PARENT)
        self._ancestors = [self._find_ancestors(row) for row in path_rows.tolist()]
        self.paths = [[self.labels[self.label_ids[row]] for row in reversed(rows)] for rows in self._ancestors]
        self._value_rows = self.has_values.nonzero()[0]
        self.style_ids, self.styles = self._find_styles(in_body, timer)

    @property
    def resets_percent(self) -> Mask:
        """Which rows decide whether the rows below them are percentages: the first of each group of rows."""
        is_percent = np.array([style.hints.category == "percent" for style in self.styles])[self.style_ids]
        resets: Mask = ~np.append(False, self.has_values[:-1]) & ~is_percent
        return resets

    @property
    def passes_percent_down(self) -> Mask:
        """Which rows print their % sign for the rows below too. A margin or a change prints it only for itself."""
        is_rate = np.array([style.hints.is_rate for style in self.styles])[self.style_ids]
        passes: Mask = ~is_rate | (self._parents != NO_PARENT)
        passes[: self._grid.header_rows + 2] = True
        return passes

    def find_subheaders(self) -> Iterator[tuple[list[int], int]]:
        """Yield each run of rows that have text but no values right of the labels, and the next row that has values."""
        rows = (self._has_value_cells & ~self.has_values).nonzero()[0]
        runs: dict[int, list[int]] = {}
        for row, following in zip(rows.tolist(), self._value_rows.searchsorted(rows).tolist(), strict=True):
            if following < len(self._value_rows):
                runs.setdefault(following, []).append(row)
        return ((run, int(self._value_rows[following])) for following, run in runs.items())

    def _find_year_rows(self, is_value: Mask) -> list[int]:
        """Return the rows whose values are consecutive years, or a day in each. They are subheaders."""
        grid = self._grid
        is_time = is_value & grid.forms.is_parsed[grid.form] & ~grid.is_amount
        if not is_time.any() or grid.height > MAX_STATEMENT_ROWS:
            return []
        rows = ((grid.count_by_row(is_time) > 1) & (grid.count_by_row(is_value & grid.is_amount) == 0)).nonzero()[0]
        found = []
        for row in rows.tolist():
            cells = filter(None, map(grid.forms.parsed.__getitem__, grid.form[is_time & (grid.row == row)].tolist()))
            texts = {str(parsed.value) for parsed in cells}
            if len({text[4:7] for text in texts}) == 1 and all(is_year(text[:4]) for text in texts):
                years = {int(text[:4]) for text in texts}
                if 1 < len(years) == max(years) - min(years) + 1:
                    found.append(row)
        return found

    def _find_parents(self, label_cells: Integers, label_offsets: Integers) -> Integers:
        grid, first = self._grid, self._grid.header_rows
        parents = np.full(grid.height, NO_PARENT)
        if not any(self.labels):
            return parents
        has_cells = np.diff(label_offsets) > 0
        indents = np.zeros(grid.height)
        indents[has_cells] = grid.find_indents(label_cells[label_offsets[:-1][has_cells]])
        label_ids = self.label_ids[first:].tolist()
        outline = map(
            OutlineRow,
            map(self.labels.__getitem__, label_ids),
            indents[first:].tolist(),
            self.has_values[first:].tolist(),
            map(self._are_totals.__getitem__, label_ids),
        )
        parents[first:] = find_parents(list(outline))
        parents[parents != NO_PARENT] += first
        return parents

    def _find_ancestors(self, row: int) -> list[int]:
        """Return the parent rows of a row, innermost first."""
        ancestors = []
        while (row := self._parents.item(row)) != NO_PARENT:
            ancestors.append(row)
        return ancestors

    def _find_styles(self, in_body: Mask, timer: StageTimer) -> tuple[Integers, list[RowStyle]]:
        grid, parse_hints = self._grid, self._text_parser.hints
        # Statements print the currency symbol in the first row of money, so the rows above it count something else.
        first_money_row = next(iter(grid.row[in_body & grid.forms.is_money[grid.form]]), 0)
        if np.count_nonzero(self._value_rows < first_money_row) > MAX_ROWS_ABOVE_MONEY:
            first_money_row = 0
        parent_hints = [
            tuple(parse_hints(self.labels[self.label_ids[row]]) for row in rows if not self.has_values[row])
            for rows in timer.with_heartbeats(self._ancestors)
        ]
        is_summed = self._find_summed_rows()[self._value_rows]
        groups, examples = self._group_value_rows(self._value_rows < first_money_row, is_summed)
        styles = []
        for label_id, path_id, is_above_money, is_term in timer.with_heartbeats(examples):
            hints = self._find_hints(label_id, is_above_money)
            if is_term and hints.category == "likely_count":  # "Physical stores" may be one kind of sales.
                hints = replace(hints, category=None)
            styles.append(RowStyle(hints, parent_hints[path_id]))
        ids, distinct = assign_ids(styles)
        return self._spread(ids, groups), distinct

    def _find_summed_rows(self) -> Mask:
        """Return which rows are in a run that ends with a total of something other than a count."""
        is_total = np.array(self._are_totals)[self.label_ids] & self.has_values
        ends = (is_total | ~self.has_values).nonzero()[0]
        hints = self._text_parser.hints
        is_sum = [bool(is_total[row]) and not hints(self.labels[self.label_ids[row]]).category for row in ends.tolist()]
        is_summed: Mask = np.array([*is_sum, False])[ends.searchsorted(np.arange(self._grid.height))]
        return is_summed

    def _find_hints(self, label_id: int, is_above_money: bool) -> UnitHints:
        hints, table_hints = self._text_parser.hints(self.labels[label_id]), self._table_hints
        if hints.currency and not (hints.scale or hints.factor > 1 or ")" in self.labels[label_id]):
            hints = replace(hints, currency=None, is_unscaled=False)  # "Notes in euros" may be stated in dollars.
        if hints.category is None:
            if len(hints.long_words) > 1 and hints.long_words <= table_hints.excepted_words:
                return replace(hints, category="per_unit")
            words = self._text_parser.words
            names_money = any(not hints.long_words.isdisjoint(cues) for cues in (words.flows, words.balances))
            if is_above_money and not (table_hints.currency or self._are_totals[label_id] or names_money):
                return replace(hints, category="other")
        return hints

    def _group_value_rows(self, *other_keys: Mask) -> tuple[Integers, Iterator[tuple[Any, ...]]]:
        """Group the rows with values by their label and path. Return the group of each, and the keys of each group."""
        keys = (self.label_ids[self._value_rows], self.path_ids[self._value_rows], *other_keys)
        groups = group_by(*keys)
        return groups.ids, zip(*(key[groups.firsts].tolist() for key in keys), strict=True)

    def _spread(self, ids: Integers, groups: Integers) -> Integers:
        """Give each row with values the id of its group."""
        by_row = np.zeros(self._grid.height, np.int32)
        by_row[self._value_rows] = ids[groups]
        return by_row


def _remove_markers(label: str) -> str:
    """Remove the footnote marks at the end of a label. Most labels end with a letter, and have none."""
    return label if "a" <= label[-1:] <= "z" else _FOOTNOTE_MARKERS.sub("", label)
