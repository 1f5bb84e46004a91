"""Merges runs of letters that are printed over each other: to imitate bold or a shadow, or to complete each other."""

import numpy as np

from corpus.model.glyphs import StructArray, StructRow
from corpus.util.jit import inline, kernel

MAX_SHIFT = 0.15  # em between a letter and its overprint
MIN_OVERLAP = 0.2  # em; runs that overlap less are neighbours
MIN_SPACE_WIDTH = 0.1  # em


@kernel
def merge_overprinted_runs(letters: StructArray, runs: StructArray) -> StructArray:
    """Return the letters without repeats, and with those of merged runs from left to right.

    The runs are sorted by baseline. If none are merged, the result is `letters` itself.
    """
    groups, is_repeat = runs.first.copy(), np.zeros(len(letters), np.bool_)  # A group is named by one of its letters.
    is_merged = np.zeros(len(runs), np.bool_)
    for i, a in enumerate(runs):
        for j in range(i + 1, len(runs)):
            b = runs[j]
            if b.rotation != a.rotation or b.baseline - a.baseline > MAX_SHIFT * a.size:
                break
            overlap = min(a.right, b.right) - max(a.left, b.left)
            needed = min(MIN_OVERLAP * a.size, 0.6 * (a.right - a.left), 0.6 * (b.right - b.left))
            if overlap > needed and abs(a.size - b.size) < 0.05 * a.size and _match_letters(letters, a, b, is_repeat):
                is_merged[i] = is_merged[j] = True
                groups[groups == max(groups[i], groups[j])] = min(groups[i], groups[j])
    if not is_merged.any():
        return letters
    keys = np.arange(len(letters)) * 1e6
    for run in np.flatnonzero(is_merged):
        for k in range(runs[run].first, runs[run].end):
            keys[k] = groups[run] * 1e6 + min(max(letters[k].left + 1e4, 1.0), 1e5)
    order = np.argsort(keys, kind="mergesort")
    order = order[~is_repeat[order]]
    merged = letters[order]
    for k in range(1, len(merged)):  # A space in one run may be where the other run has a letter.
        if keys[order[k]] % 1e6 and abs(merged[k].left - merged[k - 1].right) < MIN_SPACE_WIDTH * merged[k].size:
            merged[k].space = 0
    return merged


@kernel
def _match_letters(letters: StructArray, a: StructRow, b: StructRow, is_repeat: StructArray) -> bool:
    """Return whether each letter of the later run repeats one of the earlier, or fills a gap. If so, mark repeats."""
    earlier, later = (a, b) if a.first < b.first else (b, a)
    repeats, first = np.zeros(later.end - later.first, np.bool_), earlier.first
    for k in range(later.first, later.end):
        letter, collides = letters[k], False
        while first < earlier.end and letters[first].right < letter.left - MAX_SHIFT * letter.size:
            first += 1
        for other in letters[first : earlier.end]:
            if other.left > letter.right + MAX_SHIFT * letter.size:
                break
            is_same = other.code == letter.code and abs(other.left - letter.left) < MAX_SHIFT * letter.size
            repeats[k - later.first] |= is_same
            collides |= _covers_half(letter, other)
        if collides and not repeats[k - later.first]:
            return False
    is_repeat[later.first : later.end] |= repeats
    return True


@inline
def _covers_half(a: StructRow, b: StructRow) -> bool:
    return bool(2 * (min(a.right, b.right) - max(a.left, b.left)) > min(a.right - a.left, b.right - b.left))
