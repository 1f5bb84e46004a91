"""Sums up each line of a table, so that the rules for rows and headers need not look at each fragment."""

from functools import partial
from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import BOLD, StructArray
from corpus.stages.layout.tables.columns import Columns
from corpus.stages.layout.tables.fragments import find_line_starts
from corpus.stages.layout.tables.rules import DRAWN, INTERRUPTED, TableRules
from corpus.util.jit import inline, kernel

LABEL = 1  # the bit of the first column
VALUES = ~LABEL  # the bits of all other columns
LAST_BIT = 62  # All further columns share this bit.
MIN_LONG_RULE_SHARE = 0.8  # of the table's width
SPACE_WIDTH = 0.3  # em


class Line(NamedTuple):
    """A set of columns is an integer with one bit for each column. A value is a fragment after the first column."""

    first: int  # the range of its fragments
    end: int
    first_word: int
    start: int  # offsets into the text
    label_end: int  # where its first fragment ends
    stop: int
    columns: int  # the columns that have text
    numbers: int  # the columns that have a number
    continuations: int  # the columns whose text starts in lower case or with a bracket
    wraps: int  # the columns whose first word would not have fitted on the column's previous line
    ruled: int  # the columns that have a rule above this line
    values: int
    years: int  # values that hold a year
    left: float
    size: float
    pitch: float  # em from the baseline above
    is_data: bool  # Half of its values are numbers other than years, or a third are numbers such as 1.5.
    is_bold: bool  # This describes its first fragment.
    has_span: bool  # A cell covers several columns.
    is_divided: bool  # A vertical rule crosses it.
    has_long_rule: bool  # above it
    has_long_rule_below: bool

    @property
    def is_label(self) -> bool:
        """Whether it has only a text that starts in the first column."""
        return not self.values


_LINE = np.dtype(list(Line.__annotations__.items()), align=True)
_make_line = partial(tuple.__new__, Line)  # This is three times faster than Line().


def describe_lines(columns: Columns, words: StructArray, rules: TableRules) -> list[Line]:
    return list(map(_make_line, _describe_lines(columns, words, rules).tolist()))


@inline
def _bit(column: int) -> int:
    return 1 << min(column, LAST_BIT)


@kernel
def _describe_lines(columns: Columns, words: StructArray, rules: TableRules) -> StructArray:
    fragments, edges, extents = columns
    starts = find_line_starts(fragments)
    lines: StructArray = np.zeros(len(starts) - 1, _LINE)
    rule_lengths = np.zeros(len(starts))
    for k in range(len(rules.horizontals)):
        left, right = max(rules.horizontals[k, 1], edges[0]), min(rules.horizontals[k, 2], edges[-1])
        rule_lengths[int(rules.horizontals[k, 0])] += right - left
    rooms = np.full(len(extents), np.inf)  # the width that the previous line left free in each column
    baseline = words[0].baseline
    for k, line in enumerate(lines):
        first, word = fragments[starts[k]], words[fragments[starts[k]].first_word]
        line.first, line.end, line.first_word = starts[k], starts[k + 1], first.first_word
        line.start, line.label_end, line.stop = first.start, first.end, fragments[line.end - 1].end
        line.left, line.size, line.is_bold = first.left, word.size, word.style & BOLD != 0
        line.pitch, baseline = (word.baseline - baseline) / word.size, word.baseline
        amounts = decimals = marks = 0
        for fragment in fragments[line.first : line.end]:
            column, word = fragment.column, words[fragment.first_word]
            for covered in range(column, fragment.end_column):
                line.columns |= _bit(covered)
            line.numbers |= _bit(fragment.end_column - 1) if fragment.is_number else 0
            line.continuations |= _bit(column) if fragment.is_continuation else 0
            line.wraps |= _bit(column) if word.right - word.left + SPACE_WIDTH * word.size > rooms[column] else 0
            rooms[column] = extents[column, 1] - fragment.right
            line.has_span |= fragment.end_column - column > 1
            if column:
                line.values += 1
                line.years += fragment.has_year
                amounts += fragment.is_number and not fragment.has_year
                decimals += fragment.has_separator and not fragment.has_year
                marks += fragment.is_number and fragment.is_continuation and fragment.end - fragment.start == len("(1)")
        amounts = 0 if marks == amounts < line.values else amounts  # Beside words, (1) marks a footnote.
        line.is_data = (amounts > 0 and 2 * amounts >= line.values) or (decimals > 1 and 3 * decimals >= line.values)
        for column in range(len(extents)):
            line.ruled |= _bit(column) if rules.is_ruled[k, column] else 0
            line.is_divided |= rules.borders[k, column] == DRAWN
            line.has_span |= rules.borders[k, column] == INTERRUPTED
        min_length = MIN_LONG_RULE_SHARE * (edges[-1] - edges[0])
        line.has_long_rule = rule_lengths[k] > min_length and rules.is_ruled[k, 0]
        line.has_long_rule_below = rule_lengths[k + 1] > min_length and rules.is_ruled[k + 1, 0]
    return lines
