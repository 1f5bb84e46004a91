"""Finds the reading order with a recursive XY-cut: it cuts the page along white space into rows and columns.

Where both cuts are possible, the drawing order decides, because most programs draw text in reading order.
"""

import numpy as np

from corpus.model.glyphs import OBLIQUE, StructArray
from corpus.stages.layout.lines import FOOTER, HEADER
from corpus.util.jit import kernel

OVERLAP_TOLERANCE = 0.25  # em; boxes that overlap by less than this still count as separated


@kernel
def find_reading_order(boxes: StructArray, rotation: int, right_to_left: bool) -> StructArray:
    """Return the indices of the boxes in this order: header, body in the page's main rotation, other text, footer."""
    groups = np.empty(len(boxes), np.int32)
    for i, box in enumerate(boxes):
        body_group = 1 + (np.int64(box.rotation) - rotation) % (OBLIQUE + 1)
        groups[i] = 0 if box.role == HEADER else OBLIQUE + 2 if box.role == FOOTER else body_group
    order, count = np.empty(len(boxes), np.int64), 0
    pending = [np.flatnonzero(groups == group) for group in range(OBLIQUE + 2, -1, -1)]
    while pending:
        region = pending.pop()
        parts = _cut_region(boxes, region, right_to_left) if len(region) > 1 else [region]
        if len(parts) > 1:
            pending.extend(parts[::-1])
            continue
        for i in region[np.argsort(boxes.first_drawn[region], kind="mergesort")]:
            order[count] = i
            count += 1
    return order


@kernel
def _cut_region(boxes: StructArray, region: StructArray, right_to_left: bool) -> list[StructArray]:
    """Cut a region once, into rows or into columns, and return the parts in reading order."""
    region = region[np.argsort(boxes.top[region], kind="mergesort")]
    row_cuts = _find_gaps(boxes.top[region], boxes.bottom[region], boxes["size"][region])
    confirmed_cuts = _confirm_by_drawing_order(boxes[region], row_cuts)
    if len(confirmed_cuts):
        return _split_at(region, confirmed_cuts)
    columns = _split_at_gutter(boxes, region)
    if len(columns) > 1:
        return columns[::-1] if right_to_left else columns
    # Rows that share a gutter stay together, to be read as columns.
    cuts, first = [0 for _ in range(0)], 0
    for k, row_cut in enumerate(row_cuts):
        end = row_cuts[k + 1] if k + 1 < len(row_cuts) else len(region)
        if len(_split_at_gutter(boxes, region[first:end])) == 1:
            cuts.append(row_cut)
            first = row_cut
    return _split_at(region, np.array(cuts, np.int64))


@kernel
def _find_gaps(starts: StructArray, ends: StructArray, sizes: StructArray) -> StructArray:
    """Return the indices of the intervals that begin after all earlier ones have ended. They are sorted by start."""
    is_gap, furthest_end = np.zeros(len(starts), np.bool_), ends[0]
    for i in range(1, len(starts)):
        is_gap[i] = starts[i] > furthest_end - OVERLAP_TOLERANCE * sizes[i]
        furthest_end = max(furthest_end, ends[i])
    return np.flatnonzero(is_gap)


@kernel
def _confirm_by_drawing_order(boxes: StructArray, row_cuts: StructArray) -> StructArray:
    """Return the cuts for which everything above was drawn before everything below.

    The result is empty if the columns were drawn together, one line of each at a time.
    """
    known = boxes.first_drawn >= 0  # A figure without text has no position in the drawing order.
    by_drawing = boxes[known][np.argsort(boxes.first_drawn[known], kind="mergesort")]
    interleaved = np.count_nonzero(by_drawing.first_drawn[1:] < by_drawing.last_drawn[:-1])
    if interleaved > 0.25 * len(boxes):
        return row_cuts[:0]
    earliest_below = np.where(known, boxes.first_drawn, 2**31)
    for i in range(len(boxes) - 2, -1, -1):
        earliest_below[i] = min(earliest_below[i], earliest_below[i + 1])
    agrees, latest = np.zeros(len(boxes), np.bool_), -1
    for i in range(len(boxes)):
        agrees[i] = latest < earliest_below[i] and known[i] and known[i - 1]
        latest = max(latest, boxes[i].first_drawn)
    return row_cuts[agrees[row_cuts]]


@kernel
def _split_at_gutter(boxes: StructArray, region: StructArray) -> list[StructArray]:
    """Split the region in two at its leftmost gutter that has text side by side. Without one, return it whole."""
    region = region[np.argsort(boxes.left[region], kind="mergesort")]
    tops, bottoms = boxes.top[region], boxes.bottom[region]
    for cut in _find_gaps(boxes.left[region], boxes.right[region], boxes["size"][region]):
        if max(tops[:cut].min(), tops[cut:].min()) < min(bottoms[:cut].max(), bottoms[cut:].max()):
            return [region[:cut].copy(), region[cut:].copy()]
    return [region]


@kernel
def _split_at(region: StructArray, cuts: StructArray) -> list[StructArray]:
    parts, first = [region[:0].copy() for _ in range(0)], 0
    for cut in cuts:
        parts.append(region[first:cut].copy())
        first = cut
    parts.append(region[first:].copy())
    return parts
