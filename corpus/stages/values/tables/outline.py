"""Finds the parent rows of each table row, by indentation where that is known, and otherwise by order."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from corpus.words import multilingual

NO_PARENT = -1
INDENT_TOLERANCE = 2.0  # points; indents that differ by no more than this are equal.
_NUMBER_SUFFIX = "|".join(map(re.escape, multilingual("values", "item_number_suffixes")))
# These are the styles of row numbering, from the outermost level to the innermost.
_NUMBERING_STYLES = (r"[A-H][).] ", r"[IVX]+ ?[).-] ", rf"\d\d?(?:[- ]?(?:{_NUMBER_SUFFIX}))?[).] ", r"[a-z][).] ")
_NUMBERING = re.compile("|".join(f"({style})" for style in _NUMBERING_STYLES))


class OutlineRow(NamedTuple):
    label: str
    indent: float
    has_values: bool
    is_total: bool


class _Parent(NamedTuple):
    row_index: int
    depth: float
    has_values: bool


def find_parents(rows: Sequence[OutlineRow]) -> list[int]:
    """Return the index of each row's innermost parent row, or NO_PARENT."""
    depths = _compute_depths(rows)
    if all(row.has_values or not row.label for row in rows) and len(set(depths)) == 1:
        return [NO_PARENT] * len(rows)
    stack: list[_Parent] = []
    with_indented_children: set[int] = set()
    parents = []
    for row_index, (row, depth) in enumerate(zip(rows, depths, strict=True)):
        heading_above = (
            stack[-1] if stack and stack[-1].row_index == row_index - 1 and not stack[-1].has_values else None
        )
        is_blank = False  # The row may be one of several that were left empty, and not a heading.
        while row.label and stack and _ends_group(row, depth, stack[-1], stack[-1].row_index in with_indented_children):
            if stack[-1] is heading_above and _introduces(rows[heading_above.row_index], row):
                break
            is_blank |= stack.pop() is heading_above
        if stack and depth > stack[-1].depth + INDENT_TOLERANCE and not row.is_total:
            with_indented_children.add(stack[-1].row_index)
        parents.append(stack[-1].row_index if stack else NO_PARENT)
        if row.is_total and row.has_values:
            if stack and stack[-1].depth > -math.inf:
                stack.pop()
        elif row.label and (not row.has_values or _has_indented_children(rows, depths, row_index)):
            stack.append(_Parent(row_index, depth, row.has_values))
            if is_blank and not row.label.endswith(":"):
                with_indented_children.add(row_index)
    return parents


def _ends_group(row: OutlineRow, depth: float, parent: _Parent, has_indented_children: bool) -> bool:
    """Return whether this row ends the group of rows under `parent`."""
    if abs(depth - parent.depth) > INDENT_TOLERANCE:
        return depth < parent.depth
    return not row.has_values or parent.has_values or (has_indented_children and not row.is_total)


def _introduces(heading: OutlineRow, row: OutlineRow) -> bool:
    """Return whether a heading is the parent of the next row, although that row is not indented."""
    return heading.label.endswith(":") or (heading.label.isupper() and not row.label.isupper())


def _compute_depths(rows: Sequence[OutlineRow]) -> list[float]:
    """Return the depth of each row.

    Numbering such as A) 1) a) counts as indentation. A centred heading is outermost.
    """
    ranks = [(found.lastindex or 1) - 1 if (found := _NUMBERING.match(row.label)) else None for row in rows]
    indents = [row.indent for row in rows]
    if len(set(ranks) - {None}) > 1 and max(indents) - min(indents) <= INDENT_TOLERANCE:
        # A row without a number may be a computed result, so it gets no parent.
        return [10.0 * (rank or 0) for rank in ranks]
    return [
        -math.inf if not row.has_values and indent > following + 10 * INDENT_TOLERANCE else indent
        for row, indent, following in zip(rows, indents, [*indents[1:], math.inf], strict=True)
    ]


def _has_indented_children(rows: Sequence[OutlineRow], depths: Sequence[float], row_index: int) -> bool:
    """Return whether a row with values is the parent of the rows that are indented below it.

    This needs two indented rows, because a single one may be a computed result.
    """
    below = range(row_index + 1, min(row_index + 3, len(rows)))
    return (
        len(below) == 2
        and all(depths[k] > depths[row_index] + INDENT_TOLERANCE and not rows[k].is_total for k in below)
        and depths[row_index + 2] >= depths[row_index + 1] - INDENT_TOLERANCE
    )
