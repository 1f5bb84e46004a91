"""From a span of a block's text to its place on the page."""

from collections.abc import Iterable

from corpus.model.document import Box

_NARROW, _WIDE = frozenset(" .,:;'’!|()[]-fijlrtI"), frozenset("mwMW%@—")


def boxes_of(text: str, boxes: Iterable[Box], start: int, end: int) -> list[Box]:
    """One box for each printed line that `text[start:end]` touches.

    Page and line are exact. Along an upright line, the place is estimated from the widths of its characters.
    """
    found = []
    for box in boxes:
        first, last = max(start, box.start), min(end, box.end)
        if first >= last:
            continue
        if box.right - box.left > box.bottom - box.top:
            scale = (box.right - box.left) / _width(text[box.start : box.end])
            left, right = (box.left + scale * _width(text[box.start : at]) for at in (first, last))
            box = box._replace(left=left, right=right)
        found.append(box._replace(start=first, end=last))
    return found


def _width(text: str) -> float:
    return sum(0.29 if c in _NARROW else 0.82 if c in _WIDE else 0.68 if c.isupper() else 0.51 for c in text)
