"""Finds the rules, the grids of rules and the graphics in what is drawn on a page.

A mark is a drawn shape that is neither a rule nor the shading behind text. A graphic is a cluster of nearby marks.
"""

from typing import NamedTuple

import numpy as np

from corpus.model.geometry import boxes_overlap
from corpus.model.glyphs import CURVED, FILLED, IMAGE, STROKED, StructArray
from corpus.stages.layout.letters import to_upright
from corpus.util.jit import inline, kernel

MAX_RULE_THICKNESS = 3.5  # points; a narrower filled rectangle is a rule
MAX_RULE_SLANT = 1.0  # points by which a rule may slant
TOUCH_TOLERANCE = 3.0  # points; rules that miss each other by less than this still touch
MIN_RULE_LENGTH = 5.0  # points
MAX_FILLS = 1500  # per page; more filled rectangles than this are the pixels of an image
MIN_FULL_WIDTH_RULES = 5  # A frame with this many full-width rules is a grid, even if it has no vertical rule inside.
ROW_HEIGHT = 16.0  # points; a vertical rule must be longer than one row to count as a column divider
MAX_MARK_GAP = 10.0  # points between two marks of one graphic
MAX_FILL_AREA = 0.7  # share of the page; a larger filled rectangle is a background
MAX_MARK_AREA = 0.8  # share of the page; a larger mark is a background, or the scan under a text layer
MERGE_WINDOW = 200  # graphics; a new mark is compared only with this many of the latest ones
WHITE = 0xFFFFFF
# There are three kinds of mark: a curve or slanted line, a filled rectangle without text, and an image. Each value is
# also the column of `PageDrawing.graphics` that counts that kind.
CURVE_MARK, BAR_MARK, IMAGE_MARK = 4, 5, 6

_boxes_overlap = inline(boxes_overlap)


class PageDrawing(NamedTuple):
    """What is drawn on a page, in upright coordinates. Each box is left, top, right, bottom."""

    horizontals: StructArray  # [n, 3]: y, left, right, sorted by y. The edges of shading count as rules.
    verticals: StructArray  # [n, 3]: x, top, bottom
    grids: StructArray  # [n, 5]: the box of connected rules, and the number of drawn column dividers inside it
    graphics: StructArray  # [n, 7]: the box of a cluster of marks, and the number of marks of each kind
    fills: StructArray  # [n, 5]: the box and the colour of a filled rectangle


@kernel
def read_drawing(points: StructArray, phrases: StructArray, rotation: int, width: float, height: float) -> PageDrawing:
    """Find the rules, grids and graphics among the drawn points of a page."""
    horizontal_segments, vertical_segments, fills, marks = _classify_paths(points, rotation, width, height)
    drawn_verticals = _merge_segments(vertical_segments)
    fill_boxes = np.empty((min(len(fills), MAX_FILLS), 5))
    for i, fill in enumerate(fills[:MAX_FILLS]):
        fill_boxes[i] = fill
        left, top, right, bottom, _ = fill
        x, y = (left + right) / 2, (top + bottom) / 2
        if (right - left) * (bottom - top) > MAX_FILL_AREA * width * height:
            continue
        if not _contains_text(phrases, rotation, left, top, right, bottom):
            marks.append((left, top, right, bottom, float(BAR_MARK)))
        for edge, outside in ((top, top - 1), (bottom, bottom + 1)):
            if not _is_shaded(fills, x, outside, fill[4]):
                horizontal_segments.append((edge, left, right))
        for edge, outside in ((left, left - 1), (right, right + 1)):
            if not _is_shaded(fills, outside, y, fill[4]):
                vertical_segments.append((edge, top, bottom))
    horizontals, verticals = _merge_segments(horizontal_segments), _merge_segments(vertical_segments)
    return PageDrawing(
        horizontals,
        verticals,
        _find_grids(horizontals, verticals, drawn_verticals),
        _cluster_marks(marks, width * height),
        fill_boxes,
    )


Segments = list[tuple[float, float, float]]
TaggedBoxes = list[tuple[float, float, float, float, float]]  # The fifth value is a colour or a kind of mark.


