"""Adds text that is turned by a quarter, such as the header of a narrow column, to the phrases of a table."""

import numpy as np

from corpus.model.glyphs import OBLIQUE, StructArray
from corpus.stages.layout.letters import ASCENT, DESCENT, to_upright
from corpus.stages.layout.lines import BODY
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables.area import Bounds
from corpus.stages.layout.tables.chunks import mask_inside

MAX_HEADER_GAP = 2.0  # em from a turned header down to the table


def add_turned_phrases(layout: PageLayout, indices: StructArray, box: Bounds) -> tuple[StructArray, ...]:
    """Return the indices, the records and the heights of a table's phrases, sorted by baseline.

    A turned phrase becomes an upright one with the same box, on the first line beside it. Only it has a height.
    """
    phrases, (left, top, right, bottom) = layout.phrases, box
    turned: dict[int, Bounds] = {}
    if phrases[0]["rotation"] != phrases[-1]["rotation"]:
        rotations = phrases["rotation"]
        is_turned = (rotations % 2 != layout.rotation % 2) & (rotations != OBLIQUE) & (layout.roles == BODY)
        for index in np.flatnonzero(is_turned).tolist():
            x0, _, x1, y1 = bounds = _find_upright_box(layout, index)
            if left < (x0 + x1) / 2 < right and top - MAX_HEADER_GAP * (x1 - x0) < y1 < bottom:
                turned[index] = bounds
    if not turned:
        return indices, phrases.take(indices), np.zeros(len(indices))
    # Upright headers may stand beside turned ones.
    beside = mask_inside(layout, (left, min(bounds[1] for bounds in turned.values()), right, top))
    upright = np.union1d(indices, np.flatnonzero(beside))
    indices = np.append(upright, list(turned))
    records, heights = phrases.take(indices), np.zeros(len(indices))
    baselines = phrases["baseline"][upright].tolist()
    for k, (x0, y0, x1, y1) in enumerate(turned.values(), len(upright)):
        record, depth = records[k], DESCENT * (x1 - x0)
        baseline = next((y for y in baselines if y0 < y < y1 + depth), y1 - depth)
        record["left"], record["right"], record["baseline"], heights[k] = x0, x1, baseline, baseline + depth - y0
    order = records["baseline"].argsort(kind="stable")
    return indices[order], records[order], heights[order]


def _find_upright_box(layout: PageLayout, index: int) -> Bounds:
    """Return the box of a turned phrase in the coordinates of the table."""
    left, right, baseline, size, rotation = layout.phrases[["left", "right", "baseline", "size", "rotation"]][
        index
    ].item()
    page_size = (layout.height, layout.width) if rotation & 1 else (layout.width, layout.height)
    corners = (left, baseline - ASCENT * size), (right, baseline + DESCENT * size)
    xs, ys = zip(*(to_upright(x, y, (layout.rotation - rotation) % 4, *page_size) for x, y in corners), strict=True)
    return min(xs), min(ys), max(xs), max(ys)
