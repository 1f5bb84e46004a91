"""Collects the lines of text and the rules of a table's area."""

from dataclasses import dataclass, field

from corpus.stages.layout.drawing import TOUCH_TOLERANCE
from corpus.stages.layout.letters import CENTRE_HEIGHT
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables.area import Bounds
from corpus.stages.layout.tables.chunks import ChunkLine, clean_chunks

RuleSegment = tuple[float, float, float]  # the position of a rule on one axis, and its start and end on the other


@dataclass(slots=True)
class TableRegion:
    layout: PageLayout
    box: Bounds
    lines: list[ChunkLine]
    horizontals: list[RuleSegment]
    verticals: list[RuleSegment]  # only the rules inside the region
    is_grid: bool
    phrase_indices: list[int] = field(default_factory=list)  # all of its phrases, including dot leaders and symbols


def build_region(layout: PageLayout, lines: list[ChunkLine], left: float, right: float, is_grid: bool) -> TableRegion:
    size = lines[0][0].size
    top, bottom = lines[0][0].baseline - size, lines[-1][0].baseline + 0.3 * size
    horizontals = [
        rule
        for rule in layout.horizontals
        if top - 2 * size < rule[0] < bottom + 2 * size and rule[1] < right and left < rule[2]
    ]
    verticals = sorted(
        rule
        for rule in layout.verticals
        if left + TOUCH_TOLERANCE < rule[0] < right - TOUCH_TOLERANCE
        and rule[1] < bottom - TOUCH_TOLERANCE
        and top + TOUCH_TOLERANCE < rule[2]
    )
    if not is_grid:  # The sides of single shaded rows are no evidence of columns.
        verticals = [rule for rule in verticals if rule[2] - rule[1] > max(0.4 * (bottom - top), 2.5 * size)]
    left = min(left, *(line[0].left for line in lines))
    region = TableRegion(layout, (left, top, right, bottom), [], horizontals, verticals, is_grid)
    for line in lines:
        region.phrase_indices += [chunk.phrase for chunk in line]
        y = line[0].baseline - CENTRE_HEIGHT * line[0].size
        if cleaned := clean_chunks(line, [x for x, start, end in verticals if start < y < end], layout):
            region.lines.append(cleaned)
    return region
