"""Gives the phrases near the top and bottom of a page keys, by which they are compared with those of other pages."""

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.characters import DIGIT, character_classes
from corpus.stages.layout.model.features import mix_hash, style_key
from corpus.util.jit import kernel

EDGE_SHARE = 0.22  # of the page's height; only phrases this near the top or the bottom are compared between pages
POSITION_TOLERANCE = 10.0  # points; scans shift from page to page
PAGE_BITS = 22  # The lowest bits of a key hold its page number.
# The columns of `find_repeat_keys`. Positions are rounded in two ways, since a shift may cross the boundary of one.
SAME_TEXT, SAME_TEXT_SHIFTED, SAME_PLACE, FIRST_NUMBER, LAST_NUMBER = range(5)
_ZERO = ord("0")


@kernel
def find_repeat_keys(phrases: StructArray, codes: StructArray, page: int, width: float, height: float) -> StructArray:
    """Return five keys for each phrase, or zeros. Phrases on two pages match if their keys differ only in the page."""
    keys = np.zeros((len(phrases), 5), np.int64)
    for i, phrase in enumerate(phrases):
        share = phrase.baseline / (width if phrase.rotation & 1 else height)
        if EDGE_SHARE < share < 1 - EDGE_SHARE:
            continue
        letters, first_number, number, is_in_number = 1, -1, -1, False
        for code in codes[phrase.start : phrase.end]:
            is_digit = character_classes(code) & DIGIT != 0
            if is_digit:
                number = min((10 * number if is_in_number else 0) + (np.int64(code) - _ZERO) % 16, 10**7)  # type: ignore[assignment]
            else:
                first_number = number if first_number < 0 else first_number
                letters = mix_hash(letters, np.int64(code)) if code > _ZERO else letters  # type: ignore[arg-type]
            is_in_number = is_digit
        position = phrase.baseline / POSITION_TOLERANCE
        keys[i, SAME_TEXT] = mix_hash(letters, 2 * int(position))
        keys[i, SAME_TEXT_SHIFTED] = mix_hash(letters, 2 * int(position + 0.5) + 1)
        keys[i, SAME_PLACE] = mix_hash(mix_hash(2, style_key(phrase)), int(phrase.baseline + 0.5))
        if number >= 0:  # A page number stays at the same distance from the index of its page.
            edge = mix_hash(3, int(share < 0.5))
            keys[i, FIRST_NUMBER] = mix_hash(edge, (number if first_number < 0 else first_number) - page)
            keys[i, LAST_NUMBER] = mix_hash(edge, number - page)
        for column in range(5):
            keys[i, column] = (keys[i, column] << PAGE_BITS | page) * (keys[i, column] != 0)
    return keys
