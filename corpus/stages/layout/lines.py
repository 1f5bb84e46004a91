"""Joins the phrases of one baseline into lines, except across a gutter."""

import numpy as np

from corpus.model.glyphs import OBLIQUE, StructArray, StructRow
from corpus.stages.layout.characters import BULLET, CLOSER, DIGIT, LETTER, LOWER, RIGHT_TO_LEFT, STOP, UPPER, classes_of
from corpus.util.jit import inline, kernel

BODY, HEADER, FOOTER, FLOAT = range(4)  # the roles of a phrase; a table or a figure takes those that are FLOAT
BULLETED, NUMBERED = 1, 2  # values of `marker`

LINE = np.dtype(
    [
        ("left", "f4"),
        ("right", "f4"),
        ("base", "f4"),
        ("size", "f4"),
        ("text_left", "f4"),  # after the marker, if any
        ("first_width", "f4"),  # of its first word
        ("start", "i4"),  # in the text that comes with the lines
        ("end", "i4"),
        ("first_drawn", "i4"),
        ("last_drawn", "i4"),
        ("font_hash", "u4"),
        ("rank", "u1"),
        ("style", "u1"),
        ("rotation", "u1"),
        ("role", "u1"),
        ("marker", "u1"),
        ("tabbed", "?"),  # far along its baseline is other text, which was drawn with it
        ("filled", "?"),  # with dashes to the margin, as notaries end a paragraph
        ("starts_lower", "?"),
        ("ends_sentence", "?"),
        ("right_to_left", "?"),
    ],
    align=True,
)

MARKER_GAP = 5.0  # em; the widest tab between a bullet or number and its text
TAB_GAP = 6.0  # em; justification stays under this
LOOSE_GAP = 1.5  # em; phrases that were not drawn together are one line only within this
MIN_GUTTER = 0.6  # em of white, straight down
GUTTER_REACH = 7.0  # em up and down in which a gutter must show
COLUMN_WIDTH = 9.0  # em; a narrower phrase is no evidence of a column of prose
_ROMAN = np.array([chr(code) in "ivxlIVXL" for code in range(128)])
_DASHES = (ord("-"), ord("–"), ord("—"), ord("*"), ord("−"))
_DOT, _COMMA, _COLON, _OPEN, _CLOSE = map(ord, ".,:()")


@kernel
def main_turn(phrases: StructArray) -> int:
    """The direction of most of the page's text."""
    letters = np.zeros(OBLIQUE + 1)
    for phrase in phrases:
        letters[phrase.rotation] += phrase.end - phrase.start
    return int(letters.argmax())


@kernel
def find_lines(
    phrases: StructArray, words: StructArray, codes: StructArray, roles: StructArray
) -> tuple[StructArray, StructArray]:
    """The lines, sorted by turn and baseline, and their text."""
    joined = np.zeros(len(phrases), np.bool_)  # to the phrase on its left
    tabbed = np.zeros(len(phrases), np.bool_)
    for i in range(len(phrases)):
        j = phrases[i].next
        if j >= 0 and roles[i] == roles[j] and _reads_on(phrases, words, codes, i, j):
            if roles[i] == BODY and _is_tab(phrases[i], phrases[j], codes):
                tabbed[i] = tabbed[j] = True
            else:
                joined[j] = True
    lines, text = np.empty(len(phrases), LINE), np.empty(len(codes) + len(phrases), np.uint32)
    count = length = 0
    for first in np.flatnonzero(~joined & (roles != FLOAT)):
        line, phrase, longest = lines[count], phrases[first], phrases[first]
        count += 1
        line.left, line.start, line.role, line.style = phrase.left, length, roles[first], 0xFF
        line.first_drawn, line.last_drawn = phrase.first_drawn, phrase.last_drawn
        word, line.tabbed = words[phrase.first_word], tabbed[first]
        line.first_width, line.text_left = word.right - word.left, phrase.left
        line.marker = marker_kind(codes[word.start : word.end])
        if line.marker and phrase.end_word - phrase.first_word > 1:
            line.text_left = words[phrase.first_word + 1].left
        elif line.marker and phrase.next >= 0 and joined[phrase.next]:
            line.text_left = phrases[phrase.next].left
        while True:
            for k in range(phrase.start, phrase.end):
                text[length] = codes[k]
                length += 1
            line.first_drawn = min(line.first_drawn, phrase.first_drawn)
            line.last_drawn = max(line.last_drawn, phrase.last_drawn)
            longest = phrase if phrase.end - phrase.start > longest.end - longest.start else longest
            line.style &= phrase.style if phrase.end - phrase.start > 4 else 0xFF
            if phrase.next < 0 or not joined[phrase.next]:
                break
            line.tabbed |= tabbed[phrase.next]
            text[length], phrase = 32, phrases[phrase.next]
            length += 1
        line.right, line.end, line.style = phrase.right, length, line.style & longest.style
        line.base, line.size, line.rotation = longest.base, longest.size, longest.rotation
        line.font_hash, line.rank = longest.font_hash, longest.rank
        _read_ends(line, text[line.start : line.end])
    return lines[:count], text[:length]


