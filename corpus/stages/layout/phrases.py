"""From letters to words and phrases. A phrase is part of a line with no wide gap in it.

Wide gaps are left for later steps to judge: they may be gutters, table columns, tabs or loose justification.
"""

from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import BOLD, GUESSED_SPACE, ITALIC, MONOSPACE, OBLIQUE, PRINTED_SPACE, StructArray, StructRow
from corpus.stages.layout.characters import LETTER, MARK, UNSPACED, UPPER, classes_of
from corpus.stages.layout.letters import ASCENT, DESCENT
from corpus.util.jit import inline, kernel

WORD = np.dtype([("left", "f4"), ("right", "f4"), ("start", "i4"), ("end", "i4"), ("style", "u1")], align=True)
PHRASE = np.dtype(
    [
        ("left", "f4"),
        ("right", "f4"),
        ("base", "f4"),
        ("size", "f4"),
        ("start", "i4"),  # in the page's text
        ("end", "i4"),
        ("first_word", "i4"),
        ("end_word", "i4"),
        ("first_drawn", "i4"),  # places in the drawing order
        ("last_drawn", "i4"),
        ("next", "i4"),  # the nearest phrase to the right on the same baseline, or -1
        ("font_hash", "u4"),  # that nearly all of its letters have, or 0
        ("rank", "u1"),
        ("style", "u1"),  # the bits that nearly all of its letters have
        ("rotation", "u1"),
    ],
    align=True,
)
# Letters that were drawn one after the other, side by side.
_RUN = np.dtype(
    [
        ("left", "f4"),
        ("right", "f4"),
        ("base", "f4"),
        ("size", "f4"),
        ("first", "i4"),
        ("end", "i4"),
        ("rotation", "u1"),
    ],
    align=True,
)

COLUMN_GAP = 0.7  # em; word spaces stay under it unless a line is loosely justified, and gutters are over it
WORD_GAP = 0.14  # em beyond the letter spacing; kerning stays under 0.1, and tight word spaces over 0.17
MAX_TRACKING = 0.65  # em; the widest spacing of letters that still make a word
SPACED_WORD = 5  # capitals
_NO_SPACE = 3  # a further value of `space`
NEARLY_ALL = 0.85
RAISED_SIZE, RAISE = 0.86, 0.15  # of the size of the text around: a superscript is smaller, and higher
_SPACE, _SLASH, _ZERO = map(ord, " /0")
_SUPERSCRIPTS = np.array(list(map(ord, "⁰¹²³⁴⁵⁶⁷⁸⁹")))


class Phrases(NamedTuple):
    phrases: StructArray  # sorted by turn, then baseline
    words: StructArray
    codes: StructArray  # the text of all phrases, end to end


@kernel
def find_phrases(letters: StructArray, word_gap: float, column_gap: float) -> Phrases:
    """The gaps are in em. With a `word_gap` of 0 it adapts to each phrase's letter spacing."""
    runs = _runs(letters, column_gap)
    runs = runs[_by_baseline(runs)]
    runs = runs[~_overprinted(runs, letters)]
    following = right_neighbours(runs)
    continues = np.zeros(len(runs), np.bool_)
    for i, j in enumerate(following):
        if j >= 0 and runs[j].left - runs[i].right < column_gap * max(runs[i].size, runs[j].size):
            continues[j] = True

    phrases, words = np.empty(len(runs), PHRASE), np.empty(len(letters), WORD)
    codes, members = np.empty(3 * len(letters), np.uint32), np.empty(len(letters), np.int32)
    count = word_count = code_count = 0
    for first in np.flatnonzero(~continues):
        length, run = 0, first
        while run == first or (run >= 0 and continues[run]):
            for i in range(runs[run].first, runs[run].end):
                members[length] = i
                length += 1
            run = following[run]
        phrase = phrases[count]
        count += 1
        phrase.start, phrase.first_word = code_count, word_count
        _measure(letters, members[:length], phrase)
        _raise_marks(letters, members[:length], phrase)
        if not word_gap:
            _close_up(letters, members[:length])
        code_count, word_count = _spell(letters, members[:length], word_gap, codes, code_count, words, word_count)
        phrase.end, phrase.end_word = code_count, word_count
    phrases = phrases[:count][_by_baseline(phrases[:count])]
    for i, j in enumerate(right_neighbours(phrases)):
        phrases[i].next = j
    return Phrases(phrases, words[:word_count].copy(), codes[:code_count].copy())


@kernel
def _by_baseline(pieces: StructArray) -> StructArray:
    keys = np.empty(len(pieces))
    for i, piece in enumerate(pieces):
        keys[i] = piece.rotation * 1e6 + piece.base + piece.left * 1e-7
    return np.argsort(keys, kind="mergesort")


