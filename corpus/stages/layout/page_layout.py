"""Holds a page between the two passes of layout analysis."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from corpus.config import LayoutSettings
from corpus.model.document import Place
from corpus.model.glyphs import Bookmark, Page, StructArray
from corpus.stages.layout.bullets import add_drawn_bullets
from corpus.stages.layout.drawing import read_drawing
from corpus.stages.layout.letters import CENTRE_HEIGHT, extract_letters
from corpus.stages.layout.lines import find_main_rotation
from corpus.stages.layout.phrases import COLUMN_GAP, ROTATION_OFFSET, find_phrases
from corpus.stages.layout.prose import find_prose


class PageLayout:
    """A page whose phrases and rules have been found, but not yet arranged into blocks.

    The coordinates are upright: they are those of the page after it is rotated so that its main text is upright.
    """

    def __init__(self, page: Page, settings: LayoutSettings) -> None:
        self.number, self.width, self.height = page.number, page.width, page.height
        self.bookmarks: Sequence[Bookmark] = page.bookmarks
        letters = extract_letters(add_drawn_bullets(page.glyphs, page.points), page.width, page.height)
        gaps = settings.word_gap or 0.0, settings.column_gap or COLUMN_GAP
        self.phrases, self.words, self.codes = find_phrases(letters, *gaps)
        # Each phrase has the role BODY until furniture or a float claims it.
        self.roles = np.zeros(len(self.phrases), np.uint8)
        self.rotation = find_main_rotation(self.phrases)
        self.drawing = read_drawing(page.points, self.phrases, self.rotation, page.width, page.height)

    @cached_property
    def text(self) -> str:
        return decode_text(self.codes)

    @cached_property
    def is_prose(self) -> StructArray:
        """For each phrase, whether it is a line of running text."""
        return find_prose(self.phrases, self.codes)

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


def decode_text(codes: StructArray) -> str:
    return str(codes.data, "utf-32-le")
