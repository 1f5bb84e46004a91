"""Stacks the lines of a page, and cuts the stacks into paragraphs."""

import numpy as np

from corpus.model.glyphs import BOLD, StructArray, StructRow
from corpus.stages.layout.letters import ASCENT, DESCENT
from corpus.stages.layout.lines import BULLETED
from corpus.util.jit import inline, kernel

PARAGRAPH = np.dtype(
    [
        ("left", "f4"),
        ("top", "f4"),
        ("right", "f4"),
        ("bottom", "f4"),
        ("size", "f4"),
        ("first", "i4"),  # its lines, in the list that comes with the paragraphs
        ("end", "i4"),
        ("first_drawn", "i4"),
        ("last_drawn", "i4"),
        ("font_hash", "u4"),
        ("rank", "u1"),
        ("style", "u1"),
        ("rotation", "u1"),
        ("role", "u1"),
        ("marker", "u1"),
        ("indented", "?"),  # its first line starts further right than its second
        ("full", "?"),  # its last line reaches the margin
    ],
    align=True,
)

MAX_PITCH = 2.8  # em from baseline to baseline; double spacing is about 2.3
PITCH_JUMP = 1.17  # times the pitch of the lines around: more is space between paragraphs
SIZE_JUMP = 1.1  # a line this much larger or smaller starts a new paragraph
INDENT = 0.7  # em
NEAR_LINES = 6  # lines before and after, that show where a stack's margins are


@kernel
def find_paragraphs(lines: StructArray, line_gap: float) -> tuple[StructArray, StructArray]:
    """The paragraphs, and the numbers of their lines in order. With a `line_gap` of 0 it adapts."""
    below = _stack(lines, line_gap or MAX_PITCH)
    is_top = np.ones(len(lines), np.bool_)
    is_top[below[below >= 0]] = False
    usual_pitch = np.inf if line_gap else _usual_pitch(lines, below)
    paragraphs, order = np.empty(len(lines), PARAGRAPH), np.empty(len(lines), np.int32)
    count = end = 0
    for top in np.flatnonzero(is_top):
        first, line = end, int(top)
        while line >= 0:
            order[end] = line
            line = int(below[line])
            end += 1
        stack, start = lines[order[first:end]], 0
        for k in range(1, len(stack) + 1):
            if k == len(stack) or _starts_paragraph(stack, start, k, usual_pitch):
                _describe(paragraphs[count], stack, start, k)
                paragraphs[count].first, paragraphs[count].end = first + start, first + k
                count, start = count + 1, k
    return paragraphs[:count], order


@kernel
def _stack(lines: StructArray, max_pitch: float) -> StructArray:
    """The line under each line, where it has just one, and is the only line over that one; or else -1."""
    below, above = np.full(len(lines), -1, np.int32), np.full(len(lines), -1, np.int32)
    forked, merged = np.zeros(len(lines), np.bool_), np.zeros(len(lines), np.bool_)
    for i in range(len(lines)):
        a = lines[i]
        for j in range(i + 1, len(lines)):
            b = lines[j]
            if b.rotation != a.rotation or b.base - a.base > max_pitch * a.size:
                break
            if b.base - a.base < 0.5 * min(a.size, b.size) or min(a.right, b.right) <= max(a.left, b.left):
                continue
            if below[i] < 0:
                below[i] = j
            elif b.base - lines[below[i]].base < 0.5 * b.size:
                forked[i] = True
            merged[j] = above[j] >= 0 and a.base - lines[above[j]].base < 0.5 * a.size
            above[j] = i
    for i in range(len(lines)):
        j = int(below[i])
        if j >= 0 and (forked[i] or merged[j] or above[j] != i or lines[i].role != lines[j].role):
            below[i] = -1
    return below