@kernel
def _classify_paths(
    points: StructArray, rotation: int, width: float, height: float
) -> tuple[Segments, Segments, TaggedBoxes, TaggedBoxes]:
    """Sort the drawn paths into horizontal rule segments, vertical rule segments, filled rectangles and marks."""
    horizontal_segments, vertical_segments = [(0.0, 0.0, 0.0) for _ in range(0)], [(0.0, 0.0, 0.0) for _ in range(0)]
    fills, marks = [(0.0, 0.0, 0.0, 0.0, 0.0) for _ in range(0)], [(0.0, 0.0, 0.0, 0.0, 0.0) for _ in range(0)]
    thin_verticals = [(0.0, 0.0, 0.0, 0.0) for _ in range(0)]
    xs, ys = np.empty(len(points)), np.empty(len(points))
    for i, point in enumerate(points):
        xs[i], ys[i] = to_upright(point.x, point.y, rotation, width, height)
    end = 0
    while end < len(points):
        first, paint, colour = end, points[end].paint, float(points[end].colour)
        left, top, right, bottom, is_slanted = xs[first], ys[first], xs[first], ys[first], False
        end += 1
        while end < len(points) and not points[end].starts:
            left, top, right, bottom = min(left, xs[end]), min(top, ys[end]), max(right, xs[end]), max(bottom, ys[end])
            is_slanted |= min(abs(xs[end] - xs[end - 1]), abs(ys[end] - ys[end - 1])) > MAX_RULE_SLANT
            end += 1
        if not paint or end - first < 2 or not right - left + bottom - top < 1e6:
            continue
        if paint == FILLED and not is_slanted and _extend_last_fill(fills, left, top, right, bottom, colour):
            continue
        if min(right - left, bottom - top) < MAX_RULE_THICKNESS:
            if bottom - top < MAX_RULE_THICKNESS:
                horizontal_segments.append(((top + bottom) / 2, left, right))
            if right - left < MAX_RULE_THICKNESS:
                thin_verticals.append(((left + right) / 2, top, bottom, colour if paint == FILLED else -1.0))
        elif paint & (CURVED | IMAGE) or is_slanted:
            marks.append((left, top, right, bottom, float(IMAGE_MARK if paint & IMAGE else CURVE_MARK)))
        else:
            if paint & STROKED:
                for i in range(first + 1, end):
                    if abs(ys[i] - ys[i - 1]) <= MAX_RULE_SLANT:
                        horizontal_segments.append((ys[i], min(xs[i - 1], xs[i]), max(xs[i - 1], xs[i])))
                    else:
                        vertical_segments.append((xs[i], min(ys[i - 1], ys[i]), max(ys[i - 1], ys[i])))
            if paint & FILLED and colour != WHITE:
                fills.append((left, top, right, bottom, colour))
    for x, top, bottom, colour in thin_verticals:
        if colour <= 0 or not _is_part_of_shading(fills, top, bottom, colour):
            vertical_segments.append((x, top, bottom))
    return horizontal_segments, vertical_segments, fills, marks


@inline
def _extend_last_fill(fills: TaggedBoxes, left: float, top: float, right: float, bottom: float, colour: float) -> bool:
    """Widen the last fill if this rectangle continues it, and return whether it did.

    This is needed because a shaded row is often drawn cell by cell.
    """
    if not fills:
        return False
    x0, y0, x1, y1, last_colour = fills[-1]
    if last_colour != colour or abs(y0 - top) + abs(y1 - bottom) > 2 or not x0 <= left < x1 + 0.3:
        return False
    fills[-1] = (x0, y0, max(x1, right), y1, colour)
    return True


@kernel
def _is_part_of_shading(fills: TaggedBoxes, top: float, bottom: float, colour: float) -> bool:
    """Return whether a thin rectangle is a narrow cell of a shaded row, and therefore not a rule."""
    for i in range(min(len(fills), MAX_FILLS)):
        if fills[i][4] == colour and fills[i][1] - 2 < top and bottom < fills[i][3] + 2:
            return True
    return False


@kernel
def _is_shaded(fills: TaggedBoxes, x: float, y: float, colour: float) -> bool:
    for i in range(min(len(fills), MAX_FILLS)):
        left, top, right, bottom, fill_colour = fills[i]
        if top <= y <= bottom and left <= x <= right and fill_colour == colour:
            return True
    return False


@kernel
def _contains_text(phrases: StructArray, rotation: int, left: float, top: float, right: float, bottom: float) -> bool:
    for phrase in phrases:  # Numba has no generator expressions.
        if (
            top < phrase.baseline <= bottom + 1
            and phrase.left < right
            and left < phrase.right
            and phrase.rotation == rotation
        ):
            return True
    return False


@kernel
def _merge_segments(segments: Segments) -> StructArray:
    """Merge the segments that continue each other into rules, and drop the rules that are too short."""
    rules, count = np.empty((len(segments), 3)), 0
    segments.sort()
    first = 0
    while first < len(segments):
        end = first + 1
        while end < len(segments) and segments[end][0] - segments[first][0] < 2:
            end += 1
        collinear = [(start, stop, position) for position, start, stop in segments[first:end]]
        collinear.sort()
        first_rule = count
        for start, stop, position in collinear:
            if count > first_rule and start <= rules[count - 1, 2] + TOUCH_TOLERANCE:
                rules[count - 1, 2] = max(rules[count - 1, 2], stop)
            else:
                rules[count, 0], rules[count, 1], rules[count, 2] = position, start, stop
                count += 1
        first = end
    return rules[:count][rules[:count, 2] - rules[:count, 1] >= MIN_RULE_LENGTH]


