"""Links the lines of a page into stacks (lines directly below each other), and cuts the stacks into paragraphs."""

import numpy as np

from corpus.model.glyphs import StructArray, StructRow
from corpus.stages.layout.letters import ASCENT, DESCENT
from corpus.stages.layout.lines import MAX_INDENT
from corpus.stages.layout.model.labels import Label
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
        ("label", "u1"),
        ("indented", "?"),  # Its first line starts further right than its second.
        ("reaches_margin", "?"),  # Its last line is as long as the column allows.
    ],
    align=True,
)

MAX_PITCH = 2.8  # em from baseline to baseline; double spacing is about 2.3
MAX_EQUATION_PITCH = 3.0  # em between the baselines of two parts of an equation that were drawn one after the other
SIZE_JUMP = 1.1  # size ratio; lines that differ by more have different margins
MIN_INDENT = 0.7  # em
LABEL_WEIGHT = 2.8  # how much a change of label between two lines adds to the logit that a paragraph starts
MIN_PROSE_WIDTH = 15.0  # em
CERTAIN_LOGIT = 4.0  # The model must be this certain to start a paragraph in the middle of a sentence.
MIN_FREE_WIDTH = 8.0  # em; a sentence that ends this far from the right margin ends its paragraph
MARGIN_WINDOW = 6  # This many lines before and after a line show where its margins are.
_EQUATION, _PARAGRAPH = int(Label.EQUATION), int(Label.PARAGRAPH)
# Text with these labels is left over from a table, a figure or the furniture, so a part of its votes is for PARAGRAPH.
_LEFTOVERS = tuple(map(int, (Label.TABLE_BODY, Label.TABLE_HEADER, Label.FIGURE_TEXT, Label.FURNITURE)))
LEFTOVER_SHARE = 0.3
_HEADING, _TITLE = int(Label.HEADING), int(Label.TITLE)


@kernel
def find_paragraphs(lines: StructArray, votes: StructArray, line_gap: float) -> tuple[StructArray, StructArray]:
    """Return the paragraphs, and the indices of their lines in order. A `line_gap` of 0 adapts to the text."""
    below = _link_lines(lines, line_gap or MAX_PITCH)
    _link_equation_parts(lines, below)
    is_top = np.ones(len(lines), np.bool_)
    is_top[below[below >= 0]] = False
    paragraphs, order = np.empty(len(lines), PARAGRAPH), np.empty(len(lines), np.int32)
    count = end = 0
    for top in np.flatnonzero(is_top):
        first, line = end, int(top)
        while line >= 0:
            order[end] = line
            line = int(below[line])
            end += 1
        stack, start = lines[order[first:end]], 0
        for k in range(1, len(stack)):
            stack[k].starts_block -= LABEL_WEIGHT * np.log(
                _agreement(votes[order[first + k - 1]], votes[order[first + k]])
            )
        for k in range(1, len(stack) + 1):
            if k == len(stack) or _starts_paragraph(stack, k):
                _fill_paragraph(paragraphs[count], stack, start, k)
                paragraphs[count].first, paragraphs[count].end = first + start, first + k
                paragraphs[count].label = _elect_label(votes, order[first + start : first + k])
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
        is_only_pair = j >= 0 and above[j] == i and not has_several_below[i] and not has_several_above[j]
        if not is_only_pair or lines[i].role != lines[j].role or _EQUATION in (lines[i].label, lines[j].label):
            below[i] = -1
    return below


@kernel
def _link_equation_parts(lines: StructArray, below: StructArray) -> None:
    """Link the parts of each equation in the order in which they were drawn. Typesetters draw them in reading order."""
    order = np.argsort(lines.first_drawn.astype(np.int64))
    for k in range(1, len(order)):
        a, b = lines[order[k - 1]], lines[order[k]]
        is_near = abs(b.baseline - a.baseline) < MAX_EQUATION_PITCH * max(a.size, b.size) and a.rotation == b.rotation
        if a.label == b.label == _EQUATION and a.role == b.role and is_near:
            below[order[k - 1]] = order[k]


