"""Tells the lines of running text from those of tables and figures."""

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.characters import LOWER, classes_of
from corpus.stages.layout.lines import BODY, marker_kind
from corpus.util.jit import inline, kernel

PROSE_WIDTH, PROSE_WORDS = 12.0, 4  # em and words: the least in a line of a narrow column
PROSE_PITCH = 2.5  # em
PROSE_LINES = 3


@kernel
def find_prose(phrases: StructArray, codes: StructArray) -> StructArray:
    """Marks the lines of paragraphs: several wide lines under each other, with sentences that run on."""
    count = len(phrases)
    below, has_above = np.full(count, -1), np.zeros(count, np.bool_)
    for i in range(count):
        a = phrases[i]
        for j in range(i + 1, count if _is_wide(a) else 0):
            b = phrases[j]
            if b.rotation != a.rotation or b.base - a.base > PROSE_PITCH * a.size:
                break
            if b.base - a.base > 0.5 * a.size and b.left < a.right and a.left < b.right:
                if abs(b.left - a.left) < 4 * a.size and abs(b.size - a.size) < 0.1 * a.size and not has_above[j]:
                    below[i], has_above[j] = j, True
                break
    prose = np.zeros(count, np.bool_)
    for top in np.flatnonzero((below >= 0) & ~has_above):
        first = top
        while first >= 0:  # each stretch of lines that end at about the same margin
            lines, running_on, last = 1, 0, first
            while (
                below[last] >= 0
                and phrases[last].right > max(phrases[first].right, phrases[below[last]].right) - 6 * phrases[last].size
            ):
                last = below[last]
                lines += 1
                running_on += classes_of(codes[phrases[last].start]) & LOWER != 0
            if (lines >= PROSE_LINES and 3 * running_on >= lines - 1) or (
                lines == 2 and running_on and phrases[last].next < 0 and phrases[first].next < 0
            ):
                while first != last:
                    prose[first], first = True, below[first]
                prose[last] = True
            first = below[last]
    return prose


@inline
def _is_wide(phrase: StructArray) -> bool:
    return bool(
        phrase.right - phrase.left > PROSE_WIDTH * phrase.size and phrase.end_word - phrase.first_word >= PROSE_WORDS
    )


@kernel
def rows_of_cells(
    phrases: StructArray, codes: StructArray, roles: StructArray, prose: StructArray, rotation: int
) -> StructArray:
    """[n, 5]: left, right, baseline, size and number of cells of each row of phrases that are not prose."""
    rows, count = np.empty((len(phrases), 5)), 0
    free = (roles == BODY) & ~prose & (phrases.rotation == rotation)
    follows = np.zeros(len(phrases), np.bool_)
    for i in np.flatnonzero(free & (phrases.next >= 0)):
        follows[phrases[i].next] = True
    for first in np.flatnonzero(free & ~follows):
        cells, last = 1, first
        while phrases[last].next >= 0 and free[phrases[last].next]:
            one = phrases[last]
            is_marker = one.end_word - one.first_word == 1 and marker_kind(codes[one.start : one.end]) > 0
            cells += not (is_marker and cells == 1)
            last = one.next
        if cells > 1:
            rows[count] = (
                phrases[first].left,
                phrases[last].right,
                phrases[last].base,
                phrases[last].size,
                np.float32(cells),
            )
            count += 1
    return rows[:count][np.argsort(rows[:count, 2], kind="mergesort")]
