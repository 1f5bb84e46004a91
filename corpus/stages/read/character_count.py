"""Refuses a text that is past limits.characters before it is read into blocks, which takes far longer.

The count here is a lower bound. The exact count is made after reading.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np

from corpus.errors import DocumentError
from corpus.model.text import TERMINAL_COLOUR, normalise
from corpus.util.arrays import Mask

CHUNK_LENGTH = 200_000  # characters; the arrays of one chunk fit in the CPU's cache
_HANGUL_LETTERS = range(0x1100, 0x1200)  # NFC joins them into syllables.


def check_character_count(count: int, limit: int) -> None:
    if count > limit:
        raise DocumentError("too_large", f"has more than {limit:,} characters. Raise limits.characters.")


def check_text_length(texts: Iterable[str], limit: int, markup: str) -> None:
    """Raise DocumentError if the texts surely have too many characters. Those of `markup` are not counted."""
    is_kept, count = _find_kept_characters().copy(), 0
    is_kept[list(map(ord, markup))] = False
    for text in texts:
        plain = TERMINAL_COLOUR.sub("", text) if "\x1b" in text else text
        for start in range(0, len(plain), CHUNK_LENGTH):
            count += _count_kept(plain[start : start + CHUNK_LENGTH], is_kept)
            check_character_count(count, limit)


def _count_kept(text: str, is_kept: Mask) -> int:
    """Count the visible characters, and the single spaces between them."""
    units = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), np.uint16)
    is_visible = is_kept.take(units)
    is_gap = (units[1:-1] == ord(" ")) & is_visible[:-2] & is_visible[2:]
    return int(np.count_nonzero(is_visible) + np.count_nonzero(is_gap))


@cache
def _find_kept_characters() -> Mask:
    """Return which UTF-16 code units are letters, digits, punctuation or symbols that `normalise` always keeps."""
    characters = list(map(chr, range(0x10000)))
    is_kept = np.array(
        [unicodedata.category(c)[0] in "LNPS" and (c.isascii() or normalise(c) == c) for c in characters]
    )
    is_kept[_HANGUL_LETTERS] = False
    return is_kept
