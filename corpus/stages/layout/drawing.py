"""What a page's drawing says about its layout: rules, the grids that they form, and pictures."""

from typing import NamedTuple

import numpy as np

from corpus.model.glyphs import CURVED, FILLED, IMAGE, STROKED, StructArray
from corpus.stages.layout.letters import upright
from corpus.util.jit import inline, kernel

THIN = 3.5  # points; a narrower filled rectangle is a rule
STRAIGHT = 1.0  # points by which a rule may slant
TOUCH = 3.0  # points by which rules may miss each other
MIN_RULE = 5.0  # points
MAX_FILLS = 1500  # of a page; more are the pixels of a picture
LADDER = 5  # rules across a frame, that make it a grid although nothing divides it downwards
ONE_ROW = 16.0  # points
NEAR = 10.0  # points between the marks of one picture
WHITE = 0xFFFFFF
SKETCH, BAR, PHOTO = 4, 5, 6  # the columns of `pictures` that count each kind of mark


class Drawing(NamedTuple):
    """In the frame of the page's main text. Boxes are left, top, right, bottom."""

    horizontals: StructArray  # [n, 3]: y, left, right, sorted by y. The edges of shading count as rules.
    verticals: StructArray  # [n, 3]: x, top, bottom
    grids: StructArray  # [n, 5]: the boxes of connected rules, and how many drawn ones run down inside
    pictures: StructArray  # [n, 7]: the boxes of neighbouring marks, and their numbers


@kernel
def read_drawing(points: StructArray, phrases: StructArray, rotation: int, width: float, height: float) -> Drawing:
    across, down, fills, marks = _shapes(points, rotation, width, height)
    drawn = _joined(down)
    for fill in fills[:MAX_FILLS]:
        left, top, right, bottom, _ = fill
        x, y = (left + right) / 2, (top + bottom) / 2
        if (right - left) * (bottom - top) > 0.7 * width * height:
            continue
        if not _holds_text(phrases, rotation, left, top, right, bottom):
            marks.append((left, top, right, bottom, float(BAR)))
        for edge, outside in ((top, top - 1), (bottom, bottom + 1)):
            if not _is_shaded(fills, x, outside, fill[4]):
                across.append((edge, left, right))
        for edge, outside in ((left, left - 1), (right, right + 1)):
            if not _is_shaded(fills, outside, y, fill[4]):
                down.append((edge, top, bottom))
    horizontals, verticals = _joined(across), _joined(down)
    return Drawing(horizontals, verticals, _grids(horizontals, verticals, drawn), _pictures(marks, width * height))


Rules = list[tuple[float, float, float]]
Boxes = list[tuple[float, float, float, float, float]]  # with a colour, or a kind of mark


@kernel
def _shapes(points: StructArray, rotation: int, width: float, height: float) -> tuple[Rules, Rules, Boxes, Boxes]:
    """Pieces of horizontal and vertical rules, shaded rectangles, and all other marks."""
    across, down = [(0.0, 0.0, 0.0) for _ in range(0)], [(0.0, 0.0, 0.0) for _ in range(0)]
    fills, marks = [(0.0, 0.0, 0.0, 0.0, 0.0) for _ in range(0)], [(0.0, 0.0, 0.0, 0.0, 0.0) for _ in range(0)]
    slivers = [(0.0, 0.0, 0.0, 0.0) for _ in range(0)]
    xs, ys = np.empty(len(points)), np.empty(len(points))
    for i, point in enumerate(points):
        xs[i], ys[i] = upright(point.x, point.y, rotation, width, height)
    end = 0
    while end < len(points):
        first, paint, colour = end, points[end].paint, float(points[end].colour)
        left, top, right, bottom, slants = xs[first], ys[first], xs[first], ys[first], False
        end += 1
        while end < len(points) and not points[end].starts:
            left, top, right, bottom = min(left, xs[end]), min(top, ys[end]), max(right, xs[end]), max(bottom, ys[end])
            slants |= min(abs(xs[end] - xs[end - 1]), abs(ys[end] - ys[end - 1])) > STRAIGHT
            end += 1
        if not paint or end - first < 2 or not right - left + bottom - top < 1e6:
            continue
        if paint == FILLED and not slants and _extends_fill(fills, left, top, right, bottom, colour):
            continue
        if min(right - left, bottom - top) < THIN:
            if bottom - top < THIN:
                across.append(((top + bottom) / 2, left, right))
            if right - left < THIN:
                slivers.append(((left + right) / 2, top, bottom, colour if paint == FILLED else -1.0))
        elif paint & (CURVED | IMAGE) or slants:
            marks.append((left, top, right, bottom, float(PHOTO if paint & IMAGE else SKETCH)))
        else:
            for i in range(first + 1, end if paint & STROKED else 0):
                if abs(ys[i] - ys[i - 1]) <= STRAIGHT:
                    across.append((ys[i], min(xs[i - 1], xs[i]), max(xs[i - 1], xs[i])))
                else:
                    down.append((xs[i], min(ys[i - 1], ys[i]), max(ys[i - 1], ys[i])))
            if paint & FILLED and colour != WHITE:
                fills.append((left, top, right, bottom, colour))
    for x, top, bottom, colour in slivers:
        if colour <= 0 or not _is_stripe(fills, top, bottom, colour):
            down.append((x, top, bottom))
    return across, down, fills, marks


@inline
def _extends_fill(fills: Boxes, left: float, top: float, right: float, bottom: float, colour: float) -> bool:
    """A shaded row is often drawn cell by cell."""
    if not fills:
        return False
    x0, y0, x1, y1, same = fills[-1]
    if same != colour or abs(y0 - top) + abs(y1 - bottom) > 2 or not x0 <= left < x1 + 0.3:
        return False
    fills[-1] = (x0, y0, max(x1, right), y1, colour)
    return True


