"""Groups letters into words and phrases. A phrase is a part of a line that has no wide gap in it.

Later steps decide what each wide gap is: a gutter, a gap between table columns, a tab or loose justification.
"""

import math
from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import (
    BOLD,
    GUESSED_SPACE,
    ITALIC,
    MATH,
    MONOSPACE,
    OBLIQUE,
    PRINTED_SPACE,
    StructArray,
    StructRow,
)
from corpus.stages.layout.characters import (
    CASED_LETTER,
    FIRST_COMBINING_MARK,
    LOWER,
    MARK,
    UNSPACED,
    UPPER,
    character_classes,
)
from corpus.stages.layout.letters import ASCENT, DESCENT
from corpus.stages.layout.overprint import merge_overprinted_runs
from corpus.util.jit import inline, kernel

WORD = np.dtype([("left", "f4"), ("right", "f4"), ("start", "i4"), ("end", "i4"), ("style", "u1")], align=True)
PHRASE = np.dtype(
    [
        ("left", "f4"),
        ("right", "f4"),
        ("baseline", "f4"),
        ("size", "f4"),
        ("start", "i4"),  # offsets into the page's text
        ("end", "i4"),
        ("first_word", "i4"),
        ("end_word", "i4"),
        ("first_drawn", "i4"),  # positions in the drawing order
        ("last_drawn", "i4"),
        ("next", "i4"),  # the nearest phrase to the right on the same baseline, or -1
        ("font_hash", "u4"),  # the font that nearly all of its letters have, or 0
        ("colour", "u4"),
        ("bold_share", "f4"),  # These four are shares of its letters.
        ("italic_share", "f4"),
        ("math_share", "f4"),
        ("script_share", "f4"),  # subscripts and superscripts
        ("rank", "u1"),
        ("style", "u1"),  # the bits that nearly all of its letters have
        ("rotation", "u1"),
    ],
    align=True,
)
# A run is a sequence of letters that were drawn one after the other, side by side.
_RUN = np.dtype(
    [
        ("left", "f4"),
        ("right", "f4"),
        ("baseline", "f4"),
        ("size", "f4"),
        ("first", "i4"),
        ("end", "i4"),
        ("rotation", "u1"),
    ],
    align=True,
)

COLUMN_GAP = 0.7  # em; gutters are wider, and word spaces are narrower unless a line is loosely justified
WORD_GAP = 0.14  # em beyond the letter spacing; kerning stays under 0.1, and tight word spaces over 0.17
MIN_WORD_GAP = 0.1  # em; this applies in a phrase whose known spaces are that narrow
DIGIT_GAP = 0.2  # em; a narrower gap between digits is letter spacing, or separates thousands
MAX_LIGATURE_GAP = 0.07  # em; some typesetters put a space after each ligature, and draw the next letter over it
MAX_LETTER_SPACING = 0.65  # em; the widest spacing of letters that still make a word
MIN_SPACED_WORD_LENGTH = 5  # capitals; fewer capitals with spaces between them are not joined into a word
MIN_STYLE_SHARE = 0.85  # share of a phrase's letters that must have a font or style for the phrase to have it
MAX_SUPERSCRIPT_SCALE = 0.86  # times the size of the surrounding text
MIN_SUPERSCRIPT_RISE = 0.15  # em above the baseline of the surrounding text
MAX_SYMBOL_LENGTH = 2  # letters; what is raised after a longer word is a footnote mark, not an exponent
ROTATION_OFFSET = 1e6  # points per quarter turn; adding it to baselines keeps each rotation apart in a sort
_NO_SPACE = 3  # This extra value of `space` forbids a space before the letter.
_SPACE, _SLASH, _ZERO, _SUPERSCRIPT_MINUS = map(ord, " /0⁻")
_MINUS_SIGNS = tuple(map(ord, "-−–"))
_SUPERSCRIPTS = np.array(list(map(ord, "⁰¹²³⁴⁵⁶⁷⁸⁹")))


