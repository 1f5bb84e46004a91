"""Which rows of a table stand under which: by indentation where it is known, and else by order."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

SAME_INDENT = 2.0  # points
_MARKERS = [
    re.compile(pattern) for pattern in (r"[A-H][).] ", r"[IVX]+ ?[).-] ", r"\d\d?(?:[- ]?bis)?[).] ", r"[a-z][).] ")
]


class Row(NamedTuple):
    label: str
    indent: float | None
    has_values: bool
    is_total: bool


class _Parent(NamedTuple):
    number: int
    depth: float
    has_values: bool


def parents_of(rows: Sequence[Row]) -> list[list[int]]:
    """For each row, the rows above it in the outline, outermost first."""
    depths = _depths(rows)
    stack: list[_Parent] = []
    indents_children: set[int] = set()
    found = []
    for number, (row, depth) in enumerate(zip(rows, depths, strict=True)):
        above = stack[-1] if stack and stack[-1].number == number - 1 and not stack[-1].has_values else None
        is_blank = False  # one of several rows that are merely left empty
        while row.label and stack and _closes(row, depth, stack[-1], stack[-1].number in indents_children):
            if stack[-1] is above and _leads(rows[above.number], row):
                break
            is_blank |= stack.pop() is above
        if stack and depth > stack[-1].depth + SAME_INDENT and not row.is_total:
            indents_children.add(stack[-1].number)
        found.append([parent.number for parent in stack])
        if row.is_total and row.has_values:
            if stack and stack[-1].depth > -math.inf:
                stack.pop()
        elif row.label and (not row.has_values or _heads_others(rows, depths, number)):
            stack.append(_Parent(number, depth, row.has_values))
            if is_blank and not row.label.endswith(":"):
                indents_children.add(number)
    return found


def _closes(row: Row, depth: float, parent: _Parent, indents: bool) -> bool:
    if abs(depth - parent.depth) > SAME_INDENT:
        return depth < parent.depth
    return not row.has_values or parent.has_values or (indents and not row.is_total)


def _leads(heading: Row, row: Row) -> bool:
    """Whether a heading is over the very next row, though that is not indented under it."""
    return heading.label.endswith(":") or (heading.label.isupper() and not row.label.isupper())


def _depths(rows: Sequence[Row]) -> list[float]:
    """Numbering such as A) 1) a) counts as indentation. A heading that is centred is outermost."""
    ranks = [next((k for k, marker in enumerate(_MARKERS) if marker.match(row.label)), None) for row in rows]
    indents = [row.indent or 0.0 for row in rows]
    if len(set(ranks) - {None}) > 1 and max(indents) - min(indents) <= SAME_INDENT:
        return [10.0 * (rank or 0) for rank in ranks]  # a row without a number may be a result, so it goes under none
    return [
        -math.inf if not row.has_values and indent > following + 10 * SAME_INDENT else indent
        for row, indent, following in zip(rows, indents, [*indents[1:], math.inf], strict=True)
    ]


def _heads_others(rows: Sequence[Row], depths: Sequence[float], number: int) -> bool:
    """A row with figures of its own heads the rows indented under it. One such row alone may be a result."""
    below = range(number + 1, min(number + 3, len(rows)))
    return (
        len(below) == 2
        and all(depths[k] > depths[number] + SAME_INDENT and not rows[k].is_total for k in below)
        and depths[number + 2] >= depths[number + 1] - SAME_INDENT
    )
