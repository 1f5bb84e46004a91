"""What is known of a whole document: the look of its body text, and which phrases repeat from page to page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import BOLD, MONOSPACE, StructArray
from corpus.stages.layout.model.features import style_key
from corpus.stages.layout.model.repeats import FIRST_NUMBER, LAST_NUMBER, SAME_TEXT, SAME_TEXT_SHIFTED
from corpus.stages.layout.page_layout import PageLayout
from corpus.util.jit import inline, kernel

SAMPLE_PAGES = 100  # The body text is measured on this many pages, spread over the document.
MAX_LINE_WEIGHT = 80  # characters
NEARBY_PAGES = 3  # before and after a page


class DocumentStatistics(NamedTuple):
    body_size: float
    body_font: int
    body_colour: int
    body_style: int
    styles: StructArray  # the sorted keys of all combinations of a font and a size
    style_shares: StructArray  # the share of the text in each of them
    repeat_keys: StructArray  # of all pages, sorted
    first_page: int
    last_page: int


def measure_document(layouts: Sequence[PageLayout]) -> DocumentStatistics:
    """The layouts are sorted by page."""
    sample = [layout.phrases.view(np.uint8) for layout in layouts[:: len(layouts) // SAMPLE_PAGES + 1]]
    styles = _measure_styles(np.concatenate(sample).view(layouts[0].phrases.dtype))
    keys = np.concatenate([layout.repeat_keys.ravel() for layout in layouts])
    return DocumentStatistics(*styles, np.unique(keys[keys > 0]), layouts[0].number, layouts[-1].number)


@kernel
def _measure_styles(phrases: StructArray) -> tuple[float, int, int, int, StructArray, StructArray]:
    """Return the first six fields of DocumentStatistics."""
    keys, lengths = np.zeros((4, len(phrases)), np.int64), np.zeros(len(phrases))
    for i, phrase in enumerate(phrases):
        keys[0, i], keys[1, i], keys[2, i] = style_key(phrase), phrase.colour, phrase.style & (BOLD | MONOSPACE)
        keys[3, i], lengths[i] = style_key(phrase) & 0xFFFF, phrase.end - phrase.start
    weights = np.minimum(lengths, MAX_LINE_WEIGHT) ** 2  # Long lines are more likely to be body text.
    styles, totals = _sum_by_key(keys[0], lengths)
    font = _commonest(keys[0] >> 16, weights * (keys[0] >> 16 > 0))
    size = max(_commonest(keys[3], weights) / 2, 1.0)
    return size, font, _commonest(keys[1], weights), _commonest(keys[2], weights), styles, totals / lengths.sum()


@kernel
def _sum_by_key(keys: StructArray, weights: StructArray) -> tuple[StructArray, StructArray]:
    distinct, totals, count = np.zeros(len(keys) + 1, np.int64), np.zeros(len(keys) + 1), 0
    for i in np.argsort(keys):
        count += count == 0 or keys[i] != distinct[count - 1]
        distinct[count - 1] = keys[i]
        totals[count - 1] += weights[i]
    return distinct[: max(count, 1)].copy(), totals[: max(count, 1)].copy()


@inline
def _commonest(keys: StructArray, weights: StructArray) -> int:
    distinct, totals = _sum_by_key(keys, weights)
    return int(distinct[totals.argmax()])


@inline
def share_of_nearby_pages(key: int, page: int, statistics: DocumentStatistics) -> float:
    """Return the share of the nearby pages that have this key of a page."""
    nearby_pages = min(NEARBY_PAGES, page - statistics.first_page) + min(NEARBY_PAGES, statistics.last_page - page)
    return _count_nearby_pages(key, page, statistics) / max(nearby_pages, 1)


@kernel
def measure_repeats(keys: StructArray, page: int, statistics: DocumentStatistics) -> StructArray:
    """Return for each phrase how many nearby pages have the same text, or continue its number."""
    repeats = np.zeros(len(keys), np.int64)
    for i in range(len(keys)):
        for column in (SAME_TEXT, SAME_TEXT_SHIFTED, FIRST_NUMBER, LAST_NUMBER):
            repeats[i] = max(repeats[i], _count_nearby_pages(keys[i, column], page, statistics))
    return repeats


@inline
def _count_nearby_pages(key: int, page: int, statistics: DocumentStatistics) -> int:
    if not key:
        return 0
    first = np.searchsorted(statistics.repeat_keys, key - min(NEARBY_PAGES, page))
    return int(np.searchsorted(statistics.repeat_keys, key + NEARBY_PAGES + 1) - first - 1)
