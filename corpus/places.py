"""Finds the position on the page of a span of a block's text."""

from collections.abc import Iterable

from corpus.model.document import Box

_NARROW_CHARACTERS, _WIDE_CHARACTERS = frozenset(" .,:;'’!|()[]-fijlrtI"), frozenset("mwMW%@—")
# These are typical character widths in a proportional font, in em. Only their ratios matter.
_NARROW_WIDTH, _WIDE_WIDTH, _UPPERCASE_WIDTH, _DEFAULT_WIDTH = 0.29, 0.82, 0.68, 0.51


def boxes_of(text: str, boxes: Iterable[Box], start: int, end: int) -> list[Box]:
    """Return one box for each printed line that `text[start:end]` touches.

    The page and the line are exact. In a horizontal line, the position is estimated from typical character widths.
    """
    span_boxes = []
    for box in boxes:
        span_start, span_end = max(start, box.start), min(end, box.end)
        if span_start >= span_end:
            continue
        if box.right - box.left > box.bottom - box.top:
            scale = (box.right - box.left) / _estimate_width(text[box.start : box.end])
            left, right = (
                box.left + scale * _estimate_width(text[box.start : offset]) for offset in (span_start, span_end)
            )
            box = box._replace(left=left, right=right)
        span_boxes.append(box._replace(start=span_start, end=span_end))
    return span_boxes


def _estimate_width(text: str) -> float:
    return sum(
        _NARROW_WIDTH if character in _NARROW_CHARACTERS
        else _WIDE_WIDTH if character in _WIDE_CHARACTERS
        else _UPPERCASE_WIDTH if character.isupper()
        else _DEFAULT_WIDTH
        for character in text
    )  # fmt: skip
