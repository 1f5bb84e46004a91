"""Numba kernels that find the connected patches of ink in an image, and the neighbours of each patch."""

import numpy as np

from corpus.util.jit import kernel


@kernel
def _find_root(parents: np.ndarray, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@kernel
def find_components(is_ink: np.ndarray, min_run: int) -> np.ndarray:
    """Return a row for each connected patch: its left, top, right and bottom, and its number of pixels.

    Ink counts only where at least `min_run` pixels of it follow each other in a row.
    """
    height, width = is_ink.shape
    capacity = height
    for y in range(height):
        for x in range(1, width):
            capacity += is_ink[y, x] > is_ink[y, x - 1]
    boxes, parents = np.empty((capacity, 5), np.int64), np.arange(capacity)
    spans, count, row_start = np.empty((capacity, 2), np.int64), 0, 0
    for y in range(height):
        above, row_start, x = row_start, count, 0
        while x < width:
            start = x
            while x < width and is_ink[y, x]:
                x += 1
            if x - start >= min_run:
                spans[count, 0], spans[count, 1] = start, x
                box = boxes[count]
                box[0], box[1], box[2], box[3], box[4] = start, y, x, y + 1, x - start
                while above < row_start and spans[above, 1] < start:
                    above += 1
                for other in range(above, row_start):
                    if spans[other, 0] > x:
                        break
                    root = _find_root(parents, other)
                    if root != count:
                        parents[root] = count
                        box[0], box[1] = min(box[0], boxes[root, 0]), min(box[1], boxes[root, 1])
                        box[2], box[4] = max(box[2], boxes[root, 2]), box[4] + boxes[root, 4]
                count += 1
            x += 1
    kept = 0
    for run in range(count):
        if parents[run] == run:
            for side in range(5):
                boxes[kept, side] = boxes[run, side]
            kept += 1
    return boxes[:kept]


@kernel
def find_right_neighbours(boxes: np.ndarray, max_gap: int) -> np.ndarray:
    """Return for each box the index of the next box to its right, or -1 if none of a similar height is near.

    The boxes must be sorted by their left edges.
    """
    neighbours = np.full(len(boxes), -1)
    for index in range(len(boxes)):
        top, right, bottom = boxes[index, 1], boxes[index, 2], boxes[index, 3]
        for other in range(index + 1, len(boxes)):
            if boxes[other, 0] > right + max_gap:
                break
            overlap = min(bottom, boxes[other, 3]) - max(top, boxes[other, 1])
            if 2 * overlap >= max(bottom - top, boxes[other, 3] - boxes[other, 1]):
                neighbours[index] = other
                break
    return neighbours


def compile_ink_kernels() -> None:
    find_right_neighbours(find_components(np.ones((1, 1), bool), 1), 1)