@kernel
def _runs(letters: StructArray, column_gap: float) -> StructArray:
    runs, count = np.empty(len(letters), _RUN), 0
    for i in range(len(letters)):
        letter, run = letters[i], runs[count - 1]
        if count and letter.rotation == run.rotation:
            size = max(letter.size, run.size)
            level = abs(letter.base - run.base) < 0.55 * size and letter.size < 2.5 * run.size
            onward = letter.left > letters[i - 1].left - 0.1 * size and letter.left - run.right < column_gap * size
            if (level and onward) or (letter.rotation == OBLIQUE and abs(letter.base - run.base) < 2 * size):
                run.left, run.right, run.end = min(run.left, letter.left), max(run.right, letter.right), i + 1
                if letter.size >= 0.9 * run.size:  # not a superscript; following it allows for a skewed scan
                    run.base, run.size = letter.base, letter.size
                continue
        run = runs[count]
        run.left, run.right, run.base, run.size = letter.left, letter.right, letter.base, letter.size
        run.first, run.end, run.rotation = i, i + 1, letter.rotation
        count += 1
    return runs[:count]


@kernel
def _overprinted(runs: StructArray, letters: StructArray) -> StructArray:
    """Marks the runs that repeat another in the same place, for a bold or a shadow."""
    repeats = np.zeros(len(runs), np.bool_)
    for i in range(len(runs)):
        a = runs[i]
        for j in range(i + 1, len(runs)):
            b = runs[j]
            if b.rotation != a.rotation or b.base - a.base > 0.15 * a.size:
                break
            if abs(b.left - a.left) < 0.15 * a.size and b.end - b.first == a.end - a.first:
                same = True
                for k in range(a.end - a.first):
                    same &= letters[a.first + k].code == letters[b.first + k].code
                repeats[j] |= same
    return repeats


@inline
def share_a_line(a: StructRow, b: StructRow) -> bool:
    overlap = min(a.base + DESCENT * a.size, b.base + DESCENT * b.size) - max(
        a.base - ASCENT * a.size, b.base - ASCENT * b.size
    )
    small, large = min(a.size, b.size), max(a.size, b.size)
    return bool(overlap > 0.5 * small and (large < 2 * small or abs(a.base - b.base) < 0.2 * small))


@kernel
def right_neighbours(pieces: StructArray) -> StructArray:
    """For pieces sorted by baseline: the next one on the same line, where each is the other's nearest."""
    count = len(pieces)
    right, left = np.full(count, -1, np.int32), np.full(count, -1, np.int32)
    to_right, to_left = np.full(count, np.inf), np.full(count, np.inf)
    for i in range(count):
        for j in range(i + 1, count):
            if pieces[j].rotation != pieces[i].rotation or pieces[j].base - pieces[i].base > 1.2 * pieces[i].size:
                break
            a, b = (i, j) if pieces[i].left + pieces[i].right < pieces[j].left + pieces[j].right else (j, i)
            gap = pieces[b].left - pieces[a].right
            if gap < -0.6 * max(pieces[a].size, pieces[b].size) or not share_a_line(pieces[a], pieces[b]):
                continue
            distance = gap + abs(pieces[a].base - pieces[b].base)
            if distance < to_right[a]:
                right[a], to_right[a] = b, distance
            if distance < to_left[b]:
                left[b], to_left[b] = a, distance
    for a in range(count):
        if right[a] >= 0 and left[right[a]] != a:
            right[a] = -1
    return right