@kernel
def _usual_pitch(lines: StructArray, below: StructArray) -> float:
    """In em, between lines that seem to be in the middle of a sentence."""
    pitches = [
        (lines[j].base - lines[i].base) / lines[i].size
        for i, j in enumerate(below)
        if j >= 0 and not lines[i].ends_sentence and lines[j].starts_lower
    ]
    return float(np.sort(np.array(pitches))[len(pitches) // 2]) if pitches else 1.25


@inline
def _margins(stack: StructArray, k: int) -> tuple[float, float]:
    """Left and right, around line `k`, of the lines in its size."""
    left, right = stack[k].left, stack[k].right
    for near in stack[max(k - NEAR_LINES, 0) : k + NEAR_LINES + 1]:
        if max(near.size, stack[k].size) < SIZE_JUMP * min(near.size, stack[k].size):
            left, right = min(left, near.left), max(right, near.right)
    return left, right


@kernel
def _starts_paragraph(stack: StructArray, start: int, k: int, usual_pitch: float) -> bool:
    """Whether line `k` ends the paragraph that began at line `start`."""
    a, b = stack[k - 1], stack[k]
    size, pitch = max(a.size, b.size), b.base - a.base
    mid_sentence = b.starts_lower and not a.ends_sentence
    if size > (1.25 if mid_sentence else SIZE_JUMP) * min(a.size, b.size) or b.marker == BULLETED:
        return True

    if a.filled or (b.tabbed and not mid_sentence):
        return True

    tightest = np.inf
    if k - start >= 2:
        tightest = a.base - stack[k - 2].base
    elif k + 1 < len(stack) and abs(stack[k + 1].size - b.size) < 0.1 * size:
        tightest = stack[k + 1].base - b.base
    if usual_pitch < np.inf and pitch > PITCH_JUMP * max(tightest, size) + (0.5 * size if mid_sentence else 0):
        return True
    if k - start < 2 and not mid_sentence and pitch > PITCH_JUMP * max(usual_pitch, 1.25) * size:
        return True

    left, right = _margins(stack, k - 1)
    room = a.left - left if a.right_to_left else right - a.right
    centred = abs(a.left + a.right - b.left - b.right) < size and abs(a.left - b.left) > 0.5 * size
    short = room > b.first_width + size and not centred
    if mid_sentence:
        return bool(short and room > 0.5 * (right - left) and b.left < a.left + size)
    if short and (a.ends_sentence or b.marker or room > max(b.first_width + 3 * size, 0.2 * (right - left))):
        return True
    restyled = (
        (a.style ^ b.style) & BOLD or (a.font_hash != b.font_hash and a.font_hash and b.font_hash) or a.rank != b.rank
    )
    if restyled and (
        a.ends_sentence
        or short
        or centred
        or (k - start == 1 and (max(room, right - b.right) > size or a.rank or b.marker))
    ):
        return True
    hangs = k - start == 1 and abs(b.left - a.text_left) < 0.3 * size
    if b.marker and (a.ends_sentence or (stack[start].marker and abs(b.left - stack[start].left) < size)):
        return not (hangs and a.marker)
    if centred or a.right_to_left or hangs:
        return False
    if b.left > a.left + INDENT * size:  # a first-line indent, unless it is the second line that hangs
        returns = k + 1 < len(stack) and stack[k + 1].left < b.left - INDENT * size
        return bool(a.ends_sentence and (k - start > 1 or (returns and b.right > right - 2 * size)))
    return bool(b.left < a.left - INDENT * size and k - start > 1 and (a.ends_sentence or stack[start].left < a.left))


@kernel
def _describe(paragraph: StructRow, stack: StructArray, start: int, end: int) -> None:
    first, last = stack[start], stack[end - 1]
    paragraph.left, paragraph.right, paragraph.style = first.left, first.right, first.style
    paragraph.first_drawn, paragraph.last_drawn = first.first_drawn, last.last_drawn
    paragraph.font_hash, paragraph.rank = first.font_hash, first.rank
    for line in stack[start:end]:
        paragraph.left, paragraph.right = min(paragraph.left, line.left), max(paragraph.right, line.right)
        paragraph.style &= line.style
        paragraph.font_hash *= line.font_hash == first.font_hash
    paragraph.top, paragraph.bottom = first.base - ASCENT * first.size, last.base + DESCENT * last.size
    paragraph.size, paragraph.rotation = stack[(start + end - 1) // 2].size, first.rotation
    paragraph.role, paragraph.marker = first.role, first.marker
    paragraph.indented = end - start > 1 and first.left > stack[start + 1].left + INDENT * first.size
    left, right = _margins(stack, end - 1)
    paragraph.full = (
        not last.filled
        and right - last.right < max(0.15 * (right - left), 2 * last.size)
        and right - left > 10 * last.size
    )
