"""Measures an image without recognising it: where its letters are, which way they run, and where its rules are."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from PIL import Image, ImageFilter

from corpus.stages.ocr.components import find_components, find_right_neighbours
from corpus.stages.ocr.scan import BoundingBox

ANALYSIS_DPI = 150  # At about this resolution the letters of small print are still apart.
PAPER_CELL = 0.1  # inches; the paper's brightness is the highest mean among 3 by 3 cells of this size
MAX_INK_LEVEL = 0.78  # share of the paper's brightness; print that shows through from the back is lighter
MIN_LETTER_HEIGHT, MAX_LETTER_SIDE = 0.025, 0.6  # inches
MAX_LETTER_GAP = 0.8  # of the median size of a letter; lines are further apart
MIN_LETTERS = 20  # Fewer letters say nothing about their direction.
MIN_SIDEWAYS_RATIO = 1.5  # letters with a neighbour below them, to letters with a neighbour beside them
MAX_SKEW, SKEW_STEP = 12.0, 0.5  # degrees
MIN_PHRASE_HEIGHT, MAX_PHRASE_HEIGHT = 0.8, 2.5  # median heights of a letter
MIN_SHADOW_DEPTH = 0.15  # share of the brightest paper's brightness
MIN_RULE_LENGTH, MAX_RULE_THICKNESS = 0.25, 0.04  # inches; the strokes of body text are shorter
MAX_FLAT_HEIGHT = 0.035  # inches; a dash or a dot is no higher
MAX_FLAT_GAP = 0.1  # inches
MIN_FILLER_PARTS = 4


class Ink:
    """The ink of a greyscale image. Boxes that the methods take or return are in the pixels of that image."""

    def __init__(self, image: Image.Image, dpi: float) -> None:
        self._factor = max(round(dpi / ANALYSIS_DPI), 1)
        small, self._dpi = image.reduce(self._factor), dpi / self._factor
        self.paper = small.reduce(max(round(PAPER_CELL * self._dpi), 1)).filter(ImageFilter.MaxFilter(3))
        limits = self.paper.point(lambda level: MAX_INK_LEVEL * level).resize(small.size, Image.Resampling.NEAREST)
        self._is_ink = np.asarray(small) < np.asarray(limits)
        self._patches = find_components(self._is_ink, 1)
        widths, heights = (self._patches[:, 2:4] - self._patches[:, :2]).T
        longer, shorter = np.maximum(widths, heights), np.minimum(widths, heights)
        is_letter = (longer >= MIN_LETTER_HEIGHT * self._dpi) & (longer < MAX_LETTER_SIDE * self._dpi) & (shorter > 1)
        self._candidates = self._patches[is_letter]
        self._max_gap = round(MAX_LETTER_GAP * np.median(shorter[is_letter])) + 1 if is_letter.any() else 0
        in_words = _select_linked(self._candidates, self._max_gap)
        self._letters = in_words[in_words[:, 3] - in_words[:, 1] >= MIN_LETTER_HEIGHT * self._dpi]

    @cached_property
    def letters(self) -> np.ndarray:
        """The boxes of the patches that have the size of a letter, and a similar patch beside them."""
        return np.asarray(self._letters[:, :4] * self._factor)

    @property
    def letter_height(self) -> float:
        return float(np.median(self.letters[:, 3] - self.letters[:, 1])) if len(self.letters) else 0.0

    @property
    def letter_share(self) -> float:
        """The share of the ink that belongs to letters. Thin lines, such as a table's, do not count as ink."""
        rules = np.array(self.find_rules()).reshape(-1, 4) / self._factor
        rule_pixels = np.prod(rules[:, 2:] - rules[:, :2], axis=1).sum()
        letter_pixels = self._letters[:, 4].sum()
        return float(letter_pixels / max(self._patches[:, 4].sum() - rule_pixels, letter_pixels, 1))

    @property
    def is_sideways(self) -> bool:
        stacked = _select_linked(self._candidates[:, [1, 0, 3, 2, 4]], self._max_gap)
        return len(stacked) > max(MIN_SIDEWAYS_RATIO * len(self._letters), MIN_LETTERS)

    @property
    def has_shadows(self) -> bool:
        """Whether many letters are on paper that is clearly darker than the brightest paper."""
        if len(self._letters) < MIN_LETTERS:
            return False
        paper = np.asarray(self.paper)
        rows, columns = (self._letters[:, 1::-1] * paper.shape // self._is_ink.shape).T
        return bool(np.percentile(paper[rows, columns], 10) < (1 - MIN_SHADOW_DEPTH) * np.percentile(paper, 98))

    @property
    def may_have_filler(self) -> bool:
        """Whether there is a row of dashes or dots, or a thin line into which such a row may have merged."""
        flat = self._patches[self._patches[:, 3] - self._patches[:, 1] <= MAX_FLAT_HEIGHT * self._dpi]
        flat = flat[np.argsort(flat[:, 0], kind="stable")]
        neighbours = find_right_neighbours(flat, round(MAX_FLAT_GAP * self._dpi))
        ends = neighbours
        for _ in range(MIN_FILLER_PARTS - 2):
            ends = neighbours[ends[ends >= 0]]
        return bool((ends >= 0).any() or (flat[:, 2] - flat[:, 0] > MIN_RULE_LENGTH * self._dpi).any())

    def estimate_skew(self) -> float:
        """Return the anticlockwise rotation in degrees at which the letters fall most sharply into rows."""
        if len(self._letters) < MIN_LETTERS:
            return 0.0
        xs = np.tile((self._letters[:, 0] + self._letters[:, 2]) / 2, 2)
        ys = np.concatenate([self._letters[:, 1], self._letters[:, 3] + 2 * max(self._is_ink.shape)])

        def measure_sharpness(angle: float) -> tuple[float, float]:
            rows = ys - xs * np.tan(np.radians(angle))
            counts = np.bincount((rows - rows.min() + 0.5).astype(np.int64))
            return float(np.square(counts[1:] + counts[:-1]).sum()), -abs(angle)

        coarse = max(np.arange(-MAX_SKEW, MAX_SKEW + 0.01, SKEW_STEP).tolist(), key=measure_sharpness)
        return float(max(np.linspace(coarse - SKEW_STEP, coarse + SKEW_STEP, 21).tolist(), key=measure_sharpness))

    def find_rules(self) -> list[BoundingBox]:
        """Return the horizontal and vertical lines of an image without skew."""
        min_length = round(MIN_RULE_LENGTH * self._dpi)
        if not (self._patches[:, 2:4] - self._patches[:, :2] > MAX_LETTER_SIDE * self._dpi).any():
            return []
        rules = []
        for is_ink, order in ((self._is_ink, [0, 1, 2, 3]), (np.ascontiguousarray(self._is_ink.T), [1, 0, 3, 2])):
            lines = find_components(is_ink, min_length)
            is_thin = lines[:, 4] < MAX_RULE_THICKNESS * self._dpi * (lines[:, 2] - lines[:, 0])
            rules += (lines[is_thin][:, order] * self._factor).tolist()
        return list(map(tuple, rules))

    def measure_unread_share(self, boxes: Iterable[BoundingBox]) -> float:
        """Return the share of the letters that are in none of the boxes."""
        return len(self._select_unread(boxes)) / max(len(self._letters), 1)

    def find_unread_phrases(self, boxes: Iterable[BoundingBox]) -> list[BoundingBox]:
        """Return the boxes around the rows of letters that are in none of these boxes, and as high as other text."""
        if not len(unread := self._select_unread(boxes)):
            return []
        letter_height = self.letter_height / self._factor
        reach, is_near = round(letter_height), np.zeros(self._is_ink.shape, bool)
        for left, top, right, bottom, _ in unread.tolist():
            is_near[top:bottom, left : right + reach] = True
        phrases = find_components(is_near, 1)[:, :4] - [0, 0, reach, 0]
        widths, heights = (phrases[:, 2:] - phrases[:, :2]).T / letter_height
        is_text = (widths > 1) & (heights > MIN_PHRASE_HEIGHT) & (heights < MAX_PHRASE_HEIGHT)
        return list(map(tuple, (phrases[is_text] * self._factor).tolist()))

    def _select_unread(self, boxes: Iterable[BoundingBox]) -> np.ndarray:
        is_read = np.zeros(self._is_ink.shape, bool)
        for box in boxes:
            left, top, right, bottom = (max(round(side / self._factor), 0) for side in box)
            is_read[top:bottom, left:right] = True
        xs, ys = ((self._letters[:, :2] + self._letters[:, 2:4]) // 2).T
        unread: np.ndarray = self._letters[~is_read[ys, xs]]
        return unread


def _select_linked(boxes: np.ndarray, max_gap: int) -> np.ndarray:
    """Return the boxes that have a neighbour of a similar height on their left or right."""
    boxes = np.ascontiguousarray(boxes[np.argsort(boxes[:, 0], kind="stable")])
    neighbours = find_right_neighbours(boxes, max_gap)
    is_linked = neighbours >= 0
    is_linked[neighbours[is_linked]] = True
    linked: np.ndarray = boxes[is_linked]
    return linked
