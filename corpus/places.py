"""Finds the position on the page of a span of a block's text."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate

from corpus.model.document import Block, Box, Cell
from corpus.model.geometry import EDGE_UNITS, FIRST_IDEOGRAPH, LAST_IDEOGRAPH

_IDEOGRAPHS = f"{chr(FIRST_IDEOGRAPH)}-{chr(LAST_IDEOGRAPH)}"
_WORD = re.compile(f"[{_IDEOGRAPHS}]|[^ {_IDEOGRAPHS}]+")
_NARROW_CHARACTERS, _WIDE_CHARACTERS = frozenset(" .,:;'’!|()[]-fijlrtI"), frozenset("mwMW%@—")
# These are typical character widths in a proportional font, in em. Only their ratios matter.
_NARROW_WIDTH, _WIDE_WIDTH, _UPPERCASE_WIDTH, _DEFAULT_WIDTH = 0.29, 0.82, 0.68, 0.51
MAX_SKEW = 30  # degrees; nearer to the diagonal, a box does not show how long its line is


def boxes_of(text: str, boxes: Iterable[Box], start: int, end: int) -> list[Box]:
    """Return one box for each printed line that `text[start:end]` touches. The text is that of a block or a cell.

    The edges of words are exact. Within a word, and in rows of release 0.1, the position is estimated.
    """
    span_boxes = []
    for box in boxes:
        span_start, span_end = max(start, box.start), min(end, box.end)
        if span_start < span_end:
            shares = _locate_in_line(box, text[box.start : box.end], span_start - box.start, span_end - box.start)
            span_boxes.append(_cut(box, *shares)._replace(start=span_start, end=span_end, edges=None))
    return span_boxes


def boxes_in_block(block: Block, start: int, end: int) -> list[Box]:
    """Return the boxes of `block.text[start:end]`. In a table, they are those of the text in its cells."""
    if not block.cells:
        return boxes_of(block.text, block.boxes, start, end)
    return [
        box._replace(start=box.start + offset, end=box.end + offset)
        for cell, offset in iter_cell_offsets(block)
        if offset < end
        for box in boxes_of(cell.text, cell.boxes, start - offset, end - offset)
    ]


def iter_cell_offsets(block: Block) -> Iterator[tuple[Cell, int]]:
    """Yield each cell of a table with the offset of its text in the table's text."""
    starts: list[tuple[int | None, int]] = [(box.page, box.start) for box in block.boxes]
    for page, offset in starts or [(block.page, 0)]:
        for cell in block.cells:
            if cell.page == page:
                yield cell, offset
                offset += len(cell.text) + 1  # A tab or a line break follows each cell.


def _locate_in_line(box: Box, line: str, start: int, end: int) -> tuple[float, float]:
    """Return where `line[start:end]` starts and ends, as shares of the line's length."""
    if box.edges is None:
        is_horizontal = box.angle is not None or box.right - box.left > box.bottom - box.top
        return _estimate_shares(line, start, end) if is_horizontal else (0.0, 1.0)
    words = list(_WORD.finditer(line))
    edges = [edge / EDGE_UNITS for edge in accumulate(map(int, box.edges.split()))]
    if len(edges) != 2 * len(words):
        return 0.0, 1.0
    shares = list(_iter_shares(words, edges, start, end))
    return min(shares, default=0.0), max(shares, default=1.0)


def _iter_shares(words: list[re.Match[str]], edges: list[float], start: int, end: int) -> Iterator[float]:
    """Yield both edges of each part of a word in the span. If the span is only a space, yield the edges of that gap."""
    for index, word in enumerate(words):
        left, right = edges[2 * index : 2 * index + 2]
        if word.start() < end and start < word.end():
            for share in _estimate_shares(word[0], max(start - word.start(), 0), end - word.start()):
                yield left + share * (right - left)
        elif word.start() == end == start + 1 and index and words[index - 1].end() == start:
            yield from sorted(edges[2 * index - 2 : 2 * index + 2])[1:3]


def _estimate_shares(text: str, start: int, end: int) -> tuple[float, float]:
    """Estimate the left and the right edge of `text[start:end]`, as shares of the text's width."""
    if start == 0 and end >= len(text):
        return 0.0, 1.0
    width = _estimate_width(text)
    first, last = _estimate_width(text[:start]) / width, _estimate_width(text[:end]) / width
    is_right_to_left = unicodedata.bidirectional(next(filter(str.isalpha, text), " ")) in ("R", "AL")
    return (1 - last, 1 - first) if is_right_to_left else (first, last)


def _estimate_width(text: str) -> float:
    return sum(
        _NARROW_WIDTH if character in _NARROW_CHARACTERS
        else _WIDE_WIDTH if character in _WIDE_CHARACTERS
        else _UPPERCASE_WIDTH if character.isupper()
        else _DEFAULT_WIDTH
        for character in text
    )  # fmt: skip


def _cut(box: Box, first: float, last: float) -> Box:
    """Return the box around the part of a line that lies between two shares of its length."""
    angle = math.radians(box.angle or 0.0)
    cos, sin = math.cos(angle), math.sin(angle)
    if abs(cos**2 - sin**2) < math.cos(math.radians(2 * MAX_SKEW)):
        return box
    length = ((box.right - box.left) * abs(cos) - (box.bottom - box.top) * abs(sin)) / (cos**2 - sin**2)
    before, after = first * length, (1 - last) * length
    left, right = (before * cos, after * cos) if cos > 0 else (-after * cos, -before * cos)
    top, bottom = (before * sin, after * sin) if sin > 0 else (-after * sin, -before * sin)
    return box._replace(left=box.left + left, top=box.top + top, right=box.right - right, bottom=box.bottom - bottom)