@inline
def _find_root(parents: StructArray, i: int) -> int:
    """Return the root of element `i` in a union-find forest."""
    while parents[i] != i:
        parents[i] = parents[parents[i]]
        i = parents[i]
    return i


@kernel
def _find_grids(horizontals: StructArray, verticals: StructArray, drawn_verticals: StructArray) -> StructArray:
    """Group the rules that touch each other, and return the groups that form a grid."""
    count = len(horizontals)
    parents, boxes = np.arange(count + len(verticals)), np.empty((count + len(verticals), 4))
    for i in range(count):
        y, left, right = horizontals[i, 0], horizontals[i, 1], horizontals[i, 2]
        boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3] = left, y, right, y
        for j in range(len(verticals)):
            if (
                left - TOUCH_TOLERANCE <= verticals[j, 0] <= right + TOUCH_TOLERANCE
                and verticals[j, 1] - TOUCH_TOLERANCE <= y <= verticals[j, 2] + TOUCH_TOLERANCE
            ):
                parents[_find_root(parents, count + j)] = _find_root(parents, i)
    for j in range(len(verticals)):
        boxes[count + j, 0] = boxes[count + j, 2] = verticals[j, 0]
        boxes[count + j, 1], boxes[count + j, 3] = verticals[j, 1], verticals[j, 2]
    for i in range(len(boxes)):
        _grow_box(boxes, _find_root(parents, i), boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3])
    is_grid = np.zeros(len(boxes), np.bool_)
    for j in range(len(verticals)):
        root = _find_root(parents, count + j)
        is_grid[root] |= boxes[root, 0] + 2 * TOUCH_TOLERANCE < verticals[j, 0] < boxes[root, 2] - 2 * TOUCH_TOLERANCE
    full_width_rules = np.zeros(len(boxes))
    for i in range(count):
        root = _find_root(parents, i)
        full_width_rules[root] += horizontals[i, 2] - horizontals[i, 1] > 0.9 * (boxes[root, 2] - boxes[root, 0])
    boxes = boxes[is_grid | (full_width_rules >= MIN_FULL_WIDTH_RULES)]
    grids = np.zeros((len(boxes), 5))
    for i in range(len(boxes)):
        for side in range(4):
            grids[i, side] = boxes[i, side]
        for j in range(len(drawn_verticals)):
            inside = boxes[i, 0] + 2 * TOUCH_TOLERANCE < drawn_verticals[j, 0] < boxes[i, 2] - 2 * TOUCH_TOLERANCE
            overlap = min(drawn_verticals[j, 2], boxes[i, 3]) - max(drawn_verticals[j, 1], boxes[i, 1])
            grids[i, 4] += inside and overlap > max(0.5 * (boxes[i, 3] - boxes[i, 1]), ROW_HEIGHT)
    return grids


@inline
def _grow_box(boxes: StructArray, i: int, left: float, top: float, right: float, bottom: float) -> None:
    """Grow box `i` so that it contains the given box."""
    boxes[i, 0], boxes[i, 1] = min(boxes[i, 0], left), min(boxes[i, 1], top)
    boxes[i, 2], boxes[i, 3] = max(boxes[i, 2], right), max(boxes[i, 3], bottom)


@kernel
def _cluster_marks(marks: TaggedBoxes, page_area: float) -> StructArray:
    """Cluster nearby marks into graphics."""
    graphics, count = np.zeros((len(marks) + 1, 7)), 0
    for left, top, right, bottom, kind in marks:
        if (right - left) * (bottom - top) > MAX_MARK_AREA * page_area:
            continue
        new = graphics[count]
        new[:] = 0
        new[0], new[1], new[2], new[3], new[int(kind)] = left, top, right, bottom, 1
        i = count - 1
        while i >= max(count - MERGE_WINDOW, 0):
            old = graphics[i]
            if _boxes_overlap(old, new, MAX_MARK_GAP):
                _grow_box(graphics, count, old[0], old[1], old[2], old[3])
                for column in range(CURVE_MARK, IMAGE_MARK + 1):
                    new[column] += old[column]
                for column in range(7):
                    old[column], graphics[count - 1, column] = graphics[count - 1, column], new[column]
                count -= 1
                new, i = graphics[count], count
            i -= 1
        count += 1
    return graphics[:count].copy()
