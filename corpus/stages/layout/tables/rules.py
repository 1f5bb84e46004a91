"""Relates the drawn rules of a page to the lines and columns of a table."""

from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.drawing import TOUCH_TOLERANCE
from corpus.stages.layout.letters import CENTRE_HEIGHT
from corpus.stages.layout.tables.area import Bounds
from corpus.stages.layout.tables.columns import Columns
from corpus.stages.layout.tables.fragments import find_line_starts
from corpus.util.jit import inline, kernel

MAX_OUTER_RULE_DISTANCE = 1.5  # em from the middle of the first or last line to a rule that bounds the table
MAX_UNDERLINE_DEPTH = 0.25  # em below the baseline
MIN_DIVIDER_SHARE = 0.4  # of the table's height
MIN_DIVIDER_LENGTH = 2.5  # em
MAX_BORDER_SHIFT = 5.0  # points between a border and a vertical rule that draws it
# A border between two columns has no rule at all, or on a given line its rule is drawn or interrupted.
UNRULED, DRAWN, INTERRUPTED = range(3)


class TableRules(NamedTuple):
    """The rules below the last line count as those above one more line."""

    horizontals: StructArray  # [n, 3]: the line below the rule, and the rule's left and right end
    is_ruled: StructArray  # [lines + 1, columns]: whether a rule lies above this line in this column
    borders: StructArray  # [lines, columns + 1]: the state of the left border of each column


@kernel
def select_verticals(verticals: StructArray, box: Bounds, size: float, is_grid: bool) -> StructArray:
    """Return the vertical rules inside a table, sorted by x. The sides of single shaded rows count only in a grid."""
    left, top, right, bottom = box
    min_length = 0.0 if is_grid else max(MIN_DIVIDER_SHARE * (bottom - top), MIN_DIVIDER_LENGTH * size)
    selected, count = np.empty((len(verticals), 3)), 0
    for k in range(len(verticals)):
        x, start, end = verticals[k, 0], verticals[k, 1], verticals[k, 2]
        is_inside = left + TOUCH_TOLERANCE < x < right - TOUCH_TOLERANCE
        if is_inside and start < bottom - TOUCH_TOLERANCE and top + TOUCH_TOLERANCE < end and end - start > min_length:
            selected[count, 0], selected[count, 1], selected[count, 2] = x, start, end
            count += 1
    return selected[:count]


@kernel
def find_rules(columns: Columns, words: StructArray, horizontals: StructArray, verticals: StructArray) -> TableRules:
    fragments, edges, extents = columns
    starts = find_line_starts(fragments)
    count = len(starts) - 1
    middles = np.empty(count)
    for line in range(count):
        word = words[fragments[starts[line]].first_word]
        middles[line] = word.baseline - CENTRE_HEIGHT * word.size
    reach = MAX_OUTER_RULE_DISTANCE * words[0].size
    rules, rule_count = np.empty((len(horizontals), 3)), 0
    is_ruled = np.zeros((count + 1, len(extents)), np.bool_)
    for k in range(len(horizontals)):
        y, left, right = horizontals[k, 0], horizontals[k, 1], horizontals[k, 2]
        if not (middles[0] - reach < y < middles[-1] + reach and left < edges[-1] and edges[0] < right):
            continue
        line = 0
        while line < count and middles[line] < y:
            line += 1
        if line and _is_underline(fragments[starts[max(line - 2, 0)] : starts[line]], words, y, left, right):
            continue
        rules[rule_count, 0], rules[rule_count, 1], rules[rule_count, 2] = line, left, right
        rule_count += 1
        for column in range(len(extents)):
            is_ruled[line, column] |= left < (extents[column, 0] + extents[column, 1]) / 2 < right
    return TableRules(rules[:rule_count], is_ruled, _find_border_states(columns, middles, verticals))


@inline
def _is_underline(fragments: StructArray, words: StructArray, y: float, left: float, right: float) -> bool:
    for fragment in fragments:
        word = words[fragment.first_word]
        if (
            y - word.baseline < MAX_UNDERLINE_DEPTH * word.size
            and fragment.left - 2 < left
            and right < fragment.right + 2
        ):
            return True
    return False


@kernel
def _find_border_states(columns: Columns, middles: StructArray, verticals: StructArray) -> StructArray:
    """A rule counts as interrupted only if it is drawn between most of the neighbours that its border separates."""
    fragments, edges, _ = columns
    states = np.zeros((len(middles), len(edges)), np.uint8)
    votes = np.zeros(len(edges), np.int32)
    for k in range(len(verticals)):
        for border in range(1, len(edges) - 1):
            if abs(verticals[k, 0] - edges[border]) < MAX_BORDER_SHIFT:
                votes[border] = 1
                for line, y in enumerate(middles):
                    if verticals[k, 1] < y < verticals[k, 2]:
                        states[line, border] = DRAWN
    for k in range(1, len(fragments)):
        line, border = fragments[k].line, fragments[k].column
        if fragments[k - 1].line == line and fragments[k - 1].end_column == border:
            votes[border] += 1 if states[line, border] == DRAWN else -2
    for border in range(1, len(edges) - 1):
        for line in range(len(middles)):
            if votes[border] > 0 and states[line, border] != DRAWN:
                states[line, border] = INTERRUPTED
    return states