@kernel
def _measure(letters: StructArray, members: StructArray, phrase: StructRow) -> None:
    """Set a phrase's extent, and the size, baseline and style of most of its letters."""
    usual, votes = letters[members[0]], 0
    bold = italic = monospace = 0
    phrase.left, phrase.right, phrase.rotation = usual.left, usual.right, usual.rotation
    phrase.first_drawn = phrase.last_drawn = members[0]
    for i in members:
        letter = letters[i]
        phrase.left, phrase.right = min(phrase.left, letter.left), max(phrase.right, letter.right)
        phrase.first_drawn, phrase.last_drawn = min(phrase.first_drawn, i), max(phrase.last_drawn, i)
        bold += letter.style & BOLD != 0
        italic += letter.style & ITALIC != 0
        monospace += letter.style & MONOSPACE != 0
        if votes == 0:  # Boyer and Moore's majority vote
            usual = letter
        votes += 1 if abs(letter.size - usual.size) < 0.05 * usual.size else -1
    phrase.base, phrase.size = usual.base, usual.size
    most = NEARLY_ALL * len(members)
    middle, alike = letters[members[len(members) // 2]], 0
    for i in members:
        alike += letters[i].font_hash == middle.font_hash
    phrase.font_hash, phrase.rank = middle.font_hash * (alike >= most), middle.rank
    phrase.style = BOLD * (bold >= most) | ITALIC * (italic >= most) | MONOSPACE * (monospace >= most)


@kernel
def _raise_marks(letters: StructArray, members: StructArray, phrase: StructRow) -> None:
    """Write raised digits as superscripts, and part a footnote's mark from the word or number before it.

    After a word of one or two letters, or after 10, they are a power and stay with it: m², 10³.
    """
    run = 0  # characters of the word so far
    for k in range(len(members)):
        letter, before = letters[members[k]], letters[members[k - 1]]
        run = 0 if letter.space or (k and letter.left - before.right > WORD_GAP * phrase.size) else run
        is_raised = letter.size < RAISED_SIZE * phrase.size and phrase.base - letter.base > RAISE * phrase.size
        if is_raised and 0 <= letter.code - _ZERO <= 9:
            letter.code = _SUPERSCRIPTS[letter.code - _ZERO]
            if run and before.size > letter.size:
                is_ten = run == 2 and before.code == _ZERO and letters[members[k - 2]].code == _ZERO + 1
                is_power = is_ten or (run <= 2 and classes_of(before.code) & LETTER != 0)
                letter.space = 0 if is_power else PRINTED_SPACE
        elif run == k > 0 and before.size < RAISED_SIZE * letter.size and before.base < letter.base - 1:
            letter.space = PRINTED_SPACE  # after the mark that opens a note
        run = 0 if letter.code == _SLASH else run + 1  # kg/m²


@kernel
def _close_up(letters: StructArray, members: StructArray) -> None:
    """Join capitals that were typed with a space after each: C O M P A R E C E N."""
    first = 0
    while first < len(members):
        end, in_order = first + 1, 0
        while end < len(members) and _are_spaced_capitals(letters[members[end - 1]], letters[members[end]]):
            in_order += letters[members[end]].code == letters[members[end - 1]].code + 1
            end += 1
        if end - first >= SPACED_WORD and 2 * in_order < end - first:  # not the options A B C D E
            gaps = letters.left[members[first + 1 : end]] - letters.right[members[first : end - 1]]
            for k in range(first + 1, end):
                if gaps[k - first - 1] < 1.6 * gaps.min():
                    letters[members[k]].space = _NO_SPACE
        first = end


@inline
def _are_spaced_capitals(a: StructRow, b: StructRow) -> bool:
    return bool(b.space == PRINTED_SPACE and b.left > a.right and classes_of(a.code) & classes_of(b.code) & UPPER)


@kernel
def _tracking(letters: StructArray, members: StructArray) -> float:
    """The extra space between the letters of a letter-spaced phrase, in em; otherwise 0."""
    pairs = wide = 0
    total = 0.0
    for k in range(1, len(members)):
        before, letter = letters[members[k - 1]], letters[members[k]]
        if classes_of(before.code) & LETTER and classes_of(letter.code) & LETTER:
            gap = (letter.left - before.right) / letter.size
            pairs += 1
            if 0.06 < gap < MAX_TRACKING and letter.space < PRINTED_SPACE:
                wide, total = wide + 1, total + gap
            elif pairs - wide > 8 + wide:
                return 0.0
    return total / wide if wide >= 3 and wide > 0.7 * pairs else 0.0


@kernel
def _spell(
    letters: StructArray,
    members: StructArray,
    word_gap: float,
    codes: StructArray,
    at: int,
    words: StructArray,
    count: int,
) -> tuple[int, int]:
    """Write a phrase's text from `codes[at]` and its words from `words[count]`; give both new ends."""
    tracking = 0.0 if word_gap else _tracking(letters, members)
    trusts_engine = not word_gap and not tracking
    word_gap = word_gap or WORD_GAP + tracking
    for k in range(len(members)):
        letter, before = letters[members[k]], letters[members[k - 1]]
        apart = k == 0
        if k:
            gap = (letter.left - words[count - 1].right) / max(letter.size, before.size)
            # A space belongs to the glyph that was drawn after it, which is the left one in right-to-left text.
            step = members[k] - members[k - 1]
            space = letter.space if step == 1 else before.space if step == -1 else 0
            apart = gap > word_gap or (space == PRINTED_SPACE and gap > -0.1 + tracking)
            apart |= trusts_engine and space == GUESSED_SPACE and gap > 0.02
            if apart and letter.code >= 0x300:
                unspaced = classes_of(letter.code) & classes_of(before.code) & UNSPACED
                apart = not classes_of(letter.code) & MARK and (not unspaced or gap > 0.45)
            apart &= space != _NO_SPACE and (letter.rotation != OBLIQUE or space == PRINTED_SPACE)
        if apart:
            if k:
                codes[at] = _SPACE
                at += 1
            word = words[count]
            word.left, word.right, word.start, word.style = letter.left, letter.right, at, letter.style
            count += 1
        codes[at], codes[at + 1] = letter.code, letter.accent
        at += 1 + (letter.accent != 0)
        word = words[count - 1]
        word.right, word.end = max(word.right, letter.right), at
    return at, count
