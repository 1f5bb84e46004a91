"""Finds the figures of a page: its graphics, together with the phrases that the model labels as their text."""

from collections.abc import Iterator, Sequence

import numpy as np

from corpus.model.geometry import boxes_overlap
from corpus.model.glyphs import StructArray
from corpus.stages.layout.bidi import clean_line
from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.drawing import BAR_MARK, CURVE_MARK, IMAGE_MARK
from corpus.stages.layout.keywords import CAPTION
from corpus.stages.layout.letters import ASCENT, DESCENT, to_upright
from corpus.stages.layout.lines import BODY, FLOAT
from corpus.stages.layout.model.labels import Label
from corpus.stages.layout.model.prediction import Prediction
from corpus.stages.layout.page_layout import PageLayout
from corpus.util.jit import kernel

MIN_FIGURE_SIZE = 45.0  # points, in width and in height; a smaller graphic is an icon or an ornament
MIN_MARKS = 4  # per drawing; fewer marks are a frame or a banner
MIN_LABEL_SCORE = 0.5  # the probability that a phrase is a figure's text
MIN_INNER_SCORE = 0.08  # This is enough for a phrase that lies inside the figure.
MAX_LABEL_DISTANCE = 50.0  # points from a graphic to its labels and its legend, and between the labels of a diagram
MIN_DIAGRAM_LABELS = 3  # A diagram of plain boxes and lines has no graphic, so its labels alone must show it.
MIN_CAPTION_LENGTH = 5  # characters
MAX_OTHER_TEXT = 60  # characters; a graphic with more text on it than its labels is a background

Bounds = list[float]  # left, top, right, bottom


def extract_figures(
    layout: PageLayout, prediction: Prediction, tables: Sequence[BlockCandidate]
) -> Iterator[BlockCandidate]:
    """Yield the figures of a page, and change the role of their labels from BODY to FLOAT."""
    is_body, scores = layout.roles == BODY, prediction.labels[:, Label.FIGURE_TEXT].copy()
    lengths = layout.phrases["end"] - layout.phrases["start"]
    for index in np.flatnonzero(is_body & (scores > MIN_INNER_SCORE) & (lengths > MIN_CAPTION_LENGTH)).tolist():
        if CAPTION.match(layout.text, layout.phrases["start"][index], layout.phrases["end"][index]):
            scores[index] = 0
    is_label = is_body & (scores > MIN_LABEL_SCORE)
    graphics = _find_graphics(layout, tables)
    if not graphics and not is_label.any():
        return
    boxes = _measure_phrases(layout.phrases, layout.rotation, layout.width, layout.height)
    lengths *= is_body & ~is_label
    graphics = [graphic for graphic in graphics if lengths[_is_inside(boxes, graphic)].sum() <= MAX_OTHER_TEXT]
    labels = np.flatnonzero(is_label)
    groups = _group_labels(boxes[labels], np.array(graphics).reshape(-1, 4))
    for group in sorted({*range(len(graphics)), *groups.tolist()}):
        members = labels[groups == group]
        if group < len(graphics) or (len(members) >= MIN_DIAGRAM_LABELS and any(map(len, layout.drawing))):
            parts = np.vstack([boxes[members], *graphics[group : group + 1]])
            bounds = [*parts[:, :2].min(axis=0).tolist(), *parts[:, 2:].max(axis=0).tolist()]
            is_member = _is_inside(boxes, bounds) & (layout.roles == BODY) & ~is_label & (scores > MIN_INNER_SCORE)
            is_member[members] = True
            layout.roles[is_member] = FLOAT
            yield _build_figure(layout, np.flatnonzero(is_member), bounds)


def _build_figure(layout: PageLayout, labels: StructArray, bounds: Bounds) -> BlockCandidate:
    left, top, right, bottom = bounds
    text = " ".join(
        [clean_line(layout.text[start:end]) for start, end in layout.phrases[labels][["start", "end"]].tolist()]
    )
    place = layout.to_displayed_place(left, top, right, bottom)
    return BlockCandidate(
        "figure", [text], [place], left, top, right, bottom, rotation=layout.rotation, phrases=labels.tolist()
    )