class PagePhrases(NamedTuple):
    phrases: StructArray  # sorted by rotation, then by baseline
    words: StructArray
    codes: StructArray  # the code points of all phrases, concatenated
    lefts: StructArray  # the left edge of each code; a space starts where the word before it ends


@kernel
def find_phrases(letters: StructArray, word_gap: float, column_gap: float) -> PagePhrases:
    """Group letters into words and phrases. The gaps are in em; a `word_gap` of 0 adapts to the letter spacing."""
    runs = _find_runs(letters, column_gap)
    merged = merge_overprinted_runs(letters, runs)
    if merged is not letters:
        letters, runs = merged, _find_runs(merged, column_gap)
    following = _find_right_neighbours(runs)
    continues = np.zeros(len(runs), np.bool_)
    for i, j in enumerate(following):
        is_near = j >= 0 and runs[j].left - runs[i].right < column_gap * max(runs[i].size, runs[j].size)
        if is_near and runs[i].rotation != OBLIQUE:
            continues[j] = True

    phrases, words = np.empty(len(runs), PHRASE), np.empty(len(letters), WORD)
    codes, letter_indices = np.empty(3 * len(letters), np.uint32), np.empty(len(letters), np.int32)
    lefts = np.empty(len(codes), np.float32)
    count = word_count = code_count = 0
    for first in np.flatnonzero(~continues):
        length, run = 0, first
        while run == first or (run >= 0 and continues[run]):
            for i in range(runs[run].first, runs[run].end):
                letter_indices[length] = i
                length += 1
            run = following[run]
        phrase = phrases[count]
        count += 1
        phrase.start, phrase.first_word = code_count, word_count
        _measure_phrase(letters, letter_indices[:length], phrase)
        _convert_superscripts(letters, letter_indices[:length], phrase)
        if not word_gap:
            _join_spaced_capitals(letters, letter_indices[:length])
        code_count, word_count = _write_words(
            letters, letter_indices[:length], word_gap, codes, lefts, code_count, words, word_count
        )
        phrase.end, phrase.end_word = code_count, word_count
    phrases = phrases[:count][_argsort_by_baseline(phrases[:count])]
    for i, j in enumerate(_find_right_neighbours(phrases)):
        phrases[i].next = j
    return PagePhrases(phrases, words[:word_count].copy(), codes[:code_count].copy(), lefts[:code_count].copy())


@kernel
def _argsort_by_baseline(items: StructArray) -> StructArray:
    """Return the indices that sort runs or phrases by rotation, baseline and left edge."""
    keys = np.empty(len(items))
    for i, item in enumerate(items):
        keys[i] = item.rotation * ROTATION_OFFSET + item.baseline + item.left * 1e-7
    return np.argsort(keys, kind="mergesort")


@kernel
def _find_runs(letters: StructArray, column_gap: float) -> StructArray:
    """Return the runs, sorted by baseline."""
    runs, count = np.empty(len(letters), _RUN), 0
    for i in range(len(letters)):
        letter, run = letters[i], runs[count - 1]
        if count and letter.rotation == run.rotation:
            size = max(letter.size, run.size)
            on_baseline = abs(letter.baseline - run.baseline) < 0.55 * size and letter.size < 2.5 * run.size
            is_adjacent = letter.left > letters[i - 1].left - 0.1 * size and letter.left - run.right < column_gap * size
            if (
                _continues_slanted_run(letters, i, run.first)
                if letter.rotation == OBLIQUE
                else on_baseline and is_adjacent
            ):
                run.left, run.right, run.end = min(run.left, letter.left), max(run.right, letter.right), i + 1
                # The run follows each letter that is not a superscript, because a scan may be skewed.
                if letter.size >= 0.9 * run.size:
                    run.baseline, run.size = letter.baseline, letter.size
                continue
        run = runs[count]
        run.left, run.right, run.baseline, run.size = letter.left, letter.right, letter.baseline, letter.size
        run.first, run.end, run.rotation = i, i + 1, letter.rotation
        count += 1
    return runs[:count][_argsort_by_baseline(runs[:count])]


