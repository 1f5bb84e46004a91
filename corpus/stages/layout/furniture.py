"""Finds the page furniture: running headers and footers, page numbers, line numbers, watermarks and stamps."""

import numpy as np

from corpus.model.glyphs import OBLIQUE, StructArray
from corpus.stages.layout.lines import FOOTER, HEADER
from corpus.stages.layout.model.network import Label
from corpus.stages.layout.model.prediction import Prediction
from corpus.stages.layout.page_layout import PageLayout
from corpus.util.jit import inline, kernel

MIN_FURNITURE_SCORE = 0.6  # a probability; it is over a half because furniture is left out of the text
MARGIN_SHARE = 0.09  # share of the page's width or height that is the margin itself
MIN_WATERMARK_SIZE = 18.0  # points; smaller slanted text is the label of a chart
MIN_NUMBERED_LINES = 15  # A page on which every line is numbered has at least this many numbers.
MIN_TEXT_LINE_LENGTH = 20  # characters; longer phrases show where the margins are
_UPWARDS = 3  # the rotation of text that reads from the bottom of the page to the top
_ZERO = ord("0")


def mark_furniture(layout: PageLayout, prediction: Prediction) -> None:
    """Give the role HEADER or FOOTER to the phrases that are furniture."""
    scores, size = prediction.labels[:, Label.FURNITURE].copy(), (layout.width, layout.height)
    _mark_margin_text(layout.phrases, scores, layout.roles, layout.rotation, *size)
    _mark_line_numbers(layout.phrases, layout.codes, layout.roles, layout.rotation, layout.width)


@kernel
def _mark_margin_text(phrases: StructArray, scores: StructArray, roles: StructArray, rotation: int, width: float, height: float) -> None:
    """Mark what the model calls furniture, and also large slanted text, and rotated text in the margins."""
    for i, phrase in enumerate(phrases):
        share = phrase.baseline / (width if phrase.rotation & 1 else height)
        is_watermark = phrase.rotation == OBLIQUE and phrase.size > MIN_WATERMARK_SIZE
        if phrase.rotation != rotation and (is_watermark or not MARGIN_SHARE < share < 1 - MARGIN_SHARE):
            roles[i] = HEADER if share < MARGIN_SHARE and phrase.rotation == _UPWARDS else FOOTER
        elif scores[i] > MIN_FURNITURE_SCORE:
            roles[i] = HEADER if share < 0.5 else FOOTER


@kernel
def _mark_line_numbers(
    phrases: StructArray, codes: StructArray, roles: StructArray, rotation: int, width: float
) -> None:
    """Mark line numbers as furniture: numbers beside the text that rise by five, or by one down the left margin."""
    left, right, values = np.inf, 0.0, np.zeros(len(phrases), np.int64)
    for i, phrase in enumerate(phrases):
        if phrase.rotation == rotation:
            values[i] = _parse_line_number(codes[phrase.start : phrase.end])
            if phrase.end - phrase.start > MIN_TEXT_LINE_LENGTH:
                left, right = min(left, phrase.left), max(right, phrase.right)
    outside = np.flatnonzero((values > 0) & ((phrases.right < left) | (phrases.left > right)))
    if len(outside) < 5 or left > right:
        return
    steps = values[outside[1:]] - values[outside[:-1]]
    in_fives = np.count_nonzero(steps == 5) > 0.8 * len(steps)
    in_ones = np.count_nonzero(steps == 1) > 0.9 * len(steps) and phrases[outside[0]].right < 1.6 * MARGIN_SHARE * width
    # This excludes a numbered column of a table.
    on_every_line = len(outside) >= MIN_NUMBERED_LINES and 3 * len(outside) > len(phrases)
    if in_fives or (in_ones and on_every_line):
        roles[outside] = FOOTER


@inline
def _parse_line_number(text: StructArray) -> int:
    """Return the value of a number of up to four digits, or 0 for any other text."""
    value = 0
    for code in text:
        if not _ZERO <= code <= _ZERO + 9 or len(text) > 4:
            return 0
        value = 10 * value + int(code) - _ZERO
    return value