def _is_inside(boxes: StructArray, outer: Bounds) -> StructArray:
    x, y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
    return (outer[0] < x) & (x < outer[2]) & (outer[1] < y) & (y < outer[3])


def _find_graphics(layout: PageLayout, tables: Sequence[BlockCandidate]) -> list[Bounds]:
    """Return the boxes of the large images and drawings that are not in a table."""
    return [
        graphic[:4]
        for graphic in _merge_chart_graphics(layout)
        if min(graphic[2] - graphic[0], graphic[3] - graphic[1]) >= MIN_FIGURE_SIZE
        and (graphic[IMAGE_MARK] or graphic[CURVE_MARK] + graphic[BAR_MARK] >= MIN_MARKS)
        and not any(boxes_overlap(graphic, (table.left, table.top, table.right, table.bottom)) for table in tables)
    ]


def _merge_chart_graphics(layout: PageLayout) -> list[list[float]]:
    """Return the graphics of the page. All that is drawn over one grid, such as a chart's axes, is merged into one."""
    graphics: list[list[float]] = layout.drawing.graphics.tolist()
    for *grid, _ in layout.drawing.grids.tolist():
        on_grid = [graphic for graphic in graphics if not graphic[IMAGE_MARK] and boxes_overlap(graphic, grid)]
        counts = [sum(graphic[kind] for graphic in on_grid) for kind in (CURVE_MARK, BAR_MARK, IMAGE_MARK)]
        if sum(counts) >= MIN_MARKS:
            box = [
                extreme(part[side] for part in (grid, *on_grid)) for side, extreme in enumerate((min, min, max, max))
            ]
            graphics = [graphic for graphic in graphics if graphic not in on_grid] + [box + counts]
    return graphics


@kernel
def _measure_phrases(phrases: StructArray, rotation: int, width: float, height: float) -> StructArray:
    """Return the box of each phrase in the coordinates of this rotation, whatever its own rotation is."""
    boxes = np.empty((len(phrases), 4))
    for i, phrase in enumerate(phrases):
        turn = (rotation - phrase.rotation % 4) % 4
        its_width, its_height = (height, width) if phrase.rotation & 1 else (width, height)
        x0, y0 = to_upright(phrase.left, phrase.baseline - ASCENT * phrase.size, turn, its_width, its_height)
        x1, y1 = to_upright(phrase.right, phrase.baseline + DESCENT * phrase.size, turn, its_width, its_height)
        boxes[i] = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
    return boxes


@kernel
def _group_labels(labels: StructArray, graphics: StructArray) -> StructArray:
    """Return a group number for each label. The number of a graphic's group is its index.

    The groups grow outwards from the graphics, by the nearest label first, as in Prim's algorithm.
    """
    groups, distances = np.full(len(labels), -1), np.full(len(labels), MAX_LABEL_DISTANCE)
    for group, graphic in enumerate(graphics):
        _attract(graphic, group, labels, groups, distances)
    group_count = len(graphics)
    for _ in range(len(labels)):
        nearest = -1
        for i in range(len(labels)):
            if distances[i] >= 0 and (nearest < 0 or distances[i] < distances[nearest]):
                nearest = i
        if groups[nearest] < 0:
            groups[nearest], group_count = group_count, group_count + 1
        distances[nearest] = -1
        _attract(labels[nearest], groups[nearest], labels, groups, distances)
    return groups


@kernel
def _attract(box: StructArray, group: int, labels: StructArray, groups: StructArray, distances: StructArray) -> None:
    """Move each label into a group if this box of the group is the nearest so far."""
    for i, label in enumerate(labels):
        distance = max(box[0] - label[2], label[0] - box[2], box[1] - label[3], label[1] - box[3], 0.0)
        if distance < distances[i]:
            groups[i], distances[i] = group, distance