@inline
def _continues_slanted_run(letters: StructArray, i: int, first: int) -> bool:
    """Return whether a letter is near the one before it, and further along the direction of their run."""
    letter, before = letters[i], letters[i - 1]
    rise, earlier_rise = letter.baseline - before.baseline, before.baseline - letters[first].baseline
    return bool(math.hypot(letter.left - before.left, rise) < 2 * letter.size and rise * earlier_rise >= 0)


@inline
def _are_on_one_line(a: StructRow, b: StructRow) -> bool:
    overlap = min(a.baseline + DESCENT * a.size, b.baseline + DESCENT * b.size) - max(
        a.baseline - ASCENT * a.size, b.baseline - ASCENT * b.size
    )
    small, large = min(a.size, b.size), max(a.size, b.size)
    return bool(overlap > 0.5 * small and (large < 2 * small or abs(a.baseline - b.baseline) < 0.2 * small))


@kernel
def _find_right_neighbours(items: StructArray) -> StructArray:
    """Return the index of each item's right neighbour on the same line, or -1.

    The items are runs or phrases, sorted by baseline. Two are neighbours only if each is the other's nearest.
    """
    count = len(items)
    right, left = np.full(count, -1, np.int32), np.full(count, -1, np.int32)
    right_distance, left_distance = np.full(count, np.inf), np.full(count, np.inf)
    for i in range(count):
        for j in range(i + 1, count):
            if items[j].rotation != items[i].rotation or items[j].baseline - items[i].baseline > 1.2 * items[i].size:
                break
            a, b = (i, j) if items[i].left + items[i].right < items[j].left + items[j].right else (j, i)
            gap = items[b].left - items[a].right
            if gap < -0.6 * max(items[a].size, items[b].size) or not _are_on_one_line(items[a], items[b]):
                continue
            distance = gap + abs(items[a].baseline - items[b].baseline)
            if distance < right_distance[a]:
                right[a], right_distance[a] = b, distance
            if distance < left_distance[b]:
                left[b], left_distance[b] = a, distance
    for a in range(count):
        if right[a] >= 0 and left[right[a]] != a:
            right[a] = -1
    return right


