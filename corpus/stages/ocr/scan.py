"""The OCR result for one page.

Layout analysis works on the upright page. Afterwards its boxes are rotated back to the page as it is displayed.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple, Self

import numpy as np

from corpus.model.document import Block, Box, Cell, Span
from corpus.model.glyphs import GLYPH, OBLIQUE, POINT, PRINTED_SPACE, STROKED, Bookmark, Page, StructArray
from corpus.model.text import normalise
from corpus.places import iter_cell_offsets

BoundingBox = tuple[float, float, float, float]  # left, top, right, bottom
SIZE_PER_HEIGHT = 1.07  # a font's size divided by its height from ascenders to descenders
HEIGHT_TOLERANCE = 0.17  # The measured heights of one font differ by up to this share.
CAPITALS_TOLERANCE = 0.3  # the same for a line with many capitals, whose height Tesseract overestimates
STAMP_SIZE = 20.0  # points; layout analysis treats slanted text of this size as a stamp
MAX_UNROTATED_ANGLE = 1  # degrees
MIN_SURE_WORD, MIN_SURE_CODE = 0.8, 0.93  # confidences
_CODE = re.compile(r"\d|[A-Z]\.[A-Z]|^[IVXL]+\.")
_FIRST_UNSPACED = "\u2e80"  # The CJK scripts start here. They have no spaces between words, except for Hangul.
_FIRST_HANGUL = "가"


class OcrWord(NamedTuple):
    text: str
    box: BoundingBox
    confidence: float  # from 0 to 1

    @property
    def is_code(self) -> bool:
        """Whether it has a digit, or is an abbreviation or a Roman numeral. No spelling shows a mistake in these."""
        return bool(_CODE.search(self.text))

    @property
    def is_doubtful(self) -> bool:
        return self.confidence < (MIN_SURE_CODE if self.is_code else MIN_SURE_WORD)


class OcrLine(NamedTuple):
    words: list[OcrWord]
    baseline: float
    height: float  # from ascenders to descenders
    is_stamp: bool = False


def mean_confidence(words: list[OcrWord]) -> float:
    """Return the mean confidence of the words, weighted by their length."""
    return sum(word.confidence * len(word.text) for word in words) / max(sum(len(word.text) for word in words), 1)


class Scan(NamedTuple):
    """The text lines and ruling lines that OCR found on a page. Coordinates are in points, on the upright page."""

    number: int
    display_size: tuple[float, float]  # width and height
    upright_size: tuple[float, float]
    angle: float  # degrees anticlockwise, from the displayed page to the upright page
    lines: list[OcrLine]
    rules: list[BoundingBox]
    missing_language: str | None  # the page's language, if Tesseract's data for it is not installed
    is_poor: bool = False  # Much of the text is probably wrong or missing.

    @classmethod
    def from_json(cls, values: list[Any]) -> Self:
        number, display_size, upright_size, angle, lines, rules, *flags = values
        lines = [OcrLine([OcrWord(*word) for word in words], *rest) for words, *rest in lines]
        return cls(number, display_size, upright_size, angle, lines, rules, *flags)

    @property
    def has_text(self) -> bool:
        return any(not line.is_stamp and any(word.text.isalnum() for word in line.words) for line in self.lines)

    def select_exact_glyphs(self, original: Page) -> StructArray:
        """Return the original page's text, which is exact. It is of no use if the page had to be rotated."""
        return original.glyphs[:0] if original.is_scanned or abs(self.angle) > MAX_UNROTATED_ANGLE else original.glyphs

    def without_words_at(self, glyphs: StructArray) -> Self:
        """Return a copy without the words that these glyphs of the displayed page already give."""

        def is_new(word: OcrWord) -> bool:
            return not _is_covered(word.text, self.to_display_box(Box(self.number, *word.box, 0, 0)), glyphs)

        if not len(glyphs):
            return self
        lines = (line._replace(words=list(filter(is_new, line.words))) for line in self.lines)
        return self._replace(lines=[line for line in lines if line.words])

    def to_page(self, exact_glyphs: Sequence[StructArray] = (), bookmarks: Sequence[Bookmark] = ()) -> Page:
        """Return the OCR result as a page of glyphs for layout analysis."""
        glyphs = np.concatenate([*exact_glyphs, _to_glyphs(self.lines)]).astype(GLYPH)
        points = np.array([point for rule in self.rules for point in _to_end_points(rule)], POINT)
        return Page(self.number, *self.upright_size, glyphs, points, bookmarks)

    def to_display_box(self, box: Box) -> Box:
        """Convert a box from the upright page to the page as it is displayed."""
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        corners = [(x - self.upright_size[0] / 2, y - self.upright_size[1] / 2) for x in box[1:5:2] for y in box[2:5:2]]
        xs = [x * cos - y * sin + self.display_size[0] / 2 for x, y in corners]
        ys = [x * sin + y * cos + self.display_size[1] / 2 for x, y in corners]
        angle = ((box.angle or 0.0) + self.angle) % 360 or None
        return box._replace(left=min(xs), top=min(ys), right=max(xs), bottom=max(ys), angle=angle)

    def find_words_in(self, box: Box) -> Iterable[OcrWord]:
        lines = (line for line in self.lines if box.top < line.baseline < box.bottom + 1)
        return (word for line in lines for word in line.words if box.left < (word.box[0] + word.box[2]) / 2 < box.right)


