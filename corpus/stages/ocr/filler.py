"""Wipes out rows of dashes or dots, with which notaries fill lines. Tesseract misreads the whole line around them."""

import numpy as np
from PIL import Image

# In inches: half the height of a mark, half that of the clear band around it, the widest mark and the widest gap.
# A mark is lower than the small letters of 5-point type.
THIN, CLEAR, WIDEST, GAP = 0.012, 0.055, 0.14, 0.1
LEAST_MARKS = 5
INK = 60  # grey levels below the paper


def without_filler(image: Image.Image, dpi: float) -> Image.Image:
    levels = np.array(image)
    paper, thin, clear = int(np.median(levels[::8, ::8])), max(round(THIN * dpi), 1), round(CLEAR * dpi)
    # A column of ink at the side keeps one row's marks apart from the next row's.
    is_ink = np.pad(levels < paper - INK, ((clear + 1, clear), (0, 1)), constant_values=((False, False), (True, True)))
    above, rows = np.cumsum(is_ink, axis=0, dtype=np.uint16), np.arange(len(levels)) + clear + 1
    inside = (above[rows + thin] - above[rows - thin - 1]).ravel()
    is_blocked = (above[rows + clear] - above[rows - clear - 1]).ravel() > inside
    starts, ends = np.flatnonzero(np.diff((inside > 0) & ~is_blocked, prepend=False, append=False)).reshape(-1, 2).T
    blocked = np.cumsum(is_blocked, dtype=np.int32)
    is_mark = (ends - starts < WIDEST * dpi) & ~is_blocked[starts - 1] & ~is_blocked[ends % len(is_blocked)]
    linked = is_mark[:-1] & is_mark[1:] & (starts[1:] - ends[:-1] < GAP * dpi)
    linked &= blocked[starts[1:]] == blocked[ends[:-1] - 1]
    for first, last in np.flatnonzero(np.diff(linked, prepend=False, append=False)).reshape(-1, 2).tolist():
        if last + 1 - first >= LEAST_MARKS:
            widths = ends[first : last + 1] - starts[first : last + 1]
            usual = np.median(widths)
            first += int(widths[0] < 3 * thin)  # a full stop
            last -= int(widths[-1] > 1.6 * usual)  # a minus sign, after leading dots
            row, left = divmod(int(starts[first]), is_ink.shape[1])
            right = left + int(ends[last] - starts[first])
            levels[max(row - thin - 1, 0) : row + thin + 2, max(left - 1, 0) : right + 1] = paper
    return Image.fromarray(levels)
