"""Joins the phrases on one baseline into lines, but not across a gutter (the white space between two columns)."""

import numpy as np

from corpus.model.glyphs import OBLIQUE, StructArray, StructRow
from corpus.stages.layout.characters import (
    BULLET,
    CASED_LETTER,
    CLOSER,
    DIGIT,
    LOWER,
    RIGHT_TO_LEFT,
    STOP,
    UPPER,
    character_classes,
)
from corpus.util.jit import inline, kernel

# These are the roles of a phrase. A phrase with the role FLOAT belongs to a table or a figure.
BODY, HEADER, FOOTER, FLOAT = range(4)
BULLETED, NUMBERED = 1, 2  # values of `marker`, the kind of list marker that starts a line

LINE = np.dtype(
    [
        ("left", "f4"),
        ("right", "f4"),
        ("baseline", "f4"),
        ("size", "f4"),
        ("text_left", "f4"),  # where the text starts after the list marker, if there is one
        ("first_word_width", "f4"),
        ("start", "i4"),  # offsets into the text that `find_lines` returns
        ("end", "i4"),
        ("first_drawn", "i4"),
        ("last_drawn", "i4"),
        ("font_hash", "u4"),
        ("rank", "u1"),
        ("style", "u1"),
        ("rotation", "u1"),
        ("role", "u1"),
        ("marker", "u1"),
        ("has_tab", "?"),  # Other text that was drawn with it lies far away on the same baseline.
        ("has_filler", "?"),  # Dashes fill it up to the margin, which is how notaries end a paragraph.
        ("starts_lower", "?"),
        ("ends_sentence", "?"),
        ("right_to_left", "?"),
    ],
    align=True,
)

MAX_MARKER_GAP = 5.0  # em; the widest tab between a bullet or number and its text
MAX_ANSWER_GAP = 12.0  # em between a label and its value
MIN_TAB_GAP = 6.0  # em; the gaps in justified text are narrower than this
MAX_LOOSE_GAP = 1.5  # em; phrases that were not drawn together are one line only within this
MIN_GUTTER_WIDTH = 0.6  # em; a gutter is a vertical strip of white space that is at least this wide
GUTTER_SEARCH_HEIGHT = 7.0  # em; a gutter is followed this far up and down
MIN_COLUMN_WIDTH = 9.0  # em; a narrower phrase is no evidence of a column of prose
_ALL_STYLES = 0xFF
_IS_ROMAN_DIGIT = np.array([chr(code) in "ivxlIVXL" for code in range(128)])
_DASHES = (ord("-"), ord("–"), ord("—"), ord("*"), ord("−"))
_SPACE, _DOT, _COMMA, _COLON, _OPEN, _CLOSE = map(ord, " .,:()")


@kernel
def find_main_rotation(phrases: StructArray) -> int:
    """Return the rotation of most of the page's text."""
    letters = np.zeros(OBLIQUE + 1)
    for phrase in phrases:
        letters[phrase.rotation] += phrase.end - phrase.start
    return int(letters.argmax())


@kernel
def find_lines(
    phrases: StructArray, words: StructArray, codes: StructArray, roles: StructArray
) -> tuple[StructArray, StructArray]:
    """Return the lines, sorted by rotation and baseline, and their text as code points."""
    joined = np.zeros(len(phrases), np.bool_)  # True means that the phrase continues the one on its left.
    has_tab = np.zeros(len(phrases), np.bool_)
    for i in range(len(phrases)):
        j = phrases[i].next
        if j >= 0 and roles[i] == roles[j] and _continues_line(phrases, words, codes, i, j):
            if roles[i] == BODY and _is_tab(phrases[i], phrases[j], codes):
                has_tab[i] = has_tab[j] = True
            else:
                joined[j] = True
    lines, text = np.empty(len(phrases), LINE), np.empty(len(codes) + len(phrases), np.uint32)
    count = length = 0
    for first in np.flatnonzero(~joined & (roles != FLOAT)):
        line, phrase, longest = lines[count], phrases[first], phrases[first]
        count += 1
        line.left, line.start, line.role, line.style = phrase.left, length, roles[first], _ALL_STYLES
        line.first_drawn, line.last_drawn = phrase.first_drawn, phrase.last_drawn
        word, line.has_tab = words[phrase.first_word], has_tab[first]
        line.first_word_width, line.text_left = word.right - word.left, phrase.left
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
            if phrase.end - phrase.start > longest.end - longest.start:
                longest = phrase
            if phrase.end - phrase.start > 4:
                line.style &= phrase.style
            if phrase.next < 0 or not joined[phrase.next]:
                break
            line.has_tab |= has_tab[phrase.next]
            text[length], phrase = _SPACE, phrases[phrase.next]
            length += 1
        line.right, line.end, line.style = phrase.right, length, line.style & longest.style
        line.baseline, line.size, line.rotation = longest.baseline, longest.size, longest.rotation
        line.font_hash, line.rank = longest.font_hash, longest.rank
        _set_text_flags(line, text[line.start : line.end])
    return lines[:count], text[:length]


