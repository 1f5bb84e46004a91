"""Finds text that would get into sentences and belongs to none: line numbers, watermarks, stamps."""

import numpy as np

from corpus.model.glyphs import OBLIQUE, StructArray
from corpus.stages.layout.lines import FOOTER, HEADER
from corpus.util.jit import inline, kernel

EDGE = 0.09  # of the page: the margin proper
WATERMARK_SIZE = 18.0  # points; smaller slanted text labels a chart
COUNTED_LINES = 15  # the least on a page whose every line has a number
TEXT_LINE = 20  # characters; longer phrases show where the margins are
_UPWARDS, _ZERO = 3, ord("0")


@kernel
def mark_stamps(phrases: StructArray, roles: StructArray, rotation: int, width: float, height: float) -> None:
    """Large slanted text, and turned text in the margins."""
    for i, phrase in enumerate(phrases):
        share = phrase.base / (width if phrase.rotation & 1 else height)
        is_watermark = phrase.rotation == OBLIQUE and phrase.size > WATERMARK_SIZE
        if phrase.rotation != rotation and (is_watermark or not EDGE < share < 1 - EDGE):
            roles[i] = HEADER if share < EDGE and phrase.rotation == _UPWARDS else FOOTER


@kernel
def mark_line_numbers(
    phrases: StructArray, codes: StructArray, roles: StructArray, rotation: int, width: float
) -> None:
    """Numbers beside the text that go up in fives, or in ones all down the left margin."""
    left, right, values = np.inf, 0.0, np.zeros(len(phrases), np.int64)
    for i, phrase in enumerate(phrases):
        if phrase.rotation == rotation:
            values[i] = _whole_number(codes[phrase.start : phrase.end])
            if phrase.end - phrase.start > TEXT_LINE:
                left, right = min(left, phrase.left), max(right, phrase.right)
    outside = np.flatnonzero((values > 0) & ((phrases.right < left) | (phrases.left > right)))
    if len(outside) < 5 or left > right:
        return
    steps = values[outside[1:]] - values[outside[:-1]]
    in_fives = np.count_nonzero(steps == 5) > 0.8 * len(steps)
    in_ones = np.count_nonzero(steps == 1) > 0.9 * len(steps) and phrases[outside[0]].right < 1.6 * EDGE * width
    on_every_line = len(outside) >= COUNTED_LINES and 3 * len(outside) > len(phrases)  # so not a table's column
    if in_fives or (in_ones and on_every_line):
        roles[outside] = FOOTER


@inline
def _whole_number(text: StructArray) -> int:
    """0 for any other text."""
    value = 0
    for code in text:
        if not _ZERO <= code <= _ZERO + 9 or len(text) > 4:
            return 0
        value = 10 * value + int(code) - _ZERO
    return value
