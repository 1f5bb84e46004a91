"""Separates the floats of a page (its tables and figures) from the running text."""

from collections.abc import Iterator

import numpy as np

from corpus.model.geometry import boxes_overlap
from corpus.stages.layout.bidi import clean_line
from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.drawing import BAR_MARK, CURVE_MARK, IMAGE_MARK
from corpus.stages.layout.keywords import CAPTION, SOURCE_NOTE
from corpus.stages.layout.lines import BODY, FLOAT
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables import extract_tables
from corpus.stages.layout.tables.chunks import Chunk, group_into_lines, phrases_to_chunks

MIN_FIGURE_SIZE = 45.0  # points, in width and in height; a smaller graphic is an icon or an ornament
MIN_MARKS = 4  # per drawing; fewer marks are a frame or a banner
MAX_LABEL_DISTANCE = 14.0  # points from a drawing to the labels of its axes
MAX_LABEL_LENGTH = 45  # characters; a graphic whose text is mostly in longer chunks is a box of prose


def extract_floats(layout: PageLayout) -> list[tuple[BlockCandidate, int]]:
    """Return the tables and figures of a page, and give their phrases the role FLOAT.

    Each float comes with its position in the drawing order, or with -1 if it has no text.
    """
    tables = list(_extract_tables(layout))
    sideways_tables = [table for view in layout.turned_views for table in _extract_tables(view)]
    return tables + sideways_tables + list(_extract_figures(layout, [table for table, _ in tables]))


def _extract_tables(layout: PageLayout) -> Iterator[tuple[BlockCandidate, int]]:
    for table in extract_tables(layout):
        yield table, int(layout.phrases["first_drawn"][table.phrases[-1]])


def _drawing_position(layout: PageLayout, chunks: list[Chunk]) -> int:
    return int(layout.phrases["first_drawn"][chunks[0].phrase]) if chunks else -1


def _extract_figures(layout: PageLayout, tables: list[BlockCandidate]) -> Iterator[tuple[BlockCandidate, int]]:
    """Yield each graphic that is a figure, with its position in the drawing order. Its labels become its text."""
    for graphic in _merge_chart_graphics(layout):
        left, top, right, bottom = graphic[:4]
        is_drawing = graphic[CURVE_MARK] + graphic[BAR_MARK] >= MIN_MARKS
        if min(right - left, bottom - top) < MIN_FIGURE_SIZE or not (is_drawing or graphic[IMAGE_MARK]):
            continue
        if any(boxes_overlap(graphic, (table.left, table.top, table.right, table.bottom)) for table in tables):
            continue
        x, y = layout.centres
        reach = MAX_LABEL_DISTANCE if is_drawing else 0.0
        near = (
            (layout.phrases["right"] > left - reach)
            & (layout.phrases["left"] < right + reach)
            & (y > top - reach / 2)
            & (y < bottom + reach)
        )
        chunks = phrases_to_chunks(layout, np.flatnonzero(near & (layout.roles == BODY)))
        inside = [chunk for chunk in chunks if left < x[chunk.phrase] < right and top < y[chunk.phrase] < bottom]
        prose_length = sum(
            len(chunk.text) for chunk in inside if len(chunk.text) > MAX_LABEL_LENGTH or layout.is_prose[chunk.phrase]
        )
        if prose_length > 0.5 * sum(len(chunk.text) for chunk in inside) > 0:
            continue
        labels = [chunk for chunk in chunks if is_drawing and _is_label(chunk, layout, chunk in inside)]
        layout.roles[[chunk.phrase for chunk in labels]] = FLOAT
        text = " ".join(clean_line(chunk.text) for line in group_into_lines(labels) for chunk in line)
        box = left, top, right, bottom
        yield (
            BlockCandidate("figure", [text], [layout.to_displayed_place(*box)], *box, rotation=layout.rotation),
            _drawing_position(layout, labels),
        )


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


def _is_label(chunk: Chunk, layout: PageLayout, is_inside: bool) -> bool:
    if layout.is_prose[chunk.phrase] or CAPTION.match(chunk.text) or SOURCE_NOTE.match(chunk.text):
        return False
    return is_inside or len(chunk.text) < MAX_LABEL_LENGTH // 2
