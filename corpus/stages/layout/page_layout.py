"""A page between the two passes of layout: its phrases and rules are found, and not yet arranged."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from corpus.config import LayoutSettings
from corpus.model.document import Place
from corpus.model.glyphs import Bookmark, Page, StructArray
from corpus.stages.layout.bullets import with_drawn_bullets
from corpus.stages.layout.drawing import read_drawing
from corpus.stages.layout.letters import letters_of
from corpus.stages.layout.lines import main_turn
from corpus.stages.layout.phrases import COLUMN_GAP, find_phrases
from corpus.stages.layout.prose import find_prose


class PageLayout:
    """Coordinates are those of the page turned so that its main text stands upright."""

    def __init__(self, page: Page, settings: LayoutSettings) -> None:
        self.number, self.width, self.height = page.number, page.width, page.height
        self.bookmarks: Sequence[Bookmark] = page.bookmarks
        letters = letters_of(with_drawn_bullets(page.glyphs, page.points), page.width, page.height)
        gaps = settings.word_gap or 0.0, settings.column_gap or COLUMN_GAP
        self.phrases, self.words, self.codes = find_phrases(letters, *gaps)
        self.roles = np.zeros(len(self.phrases), np.uint8)  # for each phrase: BODY, or what has claimed it
        self.rotation = main_turn(self.phrases)
        self.drawing = read_drawing(page.points, self.phrases, self.rotation, page.width, page.height)

    @cached_property
    def text(self) -> str:
        return decode(self.codes)

    @cached_property
    def prose(self) -> StructArray:
        return find_prose(self.phrases, self.codes)

    @cached_property
    def baselines(self) -> StructArray:
        """Sorted, with those of text in other directions out of reach."""
        return self.phrases["base"] + 1e6 * (self.phrases["rotation"] - float(self.rotation))

    @cached_property
    def middles(self) -> tuple[StructArray, StructArray]:
        return (self.phrases["left"] + self.phrases["right"]) / 2, self.baselines - 0.3 * self.phrases["size"]

    @cached_property
    def horizontals(self) -> list[tuple[float, float, float]]:
        return list(map(tuple, self.drawing.horizontals.tolist()))

    @cached_property
    def verticals(self) -> list[tuple[float, float, float]]:
        return list(map(tuple, self.drawing.verticals.tolist()))

    def shown(self, left: float, top: float, right: float, bottom: float) -> Place:
        """A box as it is on the page as shown."""
        if self.rotation == 1:
            return self.number, self.width - bottom, left, self.width - top, right
        if self.rotation == 2:
            return self.number, self.width - right, self.height - bottom, self.width - left, self.height - top
        if self.rotation == 3:
            return self.number, top, self.height - right, bottom, self.height - left
        return self.number, left, top, right, bottom


def decode(codes: StructArray) -> str:
    return str(codes.data, "utf-32-le")
