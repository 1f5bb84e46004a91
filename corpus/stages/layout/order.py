"""Reading order: cuts the page along white space, again and again, into rows and columns.

Where it could be cut either way, the order in which it was drawn decides: most programs draw as one reads.
"""

import numpy as np

from corpus.model.glyphs import OBLIQUE, StructArray
from corpus.stages.layout.lines import FOOTER, HEADER
from corpus.util.jit import kernel

OVERLAP = 0.25  # em by which boxes may overlap, and still have white space between them


@kernel
def reading_order(boxes: StructArray, rotation: int, right_to_left: bool) -> StructArray:
    """The numbers of the boxes: the header, the body in the page's main direction, other text, the footer."""
    groups = np.empty(len(boxes), np.int32)
    for i, box in enumerate(boxes):
        in_body = 1 + (np.int64(box.rotation) - rotation) % (OBLIQUE + 1)
        groups[i] = 0 if box.role == HEADER else OBLIQUE + 2 if box.role == FOOTER else in_body
    order, count = np.empty(len(boxes), np.int64), 0
    pending = [np.flatnonzero(groups == group) for group in range(OBLIQUE + 2, -1, -1)]
    while pending:
        region = pending.pop()
        parts = _cut(boxes, region, right_to_left) if len(region) > 1 else [region]
        if len(parts) > 1:
            pending.extend(parts[::-1])
            continue
        for i in region[np.argsort(boxes.first_drawn[region], kind="mergesort")]:
            order[count] = i
            count += 1
    return order


@kernel
def _cut(boxes: StructArray, region: StructArray, right_to_left: bool) -> list[StructArray]:
    region = region[np.argsort(boxes.top[region], kind="mergesort")]
    rows = _gaps(boxes.top[region], boxes.bottom[region], boxes["size"][region])
    drawn_rows = _in_drawing_order(boxes[region], rows)
    if len(drawn_rows):
        return _split(region, drawn_rows)
    columns = _columns(boxes, region)
    if len(columns) > 1:
        return columns[::-1] if right_to_left else columns
    # Rows that share a gutter stay together, to be read as columns.
    cuts, first = [0 for _ in range(0)], 0
    for k, row in enumerate(rows):
        end = rows[k + 1] if k + 1 < len(rows) else len(region)
        if len(_columns(boxes, region[first:end])) == 1:
            cuts.append(row)
            first = row
    return _split(region, np.array(cuts, np.int64))


@kernel
def _gaps(starts: StructArray, ends: StructArray, sizes: StructArray) -> StructArray:
    """For intervals sorted by start: those that begin after all earlier ones have ended."""
    clear, reach = np.zeros(len(starts), np.bool_), ends[0]
    for i in range(1, len(starts)):
        clear[i] = starts[i] > reach - OVERLAP * sizes[i]
        reach = max(reach, ends[i])
    return np.flatnonzero(clear)


@kernel
def _in_drawing_order(boxes: StructArray, rows: StructArray) -> StructArray:
    """The cuts with all above drawn before all below. None if columns were drawn line by line across."""
    known = boxes.first_drawn >= 0  # a picture without text has no place in that order
    by_drawing = boxes[known][np.argsort(boxes.first_drawn[known], kind="mergesort")]
    interleaved = np.count_nonzero(by_drawing.first_drawn[1:] < by_drawing.last_drawn[:-1])
    if interleaved > 0.25 * len(boxes):
        return rows[:0]
    earliest_below = np.where(known, boxes.first_drawn, 2**31)
    for i in range(len(boxes) - 2, -1, -1):
        earliest_below[i] = min(earliest_below[i], earliest_below[i + 1])
    agrees, latest = np.zeros(len(boxes), np.bool_), -1
    for i in range(len(boxes)):
        agrees[i] = latest < earliest_below[i] and known[i] and known[i - 1]
        latest = max(latest, boxes[i].first_drawn)
    return rows[agrees[rows]]


@kernel
def _columns(boxes: StructArray, region: StructArray) -> list[StructArray]:
    """The region in two, at its leftmost gutter that has text side by side; or else whole."""
    region = region[np.argsort(boxes.left[region], kind="mergesort")]
    tops, bottoms = boxes.top[region], boxes.bottom[region]
    for cut in _gaps(boxes.left[region], boxes.right[region], boxes["size"][region]):
        if max(tops[:cut].min(), tops[cut:].min()) < min(bottoms[:cut].max(), bottoms[cut:].max()):
            return [region[:cut].copy(), region[cut:].copy()]
    return [region]


@kernel
def _split(region: StructArray, cuts: StructArray) -> list[StructArray]:
    parts, first = [region[:0].copy() for _ in range(0)], 0
    for cut in cuts:
        parts.append(region[first:cut].copy())
        first = cut
    parts.append(region[first:].copy())
    return parts
