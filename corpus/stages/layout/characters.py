"""Classes of characters, as one table that kernels index by code point."""

import unicodedata

import numpy as np

from corpus.util.jit import inline

LOWER, UPPER, DIGIT, MARK, UNSPACED, RIGHT_TO_LEFT, BULLET, STOP, CLOSER = (1 << bit for bit in range(9))
LETTER = LOWER | UPPER

_BULLETS = "•◦▪▫■□●○◆◇◊‣⁃∙·►▶▸➢➤➔→✓✔❖❑☐☑☒"
_STOPS = ".!?:;。！？：；…"
_CLOSERS = "\"')]”’»）」』⁰¹²³⁴⁵⁶⁷⁸⁹"
# Accents that typesetters draw as glyphs of their own, and the combining marks that they stand for.
_FREE_ACCENTS = "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛"
_MARKS = "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip(_FREE_ACCENTS, _MARKS, strict=True))
_LAST = 0x3100  # past this, only the ranges in `classes_of` matter


def _table() -> np.ndarray[tuple[int], np.dtype[np.uint16]]:
    by_category = {"Ll": LOWER, "Lu": UPPER, "Lt": UPPER, "Nd": DIGIT, "Mn": MARK}
    table = np.array([by_category.get(unicodedata.category(chr(code)), 0) for code in range(_LAST)], np.uint16)
    table[0x590:0x900] |= RIGHT_TO_LEFT
    table[0x2E80:] |= UNSPACED
    for characters, bit in ((_BULLETS, BULLET), (_STOPS, STOP), (_CLOSERS, CLOSER)):
        table[[ord(character) for character in characters if ord(character) < _LAST]] |= bit
    return table


_TABLE = _table()
_COMBINING = np.array([ord(_ACCENTS.get(chr(code), "\0")) for code in range(0x300)], np.uint16)


@inline
def classes_of(code: int) -> int:
    if code < _LAST:
        return int(_TABLE[code])
    if code < 0xAC00 or 0xF900 <= code < 0xFB00 or 0x20000 <= code < 0x40000:
        return UNSPACED
    if 0xFF00 <= code < 0xFFA0:
        return UNSPACED | (STOP if code in (0xFF01, 0xFF1A, 0xFF1B, 0xFF1F) else 0)
    if 0xFB00 <= code < 0xFB07:
        return LOWER
    return RIGHT_TO_LEFT if 0xFB1D <= code < 0xFE00 or 0xFE70 <= code < 0xFEFD else 0


@inline
def combining_form(code: int) -> int:
    """The combining mark for a free-standing accent, or 0."""
    return int(_COMBINING[code]) if code < len(_COMBINING) else 0
