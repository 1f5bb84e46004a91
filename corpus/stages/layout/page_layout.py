"""Holds a page between the two passes of layout analysis."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np

from corpus.config import LayoutSettings
from corpus.model.document import Place
from corpus.model.glyphs import OBLIQUE, Bookmark, Page, StructArray
from corpus.stages.layout.bullets import add_drawn_bullets
from corpus.stages.layout.drawing import read_drawing
from corpus.stages.layout.letters import CENTRE_HEIGHT, extract_letters
from corpus.stages.layout.lines import find_main_rotation
from corpus.stages.layout.model.repeats import find_repeat_keys
from corpus.stages.layout.phrases import COLUMN_GAP, ROTATION_OFFSET, find_phrases

MIN_TURNED_PHRASES = 6
USUAL_PAGE_HEIGHT = 800.0  # points
MAX_SCALE_ERROR = 3.0  # times larger or smaller than usual; beyond this, both a page and its text, it has another unit
USUAL_FONT_SIZE = 10.0  # points


class PageLayout:
    """A page whose phrases and rules have been found, but not yet arranged into blocks.

    The coordinates are upright: they are those of the page after it is rotated so that its main text is upright.
    They are multiplied by `scale`, which is 1 unless the file measures in another unit than the point (UserUnit).
    """

    def __init__(self, page: Page, settings: LayoutSettings) -> None:
        self.scale = _find_scale(page)
        page = _rescale(page, self.scale) if self.scale != 1 else page
        self.number, self.width, self.height = page.number, page.width, page.height
        self.bookmarks: Sequence[Bookmark] = page.bookmarks
        letters = extract_letters(add_drawn_bullets(page.glyphs, page.points), page.width, page.height)
        gaps = settings.word_gap or 0.0, settings.column_gap or COLUMN_GAP
        self.phrases, self.words, self.codes, self.lefts = find_phrases(letters, *gaps)
        # Each phrase has the role BODY until furniture or a float claims it.
        self.roles = np.zeros(len(self.phrases), np.uint8)
        self.rotation = find_main_rotation(self.phrases)
        self.repeat_keys = find_repeat_keys(self.phrases, self.codes, page.number, page.width, page.height)
        self.drawing = read_drawing(page.points, self.phrases, self.rotation, page.width, page.height)
        # These see the page in each other rotation that has enough text for a table. They share its phrases and roles.
        counts = np.bincount(self.phrases["rotation"], minlength=OBLIQUE)[:OBLIQUE]
        rotations = set(np.flatnonzero(counts >= MIN_TURNED_PHRASES).tolist()) - {self.rotation}
        self.turned_views = [self._turn(page, rotation) for rotation in sorted(rotations)]

    def _turn(self, page: Page, rotation: int) -> "PageLayout":
        view = copy(self)
        view.rotation = rotation
        view.drawing = read_drawing(page.points, self.phrases, rotation, page.width, page.height)
        return view

    @cached_property
    def text(self) -> str:
        return decode_text(self.codes)

    @cached_property
    def baselines(self) -> StructArray:
        """The sorted baselines of the phrases. Those of text in another rotation are moved far outside the page."""
        return self.phrases["baseline"] + ROTATION_OFFSET * (self.phrases["rotation"] - float(self.rotation))

    @cached_property
    def centres(self) -> tuple[StructArray, StructArray]:
        """The x and y coordinates of the centre of each phrase."""
        return (self.phrases["left"] + self.phrases["right"]) / 2, self.baselines - CENTRE_HEIGHT * self.phrases["size"]

    @cached_property
    def horizontals(self) -> list[tuple[float, float, float]]:
        return list(map(tuple, self.drawing.horizontals.tolist()))

    @cached_property
    def verticals(self) -> list[tuple[float, float, float]]:
        return list(map(tuple, self.drawing.verticals.tolist()))

    def to_displayed_place(self, left: float, top: float, right: float, bottom: float) -> Place:
        """Convert a box from upright coordinates to its place on the displayed page."""
        if self.rotation == 1:
            return self.number, self.width - bottom, left, self.width - top, right
        if self.rotation == 2:
            return self.number, self.width - right, self.height - bottom, self.width - left, self.height - top
        if self.rotation == 3:
            return self.number, top, self.height - right, bottom, self.height - left
        return self.number, left, top, right, bottom


def _find_scale(page: Page) -> float:
    scale = USUAL_PAGE_HEIGHT / max(page.width, page.height)
    if 1 / MAX_SCALE_ERROR < scale < MAX_SCALE_ERROR or not len(page.glyphs):
        return 1.0
    size = float(np.median(page.glyphs["size"])) / USUAL_FONT_SIZE
    return scale if (size < 1 / MAX_SCALE_ERROR if scale > 1 else size > MAX_SCALE_ERROR) else 1.0


def _rescale(page: Page, scale: float) -> Page:
    glyphs, points = page.glyphs.copy(), page.points.copy()
    for array, names in ((glyphs, ("left", "top", "right", "bottom", "x", "y", "size")), (points, ("x", "y"))):
        for name in names:
            array[name] *= scale
    return page._replace(width=page.width * scale, height=page.height * scale, glyphs=glyphs, points=points)


def decode_text(codes: StructArray) -> str:
    return str(codes.data, "utf-32-le")