@kernel
def _is_stripe(fills: Boxes, top: float, bottom: float, colour: float) -> bool:
    """Whether a sliver is a narrow cell of a shaded row, and so no rule."""
    for i in range(min(len(fills), MAX_FILLS)):
        if fills[i][4] == colour and fills[i][1] - 2 < top and bottom < fills[i][3] + 2:
            return True
    return False


@kernel
def _is_shaded(fills: Boxes, x: float, y: float, colour: float) -> bool:
    for i in range(min(len(fills), MAX_FILLS)):
        left, top, right, bottom, own = fills[i]
        if top <= y <= bottom and left <= x <= right and own == colour:
            return True
    return False


@kernel
def _holds_text(phrases: StructArray, rotation: int, left: float, top: float, right: float, bottom: float) -> bool:
    for phrase in phrases:  # Numba has no generators
        if (
            top < phrase.base <= bottom + 1
            and phrase.left < right
            and left < phrase.right
            and phrase.rotation == rotation
        ):
            return True
    return False


@kernel
def _joined(pieces: Rules) -> StructArray:
    """Pieces that continue each other, as one rule each."""
    rules, count = np.empty((len(pieces), 3)), 0
    pieces.sort()
    first = 0
    while first < len(pieces):
        end = first + 1
        while end < len(pieces) and pieces[end][0] - pieces[first][0] < 2:
            end += 1
        level = [(start, stop, place) for place, start, stop in pieces[first:end]]
        level.sort()
        opened = count
        for start, stop, place in level:
            if count > opened and start <= rules[count - 1, 2] + TOUCH:
                rules[count - 1, 2] = max(rules[count - 1, 2], stop)
            else:
                rules[count, 0], rules[count, 1], rules[count, 2] = place, start, stop
                count += 1
        first = end
    return rules[:count][rules[:count, 2] - rules[:count, 1] >= MIN_RULE]


@inline
def _root(parents: StructArray, i: int) -> int:
    while parents[i] != i:
        parents[i] = parents[parents[i]]
        i = parents[i]
    return i


@kernel
def _grids(horizontals: StructArray, verticals: StructArray, drawn: StructArray) -> StructArray:
    count = len(horizontals)
    parents, boxes = np.arange(count + len(verticals)), np.empty((count + len(verticals), 4))
    for i in range(count):
        y, left, right = horizontals[i, 0], horizontals[i, 1], horizontals[i, 2]
        boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3] = left, y, right, y
        for j in range(len(verticals)):
            if (
                left - TOUCH <= verticals[j, 0] <= right + TOUCH
                and verticals[j, 1] - TOUCH <= y <= verticals[j, 2] + TOUCH
            ):
                parents[_root(parents, count + j)] = _root(parents, i)
    for j in range(len(verticals)):
        boxes[count + j, 0] = boxes[count + j, 2] = verticals[j, 0]
        boxes[count + j, 1], boxes[count + j, 3] = verticals[j, 1], verticals[j, 2]
    for i in range(len(boxes)):
        _enclose(boxes, _root(parents, i), boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3])
    is_grid = np.zeros(len(boxes), np.bool_)
    for j in range(len(verticals)):
        root = _root(parents, count + j)
        is_grid[root] |= boxes[root, 0] + 2 * TOUCH < verticals[j, 0] < boxes[root, 2] - 2 * TOUCH
    crossbars = np.zeros(len(boxes))
    for i in range(count):
        root = _root(parents, i)
        crossbars[root] += horizontals[i, 2] - horizontals[i, 1] > 0.9 * (boxes[root, 2] - boxes[root, 0])
    boxes = boxes[is_grid | (crossbars >= LADDER)]
    grids = np.zeros((len(boxes), 5))
    for i in range(len(boxes)):
        for side in range(4):
            grids[i, side] = boxes[i, side]
        for j in range(len(drawn)):
            inside = boxes[i, 0] + 2 * TOUCH < drawn[j, 0] < boxes[i, 2] - 2 * TOUCH
            shared = min(drawn[j, 2], boxes[i, 3]) - max(drawn[j, 1], boxes[i, 1])
            grids[i, 4] += inside and shared > max(0.5 * (boxes[i, 3] - boxes[i, 1]), ONE_ROW)
    return grids


@inline
def _enclose(boxes: StructArray, i: int, left: float, top: float, right: float, bottom: float) -> None:
    boxes[i, 0], boxes[i, 1] = min(boxes[i, 0], left), min(boxes[i, 1], top)
    boxes[i, 2], boxes[i, 3] = max(boxes[i, 2], right), max(boxes[i, 3], bottom)


@kernel
def _pictures(marks: Boxes, page_area: float) -> StructArray:
    pictures, count = np.zeros((len(marks) + 1, 7)), 0
    for left, top, right, bottom, kind in marks:
        if (right - left) * (bottom - top) > 0.8 * page_area:  # a background, or the scan under a text layer
            continue
        new = pictures[count]
        new[:] = 0
        new[0], new[1], new[2], new[3], new[int(kind)] = left, top, right, bottom, 1
        i = count - 1
        while i >= max(count - 200, 0):
            old = pictures[i]
            if old[0] - NEAR < new[2] and new[0] - NEAR < old[2] and old[1] - NEAR < new[3] and new[1] - NEAR < old[3]:
                _enclose(pictures, count, old[0], old[1], old[2], old[3])
                for column in range(SKETCH, PHOTO + 1):
                    new[column] += old[column]
                for column in range(7):
                    old[column], pictures[count - 1, column] = pictures[count - 1, column], new[column]
                count -= 1
                new, i = pictures[count], count
            i -= 1
        count += 1
    return pictures[:count].copy()
