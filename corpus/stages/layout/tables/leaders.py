"""Separates leaders from words. A leader is a row of dots that leads the eye from a label to its value."""

from corpus.model.glyphs import MONOSPACE, StructArray, StructRow
from corpus.stages.layout.tables.numbers import is_number
from corpus.util.jit import inline, kernel

MIN_LEADER_DOTS = 4  # Fewer dots are an ellipsis, or stand for a missing value.
MAX_DOT_GAP = 1.6  # em between the single dots of a leader
MAX_WORD_GAP = 0.7  # em between other parts of a leader, and from a label to a short leader
DOT_WIDTH = 0.5  # times the width of an average character; this locates a leader inside a word
_DOTS = tuple(map(ord, ".·_"))
_ELLIPSIS = ord("…")


@inline
def _count_dots(code: int) -> int:
    return 3 if code == _ELLIPSIS else int(code in _DOTS)


@kernel
def split_at_leaders(words: StructArray, index: int, codes: StructArray) -> int:
    """Split the last word, `words[index]`, around the leaders in it and set `dots`. Return the new number of words."""
    word = words[index]
    start, end, left, right = word.start, word.end, word.left, word.right
    dot_width = 1.0 if word.style & MONOSPACE else DOT_WIDTH
    total_width, total_dots, has_text = 0.0, 0, False
    for k in range(start, end):
        dots = _count_dots(codes[k])
        total_width += dots * dot_width if dots else 1.0
        total_dots += dots
        has_text |= not dots
    word.dots = 0 if has_text else total_dots
    if not has_text or total_dots < MIN_LEADER_DOTS:
        return index + 1
    count, k, x, scale = index, start, left, (right - left) / total_width
    while k < end:
        first, dots = k, 0
        while k < end and _count_dots(codes[k]):
            dots += _count_dots(codes[k])
            k += 1
        k = max(k, first + 1)
        leader_dots = dots if dots >= MIN_LEADER_DOTS else 0
        if count == index or leader_dots or words[count - 1].dots:
            words[count] = word
            words[count].start, words[count].left, words[count].dots = first, x, leader_dots
            count += 1
        x += scale * (dots * dot_width if dots else 1.0)
        words[count - 1].end, words[count - 1].right = k, x
    return count


@kernel
def mark_leaders(words: StructArray, codes: StructArray) -> None:
    """Set `is_leader`. In a table with leaders, even the few dots that fit after a long label are one."""
    has_leaders, first = False, 0
    while first < len(words):
        end, dots = first + 1, words[first].dots
        while dots and end < len(words) and words[end].dots and _are_near(words[end - 1], words[end]):
            dots += words[end].dots
            end += 1
        for k in range(first, end):
            words[k].is_leader = dots >= MIN_LEADER_DOTS
        has_leaders |= dots >= MIN_LEADER_DOTS
        first = end
    if has_leaders:
        for k in range(1, len(words)):
            before = words[k - 1]
            if words[k].dots and _are_near(before, words[k]) and not is_number(codes[before.start : before.end]):
                words[k].is_leader |= before.is_leader or not before.dots


@inline
def _are_near(a: StructRow, b: StructRow) -> bool:
    return bool(a.line == b.line and b.left - a.right < (MAX_DOT_GAP if b.dots == 1 else MAX_WORD_GAP) * a.size)
