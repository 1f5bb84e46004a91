"""Distinguishes the lines of running text (prose) from the lines of tables and figures."""

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.characters import LOWER, RIGHT_TO_LEFT, UNSPACED, character_classes
from corpus.stages.layout.lines import BODY, marker_kind
from corpus.util.jit import inline, kernel

MIN_PROSE_WIDTH = 12.0  # em; even a line of a narrow column is this wide
MIN_PROSE_WORDS = 4  # per line
MAX_PROSE_PITCH = 2.5  # em between baselines
MIN_PROSE_LINES = 3


@kernel
def find_prose(phrases: StructArray, codes: StructArray) -> StructArray:
    """Return a mask of the phrases that are prose: several wide lines below each other, with sentences across them."""
    count = len(phrases)
    below, has_above = np.full(count, -1), np.zeros(count, np.bool_)
    for i in range(count):
        a = phrases[i]
        if not _is_wide(a, codes):
            continue
        for j in range(i + 1, count):
            b = phrases[j]
            if b.rotation != a.rotation or b.baseline - a.baseline > MAX_PROSE_PITCH * a.size:
                break
            if b.baseline - a.baseline > 0.5 * a.size and b.left < a.right and a.left < b.right:
                if abs(b.left - a.left) < 4 * a.size and abs(b.size - a.size) < 0.1 * a.size and not has_above[j]:
                    below[i], has_above[j] = j, True
                break
    prose = np.zeros(count, np.bool_)
    for top in np.flatnonzero((below >= 0) & ~has_above):
        first = top
        while first >= 0:  # Each iteration takes one run of lines that end at about the same margin.
            line_count, lowercase_starts, last = 1, 0, first
            while (
                below[last] >= 0
                and phrases[last].right > max(phrases[first].right, phrases[below[last]].right) - 6 * phrases[last].size
            ):
                lowercase_starts += _starts_mid_sentence(phrases[below[last]], codes)
                last = below[last]
                line_count += 1
            if (line_count >= MIN_PROSE_LINES and 3 * lowercase_starts >= line_count - 1) or (
                line_count == 2 and lowercase_starts and phrases[last].next < 0 and phrases[first].next < 0
            ):
                while first != last:
                    prose[first], first = True, below[first]
                prose[last] = True
            first = below[last]
    return prose


@inline
def _starts_mid_sentence(phrase: StructArray, codes: StructArray) -> bool:
    """In a script without capitals, any line may start in the middle of a sentence."""
    return character_classes(codes[phrase.start]) & (LOWER | RIGHT_TO_LEFT | UNSPACED) != 0


@inline
def _is_wide(phrase: StructArray, codes: StructArray) -> bool:
    has_words = phrase.end_word - phrase.first_word >= MIN_PROSE_WORDS
    has_words |= character_classes(codes[(phrase.start + phrase.end) // 2]) & UNSPACED != 0
    return bool(has_words and phrase.right - phrase.left > MIN_PROSE_WIDTH * phrase.size)


@kernel
def find_cell_rows(
    phrases: StructArray, codes: StructArray, roles: StructArray, is_prose: StructArray, rotation: int
) -> StructArray:
    """Return the rows that consist of several phrases that are not prose.

    The array has the shape [n, 5]: left, right, baseline, font size and number of cells.
    """
    rows, count = np.empty((len(phrases), 5)), 0
    is_available = (roles == BODY) & ~is_prose & (phrases.rotation == rotation)
    has_left_neighbour = np.zeros(len(phrases), np.bool_)
    for i in np.flatnonzero(is_available & (phrases.next >= 0)):
        has_left_neighbour[phrases[i].next] = True
    for first in np.flatnonzero(is_available & ~has_left_neighbour):
        cells, last = 1, first
        while phrases[last].next >= 0 and is_available[phrases[last].next]:
            phrase = phrases[last]
            is_marker = phrase.end_word - phrase.first_word == 1 and marker_kind(codes[phrase.start : phrase.end]) > 0
            cells += not (is_marker and cells == 1)
            last = phrase.next
        if cells > 1:
            rows[count] = (
                phrases[first].left,
                phrases[last].right,
                phrases[last].baseline,
                phrases[last].size,
                np.float32(cells),
            )
            count += 1
    return rows[:count][np.argsort(rows[:count, 2], kind="mergesort")]
