"""Puts the boxes of a slide in reading order. A file stores them in the order in which they were made."""

from collections.abc import Sequence
from typing import NamedTuple

from corpus.stages.read.xml import Element

OVERLAP = 0.15  # share of a box's size at each edge; text does not fill a box, so neighbours often overlap a little
MAX_LABEL_SHARE = 0.5  # A label is at most this long, compared with the text beside it.
MAX_BOXES = 500  # A slide with more boxes of text is a drawing, which is read from top to bottom.
MAX_DEPTH = 20  # levels of rows inside columns inside rows


class Box(NamedTuple):
    shape: Element
    text: str
    left: float
    top: float
    width: float
    height: float


def order_boxes(boxes: Sequence[Box], depth: int = 0) -> list[Box]:
    """Read rows from top to bottom. Rows that form columns together are read column by column."""
    if len(boxes) < 2 or len(boxes) > MAX_BOXES or depth > MAX_DEPTH:
        return _sort_by_position(boxes)
    rows, columns = _split(boxes, is_vertical=True), _split(boxes, is_vertical=False)
    if len(columns) > 1 and not (len(rows) > 1 and all(map(_has_label, rows))):
        groups = columns
    elif len(rows) > 1:
        groups = rows[:1]
        for row in rows[1:]:
            if _continues_columns(groups[-1], row):
                groups[-1] = groups[-1] + row
            else:
                groups.append(row)
        if len(groups) == 1:
            groups = rows
    else:
        return _sort_by_position(boxes)
    return [box for group in groups for box in order_boxes(group, depth + 1)]


def _sort_by_position(boxes: Sequence[Box]) -> list[Box]:
    return sorted(boxes, key=lambda box: (box.top, box.left))


def _split(boxes: Sequence[Box], is_vertical: bool) -> list[list[Box]]:
    """Split boxes at each gap that no box crosses: into rows if `is_vertical`, and otherwise into columns."""
    extents = [(box.top, box.height) if is_vertical else (box.left, box.width) for box in boxes]
    spans = [(start + OVERLAP * size, start + (1 - OVERLAP) * size) for start, size in extents]
    groups: list[list[Box]] = []
    reach = float("-inf")
    for (start, end), box in sorted(zip(spans, boxes, strict=True), key=lambda pair: pair[0][0]):
        if start > reach:
            groups.append([])
        groups[-1].append(box)
        reach = max(reach, end)
    return groups


def _continues_columns(above: list[Box], row: list[Box]) -> bool:
    return 1 < len(_split(above, is_vertical=False)) == len(_split(above + row, is_vertical=False))


def _has_label(row: list[Box]) -> bool:
    """Return whether a row starts with a label for the rest, such as "Price:" or the number of a step."""
    first, *others = (box.text.strip() for box in sorted(row, key=lambda box: box.left))
    if not others:
        return False
    is_short = len(first) <= MAX_LABEL_SHARE * len(others[0])
    has_figures = not _is_figure(first) and all(map(_is_figure, others))
    return is_short or has_figures or (first.endswith(":") and not others[0].endswith(":"))


def _is_figure(text: str) -> bool:
    return sum(map(str.isdigit, text)) > sum(map(str.isalpha, text))
