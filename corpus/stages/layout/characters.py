"""Character classes, stored as bit flags in one table that kernels index by code point."""

import unicodedata

import numpy as np

from corpus.util.jit import inline

# MARK is a combining mark. UNSPACED is a script without spaces between words, such as Chinese or Japanese.
# STOP is punctuation that ends a sentence or a clause. CLOSER may follow it: a quote, a bracket or a footnote mark.
LOWER, UPPER, DIGIT, MARK, UNSPACED, RIGHT_TO_LEFT, BULLET, STOP, CLOSER = (1 << bit for bit in range(9))
CASED_LETTER = LOWER | UPPER
FIRST_COMBINING_MARK = 0x300  # No lower code point is a MARK.
FIRST_UNSPACED = 0x2E80  # The CJK blocks start at this code point.

_BULLETS = "•◦▪▫■□●○◆◇◊‣⁃∙·►▶▸➢➤➔→✓✔❖❑☐☑☒"
_STOPS = ".!?:;。！？：；…"
_CLOSERS = "\"')]”’»）」』⁰¹²³⁴⁵⁶⁷⁸⁹"
# Some typesetters draw these accents as separate glyphs. Each stands for the combining mark at the same position.
_SPACING_ACCENTS = "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛"
_COMBINING_MARKS = "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_MARK_BY_ACCENT = dict(zip(_SPACING_ACCENTS, _COMBINING_MARKS, strict=True))
_TABLE_SIZE = 0x3100  # For higher code points, only the ranges in `character_classes` matter.


def _build_class_table() -> np.ndarray[tuple[int], np.dtype[np.uint16]]:
    by_category = {"Ll": LOWER, "Lu": UPPER, "Lt": UPPER, "Nd": DIGIT, "Mn": MARK}
    table = np.array([by_category.get(unicodedata.category(chr(code)), 0) for code in range(_TABLE_SIZE)], np.uint16)
    table[0x590:0x900] |= RIGHT_TO_LEFT  # These blocks hold Hebrew, Arabic and related scripts.
    table[FIRST_UNSPACED:] |= UNSPACED
    for characters, bit in ((_BULLETS, BULLET), (_STOPS, STOP), (_CLOSERS, CLOSER)):
        table[[ord(character) for character in characters if ord(character) < _TABLE_SIZE]] |= bit
    return table


_CLASS_TABLE = _build_class_table()
_COMBINING_TABLE = np.array(
    [ord(_MARK_BY_ACCENT.get(chr(code), "\0")) for code in range(FIRST_COMBINING_MARK)], np.uint16
)


@inline
def character_classes(code: int) -> int:
    """Return the class flags of a code point."""
    if code < _TABLE_SIZE:
        return int(_CLASS_TABLE[code])
    if code < 0xAC00 or 0xF900 <= code < 0xFB00 or 0x20000 <= code < 0x40000:
        return UNSPACED
    if 0xFF00 <= code < 0xFFA0:
        return UNSPACED | (STOP if code in (0xFF01, 0xFF1A, 0xFF1B, 0xFF1F) else 0)
    if 0xFB00 <= code < 0xFB07:
        return LOWER
    return RIGHT_TO_LEFT if 0xFB1D <= code < 0xFE00 or 0xFE70 <= code < 0xFEFD else 0


@inline
def to_combining_mark(code: int) -> int:
    """Return the combining mark for a spacing (free-standing) accent, or 0 for any other character."""
    return int(_COMBINING_TABLE[code]) if code < len(_COMBINING_TABLE) else 0