@kernel
def marker_kind(word: StructArray) -> int:
    """BULLETED for •, NUMBERED for 1. 2.3 (a) iv) [7], or else 0."""
    if len(word) == 1 and word[0] in _DASHES:
        return BULLETED
    if classes_of(word[0]) & BULLET:
        return BULLETED
    if word[0] in (0xB9, 0xB2, 0xB3) or 0x2070 <= word[0] <= 0x2079:  # a footnote's mark
        return NUMBERED
    opened, closed = word[0] in (_OPEN, ord("[")), word[-1] in (_DOT, _CLOSE, ord("]"))
    core = word[opened : len(word) - closed]
    if not 0 < len(core) <= 8:
        return 0
    digits = dots = romans = 0
    for code in core:
        digits += classes_of(code) & DIGIT != 0
        dots += code == _DOT
        romans += code < 128 and _ROMAN[code]
    if digits and digits + dots == len(core):
        return NUMBERED if (closed or dots > 0) and digits <= 3 + dots else 0
    lettered = (len(core) == 1 and classes_of(core[0]) & LETTER != 0) or romans == len(core)
    return NUMBERED if closed and lettered else 0


@inline
def _read_ends(line: StructRow, text: StructArray) -> None:
    last = len(text) - 1
    line.filled = last > 3 and text[last] == text[last - 1] == text[last - 2] == _DASHES[0]
    while last > 0 and len(text) - last < 6 and (classes_of(text[last]) & CLOSER or text[last] == 32):
        last -= 1
    line.starts_lower = classes_of(text[0]) & LOWER != 0 and not line.marker
    middle = classes_of(text[len(text) // 2]) | classes_of(text[len(text) // 3]) | classes_of(text[-1])
    line.right_to_left = middle & RIGHT_TO_LEFT != 0
    line.ends_sentence = classes_of(text[0 if line.right_to_left else last]) & STOP != 0
    if last > 4 and text[last - 2] == 32 and classes_of(text[last - 1]) & UPPER and text[last - 3] == _COMMA:
        line.ends_sentence = False  # an initial: "Lyons, B."


@kernel
def _reads_on(phrases: StructArray, words: StructArray, codes: StructArray, i: int, j: int) -> bool:
    """Whether phrase `j` continues the line of phrase `i`, on its left."""
    a, b = phrases[i], phrases[j]
    gap = (b.left - a.right) / max(a.size, b.size)
    if gap < MIN_GUTTER:
        return True
    is_marker = a.end_word - a.first_word == 1 and (a.end - a.start == 1 or marker_kind(codes[a.start : a.end]) > 0)
    drawn_together = 0 < b.first_drawn - a.last_drawn <= 2 or 0 < a.first_drawn - b.last_drawn <= 2
    if is_marker and gap < MARKER_GAP and (drawn_together or marker_kind(codes[a.start : a.end])):
        return True
    if gap > LOOSE_GAP and not drawn_together:
        return False
    rows, prose_left, prose_right = _gutter(phrases, i, j)
    return min(prose_left, prose_right) < 3 if drawn_together else rows < 2


@inline
def _is_tab(a: StructRow, b: StructRow, codes: StructArray) -> bool:
    """Too far apart for one line, unless they are a label and its value or an entry and its number."""
    return bool(b.left - a.right > TAB_GAP * max(a.size, b.size) and b.end - b.start > 6 and codes[a.end - 1] != _COLON)


@kernel
def _gutter(phrases: StructArray, i: int, j: int) -> tuple[int, int, int]:
    """Follow the white between two phrases up and down. Counts the other phrases that border it, and the
    lines of prose on its left and on its right."""
    a, b = phrases[i], phrases[j]
    size = max(a.size, b.size)
    rows, prose_left, prose_right = 0, int(_is_prose(a)), int(_is_prose(b))
    for step in (-1, 1):
        left, right, k = a.right, b.left, i + step
        while 0 <= k < len(phrases) and abs(phrases[k].base - a.base) < GUTTER_REACH * size:
            other = phrases[k]
            k += step
            if other.rotation != a.rotation or abs(other.base - a.base) < 0.5 * size:
                continue
            on_left = other.left + other.right < left + right
            if on_left:
                left = max(left, other.right)
            else:
                right = min(right, other.left)
            if right - left < MIN_GUTTER * size:
                break
            if on_left and other.right > left - 6 * size:
                prose_left += _is_prose(other)
            elif not on_left and other.left < right + 3 * size:
                rows, prose_right = rows + 1, prose_right + _is_prose(other)
    return rows, prose_left, prose_right


@inline
def _is_prose(phrase: StructRow) -> bool:
    return bool(phrase.right - phrase.left > COLUMN_WIDTH * phrase.size)