@kernel
def _measure_phrase(letters: StructArray, letter_indices: StructArray, phrase: StructRow) -> None:
    """Set a phrase's extent, and give it the size, baseline and style of most of its letters."""
    typical, votes = letters[letter_indices[0]], 0
    bold = italic = monospace = in_math_font = scripts = 0
    phrase.left, phrase.right, phrase.rotation = typical.left, typical.right, typical.rotation
    phrase.first_drawn = phrase.last_drawn = letter_indices[0]
    for i in letter_indices:
        letter = letters[i]
        phrase.left, phrase.right = min(phrase.left, letter.left), max(phrase.right, letter.right)
        phrase.first_drawn, phrase.last_drawn = min(phrase.first_drawn, i), max(phrase.last_drawn, i)
        bold += letter.style & BOLD != 0
        italic += letter.style & ITALIC != 0
        monospace += letter.style & MONOSPACE != 0
        in_math_font += letter.style & MATH != 0
        if votes == 0:  # This is the Boyer-Moore majority vote.
            typical = letter
        votes += 1 if abs(letter.size - typical.size) < 0.05 * typical.size else -1
    phrase.baseline, phrase.size = typical.baseline, typical.size
    min_count = MIN_STYLE_SHARE * len(letter_indices)
    middle, same_font = letters[letter_indices[len(letter_indices) // 2]], 0
    for i in letter_indices:
        same_font += letters[i].font_hash == middle.font_hash
        scripts += abs(letters[i].baseline - typical.baseline) > 0.1 * typical.size
    phrase.font_hash, phrase.colour, phrase.rank = middle.font_hash, middle.colour, middle.rank
    phrase.bold_share, phrase.italic_share = bold / len(letter_indices), italic / len(letter_indices)
    phrase.math_share, phrase.script_share = in_math_font / len(letter_indices), scripts / len(letter_indices)
    if same_font < min_count:
        phrase.font_hash = 0
    phrase.style = BOLD * (bold >= min_count) | ITALIC * (italic >= min_count) | MONOSPACE * (monospace >= min_count)


@kernel
def _convert_superscripts(letters: StructArray, letter_indices: StructArray, phrase: StructRow) -> None:
    """Convert raised digits to superscripts, and put a space between a footnote mark and the word before it.

    After a word of one or two letters, or after 10, the digits are an exponent and get no space: m², 10³.
    """
    word_length = 0  # This counts the characters of the current word.
    for k in range(len(letter_indices)):
        letter, before = letters[letter_indices[k]], letters[letter_indices[k - 1]]
        if letter.space or (k and letter.left - before.right > WORD_GAP * phrase.size):
            word_length = 0
        is_raised = (
            letter.size < MAX_SUPERSCRIPT_SCALE * phrase.size
            and phrase.baseline - letter.baseline > MIN_SUPERSCRIPT_RISE * phrase.size
        )
        following = letters[letter_indices[min(k + 1, len(letter_indices) - 1)]]
        is_minus = letter.code in _MINUS_SIGNS and _is_digit(following.code) and following.size < 1.05 * letter.size
        if is_raised and (is_minus or _is_digit(letter.code)):
            letter.code = _SUPERSCRIPT_MINUS if is_minus else _SUPERSCRIPTS[letter.code - _ZERO]
            if word_length and before.size > letter.size:
                is_ten = word_length == 2 and before.code == _ZERO and letters[letter_indices[k - 2]].code == _ZERO + 1
                is_exponent = is_ten or (
                    word_length <= MAX_SYMBOL_LENGTH and character_classes(before.code) & CASED_LETTER != 0
                )
                letter.space = 0 if is_exponent else PRINTED_SPACE
        elif is_raised and word_length > MAX_SYMBOL_LENGTH and before.size > letter.size:
            if character_classes(letter.code) & character_classes(before.code) & LOWER:
                letter.space = PRINTED_SPACE  # A raised letter after a whole word is a mark too, unlike in 1st or Mme.
        elif (
            word_length > 0
            and (word_length == k or (word_length == 1 and character_classes(before.code) & LOWER))
            and before.size < MAX_SUPERSCRIPT_SCALE * letter.size
            and before.baseline < letter.baseline - 1
        ):
            letter.space = PRINTED_SPACE  # A space follows the mark that starts a footnote.
        word_length = 0 if letter.code == _SLASH else word_length + 1  # A slash starts a new word, as in kg/m².


@inline
def _is_digit(code: int) -> bool:
    return _ZERO <= code <= _ZERO + 9


@kernel
def _join_spaced_capitals(letters: StructArray, letter_indices: StructArray) -> None:
    """Join capitals that were typed with a space after each one, as in C O M P A R E C E N."""
    first = 0
    while first < len(letter_indices):
        end, alphabetical_pairs = first + 1, 0
        while end < len(letter_indices) and _are_spaced_capitals(
            letters[letter_indices[end - 1]], letters[letter_indices[end]]
        ):
            alphabetical_pairs += letters[letter_indices[end]].code == letters[letter_indices[end - 1]].code + 1
            end += 1
        # The second test excludes a list of options such as A B C D E.
        if end - first >= MIN_SPACED_WORD_LENGTH and 2 * alphabetical_pairs < end - first:
            gaps = letters.left[letter_indices[first + 1 : end]] - letters.right[letter_indices[first : end - 1]]
            for k in range(first + 1, end):
                if gaps[k - first - 1] < 1.6 * gaps.min():
                    letters[letter_indices[k]].space = _NO_SPACE
        first = end


@inline
def _are_spaced_capitals(a: StructRow, b: StructRow) -> bool:
    return bool(
        b.space == PRINTED_SPACE and b.left > a.right and character_classes(a.code) & character_classes(b.code) & UPPER
    )


@kernel
def _measure_letter_spacing(letters: StructArray, letter_indices: StructArray) -> float:
    """Return the extra space between the letters of a letter-spaced phrase, in em, or 0 for any other phrase."""
    pairs = wide_pairs = 0
    total = 0.0
    for k in range(1, len(letter_indices)):
        before, letter = letters[letter_indices[k - 1]], letters[letter_indices[k]]
        if character_classes(before.code) & CASED_LETTER and character_classes(letter.code) & CASED_LETTER:
            gap = (letter.left - before.right) / letter.size
            pairs += 1
            if 0.06 < gap < MAX_LETTER_SPACING and letter.space < PRINTED_SPACE:
                wide_pairs, total = wide_pairs + 1, total + gap
            elif pairs - wide_pairs > 8 + wide_pairs:
                return 0.0
    return total / wide_pairs if wide_pairs >= 3 and wide_pairs > 0.7 * pairs else 0.0


@kernel
def _measure_word_gap(letters: StructArray, letter_indices: StructArray) -> float:
    """Return the gap that is a space in this phrase, in em. It is a little less than the widest known space."""
    widest = 0.0
    for k in range(1, len(letter_indices)):
        before, letter = letters[letter_indices[k - 1]], letters[letter_indices[k]]
        if letter.space and character_classes(before.code) & character_classes(letter.code) & LOWER:
            widest = max(widest, (letter.left - before.right) / letter.size)
    return min(max(0.75 * widest, MIN_WORD_GAP), WORD_GAP) if widest else WORD_GAP


@kernel
def _write_words(
    letters: StructArray,
    letter_indices: StructArray,
    word_gap: float,
    codes: StructArray,
    lefts: StructArray,
    code_count: int,
    words: StructArray,
    word_count: int,
) -> tuple[int, int]:
    """Write a phrase's text from `codes[code_count]` and its words from `words[word_count]`. Return the new counts."""
    letter_spacing = 0.0 if word_gap else _measure_letter_spacing(letters, letter_indices)
    trusts_engine = not word_gap and not letter_spacing
    word_gap = word_gap or (WORD_GAP + letter_spacing if letter_spacing else _measure_word_gap(letters, letter_indices))
    for k in range(len(letter_indices)):
        letter, before = letters[letter_indices[k]], letters[letter_indices[k - 1]]
        starts_word = k == 0
        if k:
            gap = (letter.left - words[word_count - 1].right) / max(letter.size, before.size)
            # A space belongs to the glyph that was drawn after it, which is the left one in right-to-left text.
            step = letter_indices[k] - letter_indices[k - 1]
            space = letter.space if step == 1 else before.space if step == -1 else 0
            is_in_number = trusts_engine and _is_digit(before.code) and _is_digit(letter.code)
            starts_word = gap > (DIGIT_GAP if is_in_number else word_gap) or (
                space == PRINTED_SPACE and gap > -0.1 + letter_spacing
            )
            starts_word |= trusts_engine and space == GUESSED_SPACE and gap > 0.02
            if starts_word and gap < MAX_LIGATURE_GAP:
                is_second_letter = k > 1 and letters[letter_indices[k - 2]].left == before.left
                starts_word = not (is_second_letter or 0xFB00 <= before.code <= 0xFB06)
            if starts_word and letter.code >= FIRST_COMBINING_MARK:
                unspaced = character_classes(letter.code) & character_classes(before.code) & UNSPACED
                starts_word = not character_classes(letter.code) & MARK and (not unspaced or gap > 0.45)
            starts_word &= space != _NO_SPACE and (letter.rotation != OBLIQUE or space == PRINTED_SPACE)
        if starts_word:
            if k:
                codes[code_count], lefts[code_count] = _SPACE, words[word_count - 1].right
                code_count += 1
            word = words[word_count]
            word.left, word.right, word.start, word.style = letter.left, letter.right, code_count, letter.style
            word_count += 1
        codes[code_count], codes[code_count + 1] = letter.code, letter.accent
        lefts[code_count] = lefts[code_count + 1] = letter.left
        code_count += 1 + (letter.accent != 0)
        word = words[word_count - 1]
        word.right, word.end = max(word.right, letter.right), code_count
    return code_count, word_count
