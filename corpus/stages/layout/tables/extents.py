"""Finds the extents of a table: the horizontal ranges that its columns of text cover."""

from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.tables.fragments import find_line_starts
from corpus.util.jit import inline, kernel

RULE_MARGIN = 2.0  # points by which text may reach over a vertical rule
MAX_STRAY_LINES = 2  # An extent with so few lines is no column, unless it shares a line with its neighbours.


class ExtentPair(NamedTuple):
    """Counts the lines that have text in two neighbouring extents."""

    left: int
    right: int
    shared: int
    crossing: int  # One fragment reaches into both.
    numeric: int  # shared lines that have a number on the right
    first_shared: int  # the first shared line
    are_stacked: bool  # All lines of one extent are above all lines of the other.


@inline
def count_before(positions: StructArray, x: float) -> int:
    """Return how many of the sorted positions are at or before `x`."""
    count = 0
    while count < len(positions) and positions[count] <= x:
        count += 1
    return count


@inline
def is_ruled_gap(rule_positions: StructArray, left: float, right: float) -> bool:
    return count_before(rule_positions, left - RULE_MARGIN) != count_before(rule_positions, right + RULE_MARGIN)


@kernel
def find_extents(fragments: StructArray, rule_positions: StructArray) -> StructArray:
    """Return the left and right edge of each extent, from left to right.

    The lines with the most fragments are taken first and define the columns. A fragment that overlaps two extents is a
    spanning cell, and changes neither.
    """
    starts = find_line_starts(fragments)
    extents, count, longest = np.empty((len(fragments), 2)), 0, 0
    for line in range(len(starts) - 1):
        longest = max(longest, starts[line + 1] - starts[line])
    for length in range(longest, 0, -1):
        for line in range(len(starts) - 2, -1, -1):
            if starts[line + 1] - starts[line] == length:
                for fragment in fragments[starts[line] : starts[line + 1]]:
                    left, right = fragment.left + 2 * RULE_MARGIN, fragment.right - 2 * RULE_MARGIN
                    if right < left or not is_ruled_gap(rule_positions, left, right):
                        count = _add_range(extents, count, fragment.left, fragment.right)
    return _merge_extents(extents[:count], fragments, rule_positions)


@inline
def _add_range(extents: StructArray, count: int, left: float, right: float) -> int:
    """Add a range to the first `count` extents, and return their new number."""
    k = 0
    while k < count and extents[k, 1] <= left:
        k += 1
    if k == count or right <= extents[k, 0]:
        for i in range(count, k, -1):
            extents[i, 0], extents[i, 1] = extents[i - 1, 0], extents[i - 1, 1]
        extents[k, 0], extents[k, 1] = left, right
        return count + 1
    if k + 1 == count or right <= extents[k + 1, 0]:
        extents[k, 0], extents[k, 1] = min(extents[k, 0], left), max(extents[k, 1], right)
    return count


@kernel
def _merge_extents(extents: StructArray, fragments: StructArray, rule_positions: StructArray) -> StructArray:
    """Merge the neighbouring extents that are one column, the nearest first."""
    count, gaps = len(extents), np.full(len(extents), -1.0)  # A negative gap is not yet measured.
    while True:
        best = -1
        for k in range(count - 1):
            if gaps[k] < 0:
                is_open = not is_ruled_gap(rule_positions, extents[k, 1], extents[k + 1, 0])
                is_one = is_open and _are_one_column(compare_extents(extents, k, fragments))
                gaps[k] = extents[k + 1, 0] - extents[k, 1] if is_one else np.inf
            if gaps[k] < (np.inf if best < 0 else gaps[best]):
                best = k
        if best < 0:
            return extents[:count]
        count -= 1
        extents[best, 1] = extents[best + 1, 1]
        for k in range(best + 1, count):
            extents[k, 0], extents[k, 1], gaps[k] = extents[k + 1, 0], extents[k + 1, 1], gaps[k + 1]
        gaps[best] = gaps[max(best - 1, 0)] = -1.0


@inline
def _are_one_column(pair: ExtentPair) -> bool:
    """Extents that share no line are one column with two alignments. Loose justification also splits a column."""
    if not pair.shared:
        return pair.crossing > 0 or pair.are_stacked or min(pair.left, pair.right) <= MAX_STRAY_LINES
    return pair.crossing > 1.5 * pair.shared + 1 and pair.numeric < max(pair.shared, 2)


@kernel
def compare_extents(extents: StructArray, k: int, fragments: StructArray) -> ExtentPair:
    """Compare extent `k` with the next one."""
    left = right = shared = crossing = numeric = 0
    first_left = first_right = first_shared = last_left = last_right = -1
    for fragment in fragments:
        line = fragment.line
        if fragment.left < extents[k, 1] and fragment.right > extents[k + 1, 0]:
            crossing += 1
        elif extents[k, 0] <= fragment.left and fragment.right <= extents[k, 1] and line != last_left:
            left, last_left, first_left = left + 1, line, first_left if left else line
        elif extents[k + 1, 0] <= fragment.left and fragment.right <= extents[k + 1, 1] and line != last_right:
            right, last_right, first_right = right + 1, line, first_right if right else line
            if line == last_left:
                shared, first_shared = shared + 1, first_shared if shared else line
                numeric += fragment.is_number
    are_stacked = last_left < first_right or last_right < first_left
    return ExtentPair(left, right, shared, crossing, numeric, first_shared, are_stacked)
