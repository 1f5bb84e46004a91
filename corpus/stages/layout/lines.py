"""Joins the phrases on one baseline into lines, where the model says that they are in one block."""

import numpy as np

from corpus.model.glyphs import OBLIQUE, StructArray, StructRow
from corpus.stages.layout.characters import (
    BULLET,
    CASED_LETTER,
    DIGIT,
    LOWER,
    RIGHT_TO_LEFT,
    STOP,
    UNSPACED,
    character_classes,
)
from corpus.stages.layout.model.labels import Label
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
        ("starts_block", "f4"),  # the model's logit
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
        ("label", "u1"),
        ("has_filler", "?"),  # Dashes fill it up to the margin, which is how notaries end a paragraph.
        ("starts_lower", "?"),
        ("ends_sentence", "?"),
        ("right_to_left", "?"),
    ],
    align=True,
)

MAX_LOOSE_GAP = 1.5  # em; furniture that was not drawn together is one line only within this
GAP_PENALTY = 0.08  # logits for each em; the wider a gap, the more certain the model must be to join across it
GUTTER_SEARCH_HEIGHT = 5.0  # em; a gutter is followed this far up and down
MIN_GUTTER_ROWS = 2  # lines with a column of text on each side
MIN_COLUMN_WIDTH = 9.0  # em; a narrower phrase is no evidence of a column of text
MAX_INDENT = 4.0  # em
_ALL_STYLES, _EQUATION = 0xFF, int(Label.EQUATION)
_IS_ROMAN_DIGIT = np.array([chr(code) in "ivxlIVXL" for code in range(128)])
_DASHES = (ord("-"), ord("–"), ord("—"), ord("*"), ord("−"))
_SPACE, _DOT, _OPEN, _CLOSE = map(ord, " .()")


@kernel
def find_main_rotation(phrases: StructArray) -> int:
    """Return the rotation of most of the page's text."""
    letters = np.zeros(OBLIQUE + 1)
    for phrase in phrases:
        letters[phrase.rotation] += phrase.end - phrase.start
    return int(letters.argmax())


@kernel
def find_lines(
    phrases: StructArray, words: StructArray, codes: StructArray, roles: StructArray, labels: StructArray,
    starts_block: StructArray, joins_right: StructArray,
) -> tuple[StructArray, StructArray, StructArray]:  # fmt: skip
    """Return the lines sorted by rotation and baseline, their text as code points, and their votes for each label.

    Each character of a phrase votes with the phrase's probabilities.
    """
    joined = np.zeros(len(phrases), np.bool_)  # True means that the phrase continues the one on its left.
    for i, phrase in enumerate(phrases):
        if phrase.next >= 0 and roles[i] == roles[phrase.next]:
            following = phrases[phrase.next]
            drawn_together = 0 < following.first_drawn - phrase.last_drawn <= 2
            gap = (following.left - phrase.right) / phrase.size
            if roles[i] != BODY:
                joined[phrase.next] = drawn_together or gap < MAX_LOOSE_GAP
            elif joins_right[i] > GAP_PENALTY * gap and not _is_gutter(phrases, i):
                # The parts of a fraction may stand between two phrases of an equation.
                joined[phrase.next] = drawn_together or labels[i, _EQUATION] < 0.5
    lines, text = np.empty(len(phrases), LINE), np.empty(len(codes) + len(phrases), np.uint32)
    votes = np.zeros((len(phrases), labels.shape[1]), np.float32)
    count = length = 0
    for first in np.flatnonzero(~joined & (roles != FLOAT)):
        line, i, longest = lines[count], int(first), phrases[first]
        line.left, line.start, line.role, line.style = longest.left, length, roles[first], _ALL_STYLES
        line.first_drawn, line.last_drawn, line.starts_block = longest.first_drawn, longest.last_drawn, 0
        line.marker = marker_kind(codes[words[longest.first_word].start : words[longest.first_word].end])
        while True:
            phrase = phrases[i]
            for k in range(phrase.start, phrase.end):
                text[length] = codes[k]
                length += 1
            for label in range(labels.shape[1]):
                votes[count, label] += labels[i, label] * (phrase.end - phrase.start)
            line.starts_block += starts_block[i] * (phrase.end - phrase.start)
            line.first_drawn = min(line.first_drawn, phrase.first_drawn)
            line.last_drawn = max(line.last_drawn, phrase.last_drawn)
            if phrase.end - phrase.start > longest.end - longest.start:
                longest = phrase
            if phrase.end - phrase.start > 4:
                line.style &= phrase.style
            if phrase.next < 0 or not joined[phrase.next]:
                break
            text[length], i = _SPACE, phrase.next
            length += 1
        line.right, line.end, line.style = phrase.right, length, line.style & longest.style
        line.baseline, line.size, line.rotation = longest.baseline, longest.size, longest.rotation
        line.font_hash, line.rank, line.label = longest.font_hash, longest.rank, votes[count].argmax()
        line.starts_block /= line.end - line.start
        _set_text_flags(line, text[line.start : line.end])
        count += 1
    return lines[:count], text[:length], votes[:count]


@kernel
def _is_gutter(phrases: StructArray, i: int) -> bool:
    """Return whether the gap after a phrase separates two columns of text, as do the gaps on nearby lines.

    Joining two columns would ruin their sentences, so this overrules the model.
    """
    a, b = phrases[i], phrases[phrases[i].next]
    if not _fills_column(a) and b.left - a.right < MAX_INDENT * a.size and a.end_word - a.first_word == 1:
        return False  # It is the marker of a list item.
    rows = int(_fills_column(a) and _fills_column(b))
    for step in (-1, 1):
        k = i + step
        while 0 <= k < len(phrases) and abs(phrases[k].baseline - a.baseline) < GUTTER_SEARCH_HEIGHT * a.size:
            other = phrases[k]
            if other.left < b.left - 1 < other.right and other.left < a.right:
                break  # It crosses the gap.
            if other.next >= 0 and abs(phrases[other.next].left - b.left) < MAX_INDENT * a.size:
                rows += _fills_column(other) and _fills_column(phrases[other.next]) and other.right < b.left
            k += step
    return rows >= MIN_GUTTER_ROWS


@inline
def _fills_column(phrase: StructRow) -> bool:
    return bool(phrase.right - phrase.left > MIN_COLUMN_WIDTH * phrase.size)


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
    line.has_filler = len(text) > 4 and text[-1] == text[-2] == text[-3] == _DASHES[0]
    sampled_classes = (
        character_classes(text[len(text) // 2]) | character_classes(text[len(text) // 3]) | character_classes(text[-1])
    )
    line.right_to_left = sampled_classes & RIGHT_TO_LEFT != 0
    if sampled_classes & (RIGHT_TO_LEFT | UNSPACED):  # Without capitals, any line may continue a sentence.
        line.starts_lower = not line.marker
        line.ends_sentence = character_classes(text[0 if line.right_to_left else -1]) & STOP != 0
    else:
        line.starts_lower = character_classes(text[0]) & LOWER != 0 and not line.marker
        line.ends_sentence = len(text) > 4 and text[-1] == _DOT and text[-3] != _SPACE  # An initial is no end.
