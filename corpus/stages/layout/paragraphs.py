"""Links the lines of a page into stacks (lines directly below each other), and cuts the stacks into paragraphs."""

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
        ("first", "i4"),  # the range of its lines in the line order that `find_paragraphs` returns
        ("end", "i4"),
        ("first_drawn", "i4"),
        ("last_drawn", "i4"),
        ("font_hash", "u4"),
        ("rank", "u1"),
        ("style", "u1"),
        ("rotation", "u1"),
        ("role", "u1"),
        ("marker", "u1"),
        ("indented", "?"),  # Its first line starts further right than its second.
        ("reaches_margin", "?"),  # Its last line is as long as the column allows.
    ],
    align=True,
)

MAX_PITCH = 2.8  # em from baseline to baseline; double spacing is about 2.3
DEFAULT_PITCH = 1.25  # em; this is ordinary single spacing
PITCH_JUMP = 1.17  # times the pitch of the nearby lines; a larger pitch is the space between paragraphs
SIZE_JUMP = 1.1  # size ratio; a line that is this much larger or smaller starts a new paragraph
MIN_INDENT = 0.7  # em
MARGIN_WINDOW = 6  # This many lines before and after a line show where its margins are.


@kernel
def find_paragraphs(lines: StructArray, line_gap: float) -> tuple[StructArray, StructArray]:
    """Return the paragraphs, and the indices of their lines in order. A `line_gap` of 0 adapts to the text."""
    below = _link_lines(lines, line_gap or MAX_PITCH)
    is_top = np.ones(len(lines), np.bool_)
    is_top[below[below >= 0]] = False
    usual_pitch = np.inf if line_gap else _median_pitch(lines, below)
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
                _fill_paragraph(paragraphs[count], stack, start, k)
                paragraphs[count].first, paragraphs[count].end = first + start, first + k
                count, start = count + 1, k
    return paragraphs[:count], order


@kernel
def _link_lines(lines: StructArray, max_pitch: float) -> StructArray:
    """Return the index of the line below each line, or -1.

    Two lines are linked only if the upper has no other line directly below it, and the lower no other directly above.
    """
    below, above = np.full(len(lines), -1, np.int32), np.full(len(lines), -1, np.int32)
    has_several_below, has_several_above = np.zeros(len(lines), np.bool_), np.zeros(len(lines), np.bool_)
    for i in range(len(lines)):
        a = lines[i]
        for j in range(i + 1, len(lines)):
            b = lines[j]
            if b.rotation != a.rotation or b.baseline - a.baseline > max_pitch * a.size:
                break
            if b.baseline - a.baseline < 0.5 * min(a.size, b.size) or min(a.right, b.right) <= max(a.left, b.left):
                continue
            if below[i] < 0:
                below[i] = j
            elif b.baseline - lines[below[i]].baseline < 0.5 * b.size:
                has_several_below[i] = True
            has_several_above[j] = above[j] >= 0 and a.baseline - lines[above[j]].baseline < 0.5 * a.size
            above[j] = i
    for i in range(len(lines)):
        j = int(below[i])
        if j >= 0 and (has_several_below[i] or has_several_above[j] or above[j] != i or lines[i].role != lines[j].role):
            below[i] = -1
    return below


