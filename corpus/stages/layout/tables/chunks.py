"""Lists the phrases in a box line by line, for the rules that look for tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.lines import BODY
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables.area import Bounds

_by_left = attrgetter("left")


@dataclass(slots=True)
class Chunk:
    """A phrase with its text."""

    left: float
    right: float
    baseline: float
    size: float
    text: str
    phrase: int  # the index of its phrase in the page


ChunkLine = list[Chunk]  # The chunks are sorted from left to right.


def phrases_to_chunks(layout: PageLayout, phrase_indices: StructArray) -> list[Chunk]:
    """Return one chunk for each of the phrases with these indices."""
    fields = layout.phrases[["left", "right", "baseline", "size", "start", "end"]][phrase_indices].tolist()
    return [
        Chunk(left, right, baseline, size, layout.text[start:end], index)
        for index, (left, right, baseline, size, start, end) in zip(phrase_indices.tolist(), fields, strict=True)
    ]


def group_into_lines(chunks: Iterable[Chunk]) -> list[ChunkLine]:
    """Group chunks, which must be sorted by baseline, into lines."""
    lines: list[ChunkLine] = []
    for chunk in chunks:
        if lines and chunk.baseline - lines[-1][0].baseline < 0.4 * max(chunk.size, lines[-1][0].size):
            lines[-1].append(chunk)
        else:
            lines.append([chunk])
    for line in lines:
        line.sort(key=_by_left)
    return lines


def mask_inside(layout: PageLayout, box: Bounds) -> StructArray:
    """Return a mask of the body phrases whose centre is in the box."""
    x, y = layout.centres
    return (x > box[0]) & (x < box[2]) & (y > box[1]) & (y < box[3]) & (layout.roles == BODY)


def find_lines_in(layout: PageLayout, box: Bounds) -> list[ChunkLine]:
    return group_into_lines(phrases_to_chunks(layout, np.flatnonzero(mask_inside(layout, box))))