def mark_ocr_blocks(blocks: Sequence[Block], scans: Mapping[int, Scan], text_layer_pages: set[int]) -> None:
    """Set each block's `ocr`, `confidence` and `doubts`, and rotate its boxes back to the page as it is displayed.

    A block counts as OCR if Tesseract read it, or if it is on one of `text_layer_pages`, whose text layer comes from
    a scanner.
    """
    for block in blocks:
        words = [word for box in block.boxes if box.page in scans for word in scans[box.page].find_words_in(box)]
        block.ocr = bool(words) or any(box.page in text_layer_pages for box in block.boxes)
        block.confidence = round(mean_confidence(words), 3) if words else None
        if any(word.is_doubtful for word in words):
            parts: list[tuple[Block | Cell, int]]
            parts = [*iter_cell_offsets(block)] or [(block, 0)]
            block.doubts = [
                Span(offset + start, offset + end)
                for part, offset in parts
                for start, end in sorted(set(_iter_doubts(part, scans)))
            ]
        elements: list[Block | Cell] = [block, *block.cells]
        for element in elements:
            element.boxes = [scans[box.page].to_display_box(box) if box.page in scans else box for box in element.boxes]


def _iter_doubts(element: Block | Cell, scans: Mapping[int, Scan]) -> Iterator[tuple[int, int]]:
    """Yield the offsets of the doubtful words in the text of a block or a cell."""
    for box in (box for box in element.boxes if box.page in scans):
        for word in scans[box.page].find_words_in(box):
            text = normalise(word.text).rstrip("-")  # The hyphen at the end of a line may be gone.
            if word.is_doubtful and any(map(str.isalnum, text)):
                line = element.text[box.start : box.end]
                matches = list(re.finditer(rf"(?<!\w){re.escape(text)}(?!\w)", line))
                spans = [match.span() for match in matches or re.finditer(re.escape(text), line)] or [(0, len(line))]
                yield from ((box.start + start, box.start + end) for start, end in spans)


def _is_covered(text: str, box: Box, glyphs: StructArray) -> bool:
    """Return whether the word's box already contains glyphs for at least half of its characters."""
    left, top, right, bottom = box[1:5]
    x, y = (glyphs["left"] + glyphs["right"]) / 2, (glyphs["top"] + glyphs["bottom"]) / 2
    return bool(np.count_nonzero((left < x) & (x < right) & (top - 2 < y) & (y < bottom + 2)) >= len(text) / 2)


def _to_glyphs(lines: Sequence[OcrLine]) -> StructArray:
    """Convert lines to glyphs.

    The letters of a word share its width evenly. Lines of nearly the same height get the same font size, as layout
    analysis expects.
    """
    letters_by_height: Counter[float] = Counter()
    for line in lines:
        letters_by_height[round(line.height, 1)] += sum(len(word.text) for word in line.words)
    common_heights: list[float] = []
    for height, _ in letters_by_height.most_common():
        if all(abs(height - other) > HEIGHT_TOLERANCE * other for other in common_heights):
            common_heights.append(height)
    rows = []
    for line in lines:
        height, tolerance = round(line.height, 1), CAPITALS_TOLERANCE if _has_many_capitals(line) else HEIGHT_TOLERANCE
        size = SIZE_PER_HEIGHT * next(other for other in common_heights if abs(height - other) <= tolerance * other)
        size, rotation = (STAMP_SIZE, OBLIQUE) if line.is_stamp else (size, 0)
        top, bottom, previous_letter = line.baseline - 0.8 * size, line.baseline + 0.2 * size, " "
        for (text, (left, _, right, _), _), following in zip_longest(line.words, line.words[1:]):
            if following and left < following.box[0] < right:  # Layout analysis would fuse words that overlap.
                right = following.box[0]
            letter_width = (right - left) / len(text)
            has_space = min(previous_letter, text[0]) < _FIRST_UNSPACED or text[0] >= _FIRST_HANGUL
            for k, letter in enumerate(text):
                x = left + k * letter_width
                space = PRINTED_SPACE if has_space and k == 0 else 0
                geometry = x, top, x + letter_width, bottom, x, line.baseline, size
                rows.append((ord(letter), *geometry, 0, 0, 0, 0, rotation, space, 0, 0))
            previous_letter = text[-1]
    return np.array(rows, GLYPH)


def _has_many_capitals(line: OcrLine) -> bool:
    """Return whether a line of prose is mostly in capitals, as names in contracts are. A heading has no other words."""
    lower_count = sum(word.text.islower() for word in line.words)
    return 0 < lower_count < sum(word.text.isupper() for word in line.words)


def _to_end_points(rule: BoundingBox) -> list[tuple[float, float, int, int, bool]]:
    """Return the two end points of a ruling line, as POINT records."""
    left, top, right, bottom = rule
    x, y = (left + right) / 2, (top + bottom) / 2
    ends = ((left, y), (right, y)) if right - left > bottom - top else ((x, top), (x, bottom))
    return [(*end, 0, STROKED, not k) for k, end in enumerate(ends)]