@kernel
def _median_pitch(lines: StructArray, below: StructArray) -> float:
    """Return the median pitch, in em, between lines that seem to break in the middle of a sentence."""
    pitches = [
        (lines[j].baseline - lines[i].baseline) / lines[i].size
        for i, j in enumerate(below)
        if j >= 0 and not lines[i].ends_sentence and lines[j].starts_lower
    ]
    return float(np.sort(np.array(pitches))[len(pitches) // 2]) if pitches else DEFAULT_PITCH


@inline
def _find_margins(stack: StructArray, k: int) -> tuple[float, float]:
    """Return the left and right margins around line `k`, from the nearby lines that have its font size."""
    left, right = stack[k].left, stack[k].right
    for near in stack[max(k - MARGIN_WINDOW, 0) : k + MARGIN_WINDOW + 1]:
        if max(near.size, stack[k].size) < SIZE_JUMP * min(near.size, stack[k].size):
            left, right = min(left, near.left), max(right, near.right)
    return left, right


@kernel
def _starts_paragraph(stack: StructArray, start: int, k: int, usual_pitch: float) -> bool:
    """Return whether line `k` starts a new paragraph. The current paragraph began at line `start`."""
    above, line = stack[k - 1], stack[k]
    size, pitch = max(above.size, line.size), line.baseline - above.baseline
    mid_sentence = line.starts_lower and not above.ends_sentence
    if size > (1.25 if mid_sentence else SIZE_JUMP) * min(above.size, line.size) or line.marker == BULLETED:
        return True

    if above.has_filler or (line.has_tab and not mid_sentence):
        return True

    nearby_pitch = np.inf
    if k - start >= 2:
        nearby_pitch = above.baseline - stack[k - 2].baseline
    elif k + 1 < len(stack) and abs(stack[k + 1].size - line.size) < 0.1 * size:
        nearby_pitch = stack[k + 1].baseline - line.baseline
    if usual_pitch < np.inf and pitch > PITCH_JUMP * max(nearby_pitch, size) + (0.5 * size if mid_sentence else 0):
        return True
    if k - start < 2 and not mid_sentence and pitch > PITCH_JUMP * max(usual_pitch, DEFAULT_PITCH) * size:
        return True

    left, right = _find_margins(stack, k - 1)
    free_width = above.left - left if above.right_to_left else right - above.right
    centred = abs(above.left + above.right - line.left - line.right) < size and abs(above.left - line.left) > 0.5 * size
    ends_early = free_width > line.first_word_width + size and not centred
    if mid_sentence:
        return bool(ends_early and free_width > 0.5 * (right - left) and line.left < above.left + size)
    if ends_early and (
        above.ends_sentence or line.marker or free_width > max(line.first_word_width + 3 * size, 0.2 * (right - left))
    ):
        return True
    style_changes = (
        (above.style ^ line.style) & BOLD
        or (above.font_hash != line.font_hash and above.font_hash and line.font_hash)
        or above.rank != line.rank
    )
    if style_changes and (
        above.ends_sentence
        or ends_early
        or centred
        or (k - start == 1 and (max(free_width, right - line.right) > size or above.rank or line.marker))
    ):
        return True
    is_hanging = k - start == 1 and abs(line.left - above.text_left) < 0.3 * size
    if line.marker and (above.ends_sentence or (stack[start].marker and abs(line.left - stack[start].left) < size)):
        return not (is_hanging and above.marker)
    if centred or above.right_to_left or is_hanging:
        return False
    # This is a first-line indent, unless it is the second line of a hanging indent.
    if line.left > above.left + MIN_INDENT * size:
        next_is_outdented = k + 1 < len(stack) and stack[k + 1].left < line.left - MIN_INDENT * size
        return bool(above.ends_sentence and (k - start > 1 or (next_is_outdented and line.right > right - 2 * size)))
    return bool(
        line.left < above.left - MIN_INDENT * size
        and k - start > 1
        and (above.ends_sentence or stack[start].left < above.left)
    )


@kernel
def _fill_paragraph(paragraph: StructRow, stack: StructArray, start: int, end: int) -> None:
    """Fill a PARAGRAPH record from the lines `stack[start:end]`."""
    first, last = stack[start], stack[end - 1]
    paragraph.left, paragraph.right, paragraph.style = first.left, first.right, first.style
    paragraph.first_drawn, paragraph.last_drawn = first.first_drawn, last.last_drawn
    paragraph.font_hash, paragraph.rank = first.font_hash, first.rank
    for line in stack[start:end]:
        paragraph.left, paragraph.right = min(paragraph.left, line.left), max(paragraph.right, line.right)
        paragraph.style &= line.style
        if line.font_hash != first.font_hash:
            paragraph.font_hash = 0
    paragraph.top, paragraph.bottom = first.baseline - ASCENT * first.size, last.baseline + DESCENT * last.size
    paragraph.size, paragraph.rotation = stack[(start + end - 1) // 2].size, first.rotation
    paragraph.role, paragraph.marker = first.role, first.marker
    paragraph.indented = end - start > 1 and first.left > stack[start + 1].left + MIN_INDENT * first.size
    left, right = _find_margins(stack, end - 1)
    paragraph.reaches_margin = (
        not last.has_filler
        and right - last.right < max(0.15 * (right - left), 2 * last.size)
        and right - left > 10 * last.size
    )
