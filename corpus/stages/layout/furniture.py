"""Finds the page furniture: running headers and footers, page numbers, line numbers, watermarks and stamps."""

import numpy as np

from corpus.model.glyphs import OBLIQUE, StructArray
from corpus.stages.layout.lines import BODY, FOOTER, HEADER
from corpus.stages.layout.model.labels import Label
from corpus.stages.layout.model.prediction import Prediction
from corpus.stages.layout.model.statistics import DocumentStatistics, measure_repeats
from corpus.stages.layout.page_layout import PageLayout
from corpus.util.jit import inline, kernel

MIN_SCORE, CERTAIN_SCORE = 0.6, 0.9  # A score is the probability that a phrase is furniture.
MIN_RUNNING_SCORE = 0.03  # This is enough for the first or last line of a page, if it repeats.
MIN_REPEATS = 3  # nearby pages that have the same text in the same place, or that continue its page number
EDGE_SHARE = 0.15  # share of the page's width or height that is near an edge
MIN_CLEARANCE = 1.45  # em between baselines; furniture is further from the body than the body's lines are apart
MAX_FURNITURE_LINES = 3
MAX_TAB_LENGTH = 30  # characters; this applies to furniture at the side of a page
MARGIN_SHARE = 0.09  # share of the page's width or height that is the margin itself
MIN_WATERMARK_SIZE = 18.0  # points; smaller slanted text is the label of a chart
MIN_NUMBERED_LINES = 15  # A page on which every line is numbered has at least this many numbers.
MIN_TEXT_LINE_LENGTH = 20  # characters; longer phrases show where the margins are
_UPWARDS = 3  # the rotation of text that reads from the bottom of the page to the top
_ZERO = ord("0")


def mark_furniture(layout: PageLayout, prediction: Prediction, statistics: DocumentStatistics) -> None:
    """Give the role HEADER or FOOTER to the phrases that are furniture."""
    scores, size = prediction.labels[:, Label.FURNITURE].copy(), (layout.width, layout.height)
    repeats = measure_repeats(layout.repeat_keys, layout.number, statistics)
    _mark_margin_text(layout.phrases, scores, repeats, layout.roles, layout.rotation, *size)
    _mark_line_numbers(layout.phrases, layout.codes, layout.roles, layout.rotation, layout.width)
    # On a page with no other text, only a running head or foot is left out.
    if len(layout.roles) and layout.roles.all():
        baselines = layout.baselines
        layout.roles[(repeats == 0) | ((baselines[0] + 1 < baselines) & (baselines < baselines[-1] - 1))] = BODY


@kernel
def _mark_margin_text(
    phrases: StructArray, scores: StructArray, repeats: StructArray, roles: StructArray, rotation: int, width: float,
    height: float,
) -> None:  # fmt: skip
    """Mark large slanted text, rotated text in the margins, and what the model calls furniture.

    Furniture is left out of the text. So the model is believed only near an edge, or above or below all other text.
    """
    top, bottom = np.inf, -np.inf
    for phrase, score in zip(phrases, scores):  # noqa: B905 (Numba has no `strict`.)
        if phrase.rotation == rotation and score < MIN_SCORE:
            top, bottom = min(top, phrase.baseline), max(bottom, phrase.baseline)
    for i, phrase in enumerate(phrases):
        its_width, its_height = (height, width) if phrase.rotation & 1 else (width, height)
        share = phrase.baseline / its_height
        is_watermark = phrase.rotation == OBLIQUE and phrase.size > MIN_WATERMARK_SIZE
        if phrase.rotation != rotation and (is_watermark or not MARGIN_SHARE < share < 1 - MARGIN_SHARE):
            roles[i] = HEADER if share < MARGIN_SHARE and phrase.rotation == _UPWARDS else FOOTER
            continue
        is_at_side = phrase.right < EDGE_SHARE * its_width or phrase.left > (1 - EDGE_SHARE) * its_width
        is_near_edge = min(share, 1 - share) < EDGE_SHARE or (is_at_side and phrase.end - phrase.start < MAX_TAB_LENGTH)
        is_outermost = phrase.baseline < top + 1 if share < 0.5 else phrase.baseline > bottom - 1
        is_running = repeats[i] >= MIN_REPEATS
        is_likely = scores[i] > (MIN_RUNNING_SCORE if is_running and is_outermost else MIN_SCORE)
        if is_likely and (
            is_near_edge or is_running or (not top < phrase.baseline < bottom and scores[i] > CERTAIN_SCORE)
        ):
            roles[i] = HEADER if share < 0.5 else FOOTER
    for _ in range(MAX_FURNITURE_LINES):
        for i in range(len(phrases)):
            if roles[i] != BODY and phrases[i].rotation == rotation and _is_part_of_paragraph(phrases, roles, i):
                roles[i] = BODY


@inline
def _is_part_of_paragraph(phrases: StructArray, roles: StructArray, i: int) -> bool:
    """Return whether a long phrase lies directly above or below body text in the same font."""
    phrase = phrases[i]
    if phrase.end - phrase.start < MIN_TEXT_LINE_LENGTH:
        return False
    for step in (-1, 1):
        k = i + step
        while 0 <= k < len(phrases) and abs(phrases[k].baseline - phrase.baseline) < MIN_CLEARANCE * phrase.size:
            other = phrases[k]
            is_alike = other.font_hash == phrase.font_hash and abs(other.size - phrase.size) < 0.3
            if roles[k] == BODY and is_alike and other.left < phrase.right and phrase.left < other.right:
                return True
            k += step
    return False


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