@kernel
def marker_kind(word: StructArray) -> int:
    """Return BULLETED for a bullet, NUMBERED for a marker such as 1. 2.3 (a) iv) [7], and 0 for any other word."""
    if len(word) == 1 and word[0] in _DASHES:
        return BULLETED
    if character_classes(word[0]) & BULLET:
        return BULLETED
    if word[0] in (0xB9, 0xB2, 0xB3) or 0x2070 <= word[0] <= 0x2079:  # A superscript digit is a footnote mark.
        return NUMBERED
    has_opener, has_closer = word[0] in (_OPEN, ord("[")), word[-1] in (_DOT, _CLOSE, ord("]"))
    core = word[has_opener : len(word) - has_closer]
    if not 0 < len(core) <= 8:
        return 0
    digits = dots = romans = 0
    for code in core:
        digits += character_classes(code) & DIGIT != 0
        dots += code == _DOT
        romans += code < 128 and _IS_ROMAN_DIGIT[code]
    if digits and digits + dots == len(core):
        return NUMBERED if (has_closer or dots > 0) and digits <= 3 + dots else 0
    is_lettered = (len(core) == 1 and character_classes(core[0]) & CASED_LETTER != 0) or romans == len(core)
    return NUMBERED if has_closer and is_lettered else 0


@inline
def _set_text_flags(line: StructRow, text: StructArray) -> None:
    """Set the flags that say how a line starts and ends, and in which direction it reads."""
    last = len(text) - 1
    line.has_filler = last > 3 and text[last] == text[last - 1] == text[last - 2] == _DASHES[0]
    while last > 0 and len(text) - last < 6 and (character_classes(text[last]) & CLOSER or text[last] == _SPACE):
        last -= 1
    line.starts_lower = character_classes(text[0]) & LOWER != 0 and not line.marker
    sampled_classes = (
        character_classes(text[len(text) // 2]) | character_classes(text[len(text) // 3]) | character_classes(text[-1])
    )
    line.right_to_left = sampled_classes & RIGHT_TO_LEFT != 0
    line.ends_sentence = character_classes(text[0 if line.right_to_left else last]) & STOP != 0
    if last > 4 and text[last - 2] == _SPACE and character_classes(text[last - 1]) & UPPER and text[last - 3] == _COMMA:
        line.ends_sentence = False  # The full stop belongs to an initial, as in "Lyons, B."


@kernel
def _continues_line(phrases: StructArray, words: StructArray, codes: StructArray, i: int, j: int) -> bool:
    """Return whether phrase `j` continues the line of phrase `i`, which is on its left."""
    a, b = phrases[i], phrases[j]
    gap = (b.left - a.right) / max(a.size, b.size)
    if gap < MIN_GUTTER_WIDTH:
        return True
    is_marker = a.end_word - a.first_word == 1 and (a.end - a.start == 1 or marker_kind(codes[a.start : a.end]) > 0)
    drawn_together = 0 < b.first_drawn - a.last_drawn <= 2 or 0 < a.first_drawn - b.last_drawn <= 2
    if is_marker and gap < MAX_MARKER_GAP and (drawn_together or marker_kind(codes[a.start : a.end])):
        return True
    # An answer that was typed into a form is drawn after the whole page.
    drawn_together |= codes[a.end - 1] == _COLON and gap < MAX_ANSWER_GAP and b.first_drawn > a.last_drawn
    if gap > MAX_LOOSE_GAP and not drawn_together:
        return False
    rows, prose_left, prose_right = _measure_gutter(phrases, i, j)
    return min(prose_left, prose_right) < 3 if drawn_together else rows < 2


@inline
def _is_tab(a: StructRow, b: StructRow, codes: StructArray) -> bool:
    """Return whether two phrases are too far apart for one line.

    A label and its value, or an entry and its number, stay in one line at any distance.
    """
    return bool(
        b.left - a.right > MIN_TAB_GAP * max(a.size, b.size) and b.end - b.start > 6 and codes[a.end - 1] != _COLON
    )


@kernel
def _measure_gutter(phrases: StructArray, i: int, j: int) -> tuple[int, int, int]:
    """Follow the white space between two phrases up and down.

    Return the number of other phrases along its right side, and the numbers of prose lines on its left and on its
    right.
    """
    a, b = phrases[i], phrases[j]
    size = max(a.size, b.size)
    rows, prose_left, prose_right = 0, int(_has_column_width(a)), int(_has_column_width(b))
    for step in (-1, 1):
        left, right, k = a.right, b.left, i + step
        while 0 <= k < len(phrases) and abs(phrases[k].baseline - a.baseline) < GUTTER_SEARCH_HEIGHT * size:
            other = phrases[k]
            k += step
            if other.rotation != a.rotation or abs(other.baseline - a.baseline) < 0.5 * size:
                continue
            on_left = other.left + other.right < left + right
            if on_left:
                left = max(left, other.right)
            else:
                right = min(right, other.left)
            if right - left < MIN_GUTTER_WIDTH * size:
                break
            if on_left and other.right > left - 6 * size:
                prose_left += _has_column_width(other)
            elif not on_left and other.left < right + 3 * size:
                rows, prose_right = rows + 1, prose_right + _has_column_width(other)
    return rows, prose_left, prose_right


@inline
def _has_column_width(phrase: StructRow) -> bool:
    return bool(phrase.right - phrase.left > MIN_COLUMN_WIDTH * phrase.size)