@inline
def _agreement(a: StructArray, b: StructArray) -> float:
    """Return the share of two lines' votes that are for the same labels."""
    total_a, total_b, shared = a.sum(), b.sum(), 1e-6
    for label in range(len(a)):
        shared += min(a[label] / total_a, b[label] / total_b)
    return shared


@inline
def _elect_label(votes: StructArray, members: StructArray) -> int:
    totals = np.zeros(votes.shape[1])
    for line in members:
        for label in range(len(totals)):
            totals[label] += votes[line, label]
    for label in _LEFTOVERS:
        totals[_PARAGRAPH], totals[label] = totals[_PARAGRAPH] + LEFTOVER_SHARE * totals[label], 0
    totals[_HEADING], totals[_TITLE] = totals[_HEADING] + totals[_TITLE], 0
    return int(totals.argmax())


@inline
def _find_margins(stack: StructArray, k: int) -> tuple[float, float]:
    """Return the left and right margins around line `k`, from the nearby lines that have its font size."""
    left, right = stack[k].left, stack[k].right
    for near in stack[max(k - MARGIN_WINDOW, 0) : k + MARGIN_WINDOW + 1]:
        if max(near.size, stack[k].size) < SIZE_JUMP * min(near.size, stack[k].size):
            left, right = min(left, near.left), max(right, near.right)
    return left, right


@inline
def _starts_paragraph(stack: StructArray, k: int) -> bool:
    above, line = stack[k - 1], stack[k]
    if line.label == _EQUATION:
        return False
    if above.has_filler or (above.rank != line.rank and above.font_hash != line.font_hash):
        return True
    left, right = _find_margins(stack, k - 1)
    ends_early, is_long = right - above.right > MIN_FREE_WIDTH * line.size, right - left > MIN_PROSE_WIDTH * line.size
    if line.starts_block > 0:
        is_mid_sentence = line.starts_lower and not above.ends_sentence and is_long and not ends_early
        return not (is_mid_sentence and line.starts_block < CERTAIN_LOGIT)
    is_left_aligned = above.left - left < MAX_INDENT * line.size and not above.right_to_left
    return bool(above.ends_sentence and ends_early and is_left_aligned and line.label == _PARAGRAPH)


@kernel
def _fill_paragraph(paragraph: StructRow, stack: StructArray, start: int, end: int) -> None:
    """Fill a PARAGRAPH record from the lines `stack[start:end]`."""
    first, last = stack[start], stack[end - 1]
    paragraph.left, paragraph.right, paragraph.style = first.left, first.right, first.style
    paragraph.first_drawn, paragraph.last_drawn = first.first_drawn, last.last_drawn
    paragraph.font_hash, paragraph.rank = first.font_hash, first.rank
    paragraph.top, paragraph.bottom = np.inf, -np.inf
    for line in stack[start:end]:
        paragraph.left, paragraph.right = min(paragraph.left, line.left), max(paragraph.right, line.right)
        paragraph.top = min(paragraph.top, line.baseline - ASCENT * line.size)
        paragraph.bottom = max(paragraph.bottom, line.baseline + DESCENT * line.size)
        paragraph.style &= line.style
        if line.font_hash != first.font_hash:
            paragraph.font_hash = 0
    paragraph.size, paragraph.rotation = stack[(start + end - 1) // 2].size, first.rotation
    paragraph.role, paragraph.marker = first.role, first.marker
    paragraph.indented = end - start > 1 and first.left > stack[start + 1].left + MIN_INDENT * first.size
    left, right = _find_margins(stack, end - 1)
    paragraph.reaches_margin = (
        not last.has_filler
        and right - last.right < max(0.15 * (right - left), 2 * last.size)
        and right - left > 10 * last.size
    )
