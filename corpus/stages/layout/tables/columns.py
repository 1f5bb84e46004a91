"""Finds the columns of a table, from its vertical rules and from the extents of its text."""

from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import MONOSPACE, StructArray, StructRow
from corpus.stages.layout.drawing import TOUCH_TOLERANCE
from corpus.stages.layout.tables.extents import compare_extents, count_before, find_extents, is_ruled_gap
from corpus.stages.layout.tables.fragments import FRAGMENT, find_fragments, set_words
from corpus.stages.layout.tables.numbers import has_year, is_number
from corpus.util.jit import inline, kernel

MIN_CELL_GAP = 0.4  # em; words in two columns that are closer than this may be one cell that spans both
MIN_CLEAR_GAP = 1.5  # em; in a grid, a gap this wide from the header down separates columns without a rule
MIN_EMPTY_COLUMN_WIDTH = 2.0  # em; double rules and padding leave narrower ones
MAX_MARKER_INDENT = 3.0  # em from the markers of a list to its text
ALIGNMENT_TOLERANCE = 0.7  # points


class Columns(NamedTuple):
    fragments: StructArray  # Each has its columns, and no two of a line share a column.
    edges: StructArray  # the x positions of the table's left side, the borders between its columns, and its right side
    extents: StructArray  # [columns, 2]: the left and right edge of the text in each column


@kernel
def find_columns(
    words: StructArray, codes: StructArray, verticals: StructArray, left: float, right: float, is_grid: bool
) -> Columns:
    """Find the columns of these words. `verticals` are the rules inside the table, sorted by x."""
    fragments, size = find_fragments(words, codes), words[0].size
    positions, count = np.empty(len(verticals)), 0
    for k in range(len(verticals)):
        if k == 0 or verticals[k, 0] - verticals[k - 1, 0] > TOUCH_TOLERANCE + 1:
            positions[count] = verticals[k, 0]
            count += 1
    rule_positions = positions[:count]
    extents = find_extents(fragments, rule_positions)
    edges, count = np.empty(len(rule_positions) + len(extents) + 2), 1
    edges[0] = left
    for x in rule_positions:
        count = _insert(edges, count, x)
    for k in range(len(extents) - 1):
        start, end = extents[k, 1], extents[k + 1, 0]
        if not is_ruled_gap(rule_positions, start, end) and (not is_grid or _is_border(extents, k, fragments, size)):
            count = _insert(edges, count, (start + end) / 2)
    edges[count] = right
    edges, column_extents = _measure_columns(edges[: count + 1], extents, size)
    return Columns(_assign_columns(fragments, words, codes, edges[1:-1], column_extents), edges, column_extents)


@inline
def _insert(edges: StructArray, count: int, x: float) -> int:
    k = count
    while k > 1 and edges[k - 1] > x:
        edges[k] = edges[k - 1]
        k -= 1
    edges[k] = x
    return count + 1


@inline
def _is_border(extents: StructArray, k: int, fragments: StructArray, size: float) -> bool:
    """Return whether the gap after extent `k` separates two columns of a grid, although it has no rule."""
    pair = compare_extents(extents, k, fragments)
    is_after_markers = extents[k + 1, 0] - extents[k, 0] < MAX_MARKER_INDENT * size and 2 * pair.numeric < pair.shared
    if pair.shared < 2 or is_after_markers:
        return False
    is_clear = extents[k + 1, 0] - extents[k, 1] > MIN_CLEAR_GAP * size and not pair.crossing
    if (is_clear and pair.first_shared <= 1) or (pair.numeric >= 3 and 2 * pair.numeric >= pair.right):
        return True
    return pair.shared >= 0.5 * max(pair.left, pair.right) and (
        2 * pair.numeric >= pair.shared or pair.shared >= 0.6 * (fragments[-1].line + 1)
    )


@kernel
def _measure_columns(edges: StructArray, extents: StructArray, size: float) -> tuple[StructArray, StructArray]:
    """Return the edges without those of narrow empty columns, and the extent of the text in each column."""
    kept, column_extents, count = edges.copy(), np.empty((len(edges) - 1, 2)), 0
    for column in range(len(edges) - 1):
        is_last = column == len(edges) - 2
        left, right = np.inf, -np.inf
        for k in range(len(extents)):
            middle = (extents[k, 0] + extents[k, 1]) / 2
            if (column == 0 or edges[column] < middle) and (is_last or middle <= edges[column + 1]):
                left, right = min(left, extents[k, 0]), max(right, extents[k, 1])
        if left > right:
            if edges[column + 1] - edges[column] <= MIN_EMPTY_COLUMN_WIDTH * size and (count or not is_last):
                continue
            left, right = edges[column] + 1, edges[column + 1] - 1
        kept[count], column_extents[count, 0], column_extents[count, 1] = edges[column], left, right
        count += 1
    kept[0], kept[count] = edges[0], edges[-1]
    return kept[: count + 1], column_extents[:count]


