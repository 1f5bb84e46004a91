"""Erases the rows of dashes or dots with which notaries fill up lines.

If they are left in, Tesseract misreads the whole line around them.
"""

from itertools import pairwise

import numpy as np
from PIL import Image

# A mark is one dash or dot.
MARK_HALF_HEIGHT = 0.012  # inches; a mark is shorter than the lower-case letters of 5-point type
BAND_HALF_HEIGHT = 0.055  # inches; the band around a mark must have no other ink
MAX_MARK_WIDTH = 0.14  # inches
MAX_MARK_GAP = 0.1  # inches
MIN_MARKS = 5
MIN_INK_CONTRAST = 60  # grey levels darker than the background


def remove_filler(image: Image.Image, dpi: float) -> Image.Image:
    """Return a copy of a greyscale image in which rows of dashes or dots are painted in the background colour."""
    levels = np.array(image)
    background = int(np.median(levels[::8, ::8]))
    mark_radius, band_radius = max(round(MARK_HALF_HEIGHT * dpi), 1), round(BAND_HALF_HEIGHT * dpi)
    # The rows are flattened below. An added column of ink at the right separates the marks of consecutive rows.
    is_ink = np.pad(
        levels < background - MIN_INK_CONTRAST,
        ((band_radius + 1, band_radius), (0, 1)),
        constant_values=((False, False), (True, True)),
    )
    ink_above, rows = is_ink.astype(np.uint8), np.arange(len(levels)) + band_radius + 1
    for above, row_sums in pairwise(ink_above):  # This is ten times quicker than cumsum. Differences survive overflow.
        row_sums += above
    mark_ink = (ink_above[rows + mark_radius] - ink_above[rows - mark_radius - 1]).ravel()
    has_other_ink = (ink_above[rows + band_radius] - ink_above[rows - band_radius - 1]).ravel() > mark_ink
    starts, ends = (
        np.flatnonzero(np.diff((mark_ink > 0) & ~has_other_ink, prepend=False, append=False)).reshape(-1, 2).T
    )
    is_mark = (
        (ends - starts < MAX_MARK_WIDTH * dpi) & ~has_other_ink[starts - 1] & ~has_other_ink[ends % len(has_other_ink)]
    )
    is_linked = is_mark[:-1] & is_mark[1:] & (starts[1:] - ends[:-1] < MAX_MARK_GAP * dpi)
    other_ink = np.flatnonzero(has_other_ink)
    is_linked &= other_ink.searchsorted(starts[1:]) == other_ink.searchsorted(ends[:-1])
    for first, last in np.flatnonzero(np.diff(is_linked, prepend=False, append=False)).reshape(-1, 2).tolist():
        if last + 1 - first >= MIN_MARKS:
            widths = ends[first : last + 1] - starts[first : last + 1]
            median_width = np.median(widths)
            if widths[0] < 3 * mark_radius:  # Keep a full stop before the filler.
                first += 1
            if widths[-1] > 1.6 * median_width:  # Keep a minus sign after a dot leader.
                last -= 1
            row, left = divmod(int(starts[first]), is_ink.shape[1])
            right = left + int(ends[last] - starts[first])
            levels[max(row - mark_radius - 1, 0) : row + mark_radius + 2, max(left - 1, 0) : right + 1] = background
    return Image.fromarray(levels)
