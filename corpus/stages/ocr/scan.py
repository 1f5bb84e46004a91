"""What OCR read on one page. Layout gets it upright, and its boxes are then turned back to the page as shown."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from corpus.model.document import Block, Box, Cell
from corpus.model.glyphs import GLYPH, OBLIQUE, POINT, PRINTED_SPACE, STROKED, Page, StructArray

Edges = tuple[float, float, float, float]  # left, top, right, bottom
SIZE_A_HEIGHT = 1.07  # a font's size, to its height from ascenders to descenders
SAME_SIZE = 0.17  # measured heights of one font differ by this share
STAMP_SIZE = 20.0  # points; layout takes slanted text of such a size for a stamp
_FIRST_UNSPACED = "\u2e80"


class Word(NamedTuple):
    text: str
    box: Edges
    confidence: float  # from 0 to 1


class Line(NamedTuple):
    words: list[Word]
    base: float
    height: float  # from ascenders to descenders
    is_stamp: bool = False


def confidence_of(words: list[Word]) -> float:
    return sum(word.confidence * len(word.text) for word in words) / max(sum(len(word.text) for word in words), 1)


class Scan(NamedTuple):
    """In points, on the upright page."""

    number: int
    shown: tuple[float, float]  # width and height
    upright: tuple[float, float]
    angle: float  # degrees anticlockwise, from shown to upright
    lines: list[Line]
    rules: list[Edges]
    missing_language: str | None  # its language, if there is no data for that

    @classmethod
    def from_json(cls, values: list[Any]) -> Self:
        number, shown, upright, angle, lines, rules, missing_language = values
        lines = [Line([Word(*word) for word in words], *rest) for words, *rest in lines]
        return cls(number, shown, upright, angle, lines, rules, missing_language)

    @property
    def has_text(self) -> bool:
        return any(not line.is_stamp and any(word.text.isalnum() for word in line.words) for line in self.lines)

    def page(self, original: Page) -> Page:
        """Text that the page has of its own is kept, being exact, unless the page had to be turned."""
        own = original.glyphs[: 0 if abs(self.angle) > 1 else None]
        lines = [line._replace(words=[word for word in line.words if not _is_among(word, own)]) for line in self.lines]
        glyphs = np.concatenate([own, _glyphs([line for line in lines if line.words])]).astype(GLYPH)
        points = np.array([point for rule in self.rules for point in _ends(rule)], POINT)
        return Page(self.number, *self.upright, glyphs, points, original.bookmarks)

    def as_shown(self, box: Box) -> Box:
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        corners = [(x - self.upright[0] / 2, y - self.upright[1] / 2) for x in box[1:5:2] for y in box[2:5:2]]
        xs = [x * cos - y * sin + self.shown[0] / 2 for x, y in corners]
        ys = [x * sin + y * cos + self.shown[1] / 2 for x, y in corners]
        return box._replace(left=min(xs), top=min(ys), right=max(xs), bottom=max(ys))

    def words_in(self, box: Box) -> Iterable[Word]:
        lines = (line for line in self.lines if box.top < line.base < box.bottom + 1)
        return (word for line in lines for word in line.words if box.left < (word.box[0] + word.box[2]) / 2 < box.right)


def mark_scanned(blocks: Sequence[Block], scans: Mapping[int, Scan], layers: set[int]) -> None:
    """Say of each block whether it is OCR, ours or that of a scanner's text layer, and put its boxes in place."""
    for block in blocks:
        words = [word for box in block.boxes if box.page in scans for word in scans[box.page].words_in(box)]
        block.ocr = bool(words) or any(box.page in layers for box in block.boxes)
        block.confidence = round(confidence_of(words), 3) if words else None
        holders: list[Block | Cell] = [block, *block.cells]
        for holder in holders:
            holder.boxes = [scans[box.page].as_shown(box) if box.page in scans else box for box in holder.boxes]


def _is_among(word: Word, glyphs: StructArray) -> bool:
    if not len(glyphs):
        return False
    left, top, right, bottom = word.box
    x, y = (glyphs["left"] + glyphs["right"]) / 2, (glyphs["top"] + glyphs["bottom"]) / 2
    return bool(np.count_nonzero((left < x) & (x < right) & (top - 2 < y) & (y < bottom + 2)) >= len(word.text) / 2)


def _glyphs(lines: Sequence[Line]) -> StructArray:
    """The letters of a word share its width evenly. Lines of nearly one height get one size, as layout expects."""
    weights: Counter[float] = Counter()
    for line in lines:
        weights[round(line.height, 1)] += sum(len(word.text) for word in line.words)
    usual: list[float] = []
    for height, _ in weights.most_common():
        usual += [height] * all(abs(height - other) > SAME_SIZE * other for other in usual)
    rows = []
    for line in lines:
        size = SIZE_A_HEIGHT * next(other for other in usual if abs(round(line.height, 1) - other) <= SAME_SIZE * other)
        size, rotation = (STAMP_SIZE, OBLIQUE) if line.is_stamp else (size, 0)
        top, bottom, last = line.base - 0.8 * size, line.base + 0.2 * size, " "
        for text, (left, _, right, _), _ in line.words:
            step = (right - left) / len(text)
            space = PRINTED_SPACE * (min(last, text[0]) < _FIRST_UNSPACED or text[0] >= "가")
            for k, letter in enumerate(text):
                x = left + k * step
                rows.append(
                    (
                        ord(letter),
                        x,
                        top,
                        x + step,
                        bottom,
                        x,
                        line.base,
                        size,
                        0,
                        0,
                        0,
                        rotation,
                        space * (not k),
                        0,
                        0,
                    )
                )
            last = text[-1]
    return np.array(rows, GLYPH)


def _ends(rule: Edges) -> list[tuple[float, float, int, int, bool]]:
    left, top, right, bottom = rule
    x, y = (left + right) / 2, (top + bottom) / 2
    ends = ((left, y), (right, y)) if right - left > bottom - top else ((x, top), (x, bottom))
    return [(*end, 0, STROKED, not k) for k, end in enumerate(ends)]