@kernel
def _assign_columns(
    fragments: StructArray, words: StructArray, codes: StructArray, borders: StructArray, extents: StructArray
) -> StructArray:
    """Return the fragments with their columns, split and merged so that each cell has one on each line."""
    placed, count = np.zeros(len(words), FRAGMENT), 0
    for k, original in enumerate(fragments):
        first = original.first_word
        crosses = _may_hold_several_cells(fragments, k, borders, extents)
        for end in range(first + 1 if crosses else original.end_word, original.end_word + 1):
            if end < original.end_word and not _starts_column(
                words[first : original.end_word], end - first, codes, borders, extents
            ):
                continue
            fragment = placed[count]
            placed[count] = original
            if crosses:
                set_words(fragment, words, codes, first, end)
            _set_columns(fragment, borders, extents)
            first, before = end, placed[max(count - 1, 0)]
            if count and before.line == fragment.line and not _separate(before, fragment):
                set_words(before, words, codes, before.first_word, end)
                before.end_column = max(before.end_column, fragment.end_column)
            else:
                count += 1
    return placed[:count]


@inline
def _may_hold_several_cells(fragments: StructArray, k: int, borders: StructArray, extents: StructArray) -> bool:
    """Words that are alone in their line are a header over several columns, unless each column has one of them."""
    fragment = fragments[k]
    crossed = count_before(borders, fragment.right - 1) - count_before(borders, fragment.left + 1)
    has_left = k > 0 and fragments[k - 1].line == fragment.line
    has_right = k + 1 < len(fragments) and fragments[k + 1].line == fragment.line
    is_header = not (has_left or has_right or fragment.is_number) and fragment.left > extents[0, 1]
    return crossed > 0 and (not is_header or fragment.end_word - fragment.first_word == crossed + 1)


@inline
def _set_columns(fragment: StructRow, borders: StructArray, extents: StructArray) -> None:
    """Give a fragment the columns whose text it overlaps."""
    first, last = count_before(borders, fragment.left + 1), count_before(borders, fragment.right - 1)
    while first < last and extents[first, 1] <= fragment.left:
        first += 1
    while first < last and extents[last, 0] >= fragment.right:
        last -= 1
    fragment.column, fragment.end_column = first, max(first, last) + 1


@inline
def _separate(before: StructRow, fragment: StructRow) -> bool:
    """If two neighbours share a column, take it from one that has others. Return whether they now share none."""
    if before.end_column > fragment.column:
        if before.column < fragment.column and (fragment.is_number or fragment.end_column == before.end_column):
            before.end_column = fragment.column
        elif fragment.end_column > before.end_column:
            fragment.column = before.end_column
    return bool(before.end_column <= fragment.column)


@kernel
def _starts_column(words: StructArray, k: int, codes: StructArray, borders: StructArray, extents: StructArray) -> bool:
    """Return whether word `k` of a fragment starts another cell, because it fits a later column."""
    before, word = words[k - 1], words[k]
    column, first_column = count_before(borders, word.right - 1), count_before(borders, words[0].left + 1)
    if column <= first_column or before.phrase != word.phrase:
        return False
    is_aligned_right, rest = False, codes[word.start : words[-1].end]
    for last in words[k:]:
        is_aligned_right |= abs(last.right - extents[column, 1]) < ALIGNMENT_TOLERANCE
    if is_aligned_right and is_number(rest) and (first_column == 0 or not has_year(rest)):
        return True  # A long text reaches the figure after it.
    if column <= count_before(borders, (before.left + before.right) / 2):
        return False
    if is_number(codes[word.start : word.end]) and is_number(codes[words[0].start : before.end]):
        return True
    if word.style & MONOSPACE:  # Its spaces are wide, and its words align by chance.
        return False
    overhang = before.right - extents[column - 1, 1]
    is_aligned_left = abs(word.left - extents[column, 0]) < ALIGNMENT_TOLERANCE and overhang < ALIGNMENT_TOLERANCE
    is_apart = word.left - before.right > MIN_CELL_GAP * word.size and words[-1].right > extents[column, 0]
    return bool(is_aligned_left or is_apart or (is_aligned_right and abs(overhang) < ALIGNMENT_TOLERANCE))
