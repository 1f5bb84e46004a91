"""Finds the pictures that show text, so that photographs never reach OCR, and renders them."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from corpus.errors import DocumentError
from corpus.model.glyphs import Page
from corpus.stages.ocr.ink import ANALYSIS_DPI, Ink
from corpus.stages.ocr.placement import MARGIN, TextPicture
from corpus.stages.ocr.preprocess import choose_dpi
from corpus.stages.ocr.scan import BoundingBox
from corpus.stages.read.images import load_page_image, open_image
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.pdf.scans import PdfRenderer, count_glyphs_in, is_page_sized
from corpus.stages.read.pictures import Picture
from corpus.stages.read.source import Source

MIN_PAPER_LEVEL, PAPER_RANGE = 150, 50  # grey levels; paper is light, and varies by no more than this
MIN_PAPER_SHARE = 0.6  # of a picture's pixels
MIN_LETTERS = 50  # about ten words; a logo has fewer
MIN_CHART_LETTER_SHARE, MIN_TEXT_LETTER_SHARE = 0.18, 0.7  # of the ink
MIN_PURE_LETTER_SHARE = 0.95  # A picture with so little other ink is text, however sparse it is.
MIN_TEXT_DENSITY = 0.1  # letters in a square of their own height; the labels of a chart lie further apart
MIN_PROSE_LINE_WIDTH, MIN_PROSE_WIDTH = 20, 200  # heights of a letter; of one line, and of all such lines together
PREVIEW_SIDE = 64  # pixels; a JPEG file can be decoded at an eighth of its size, which is much quicker


class _Look(NamedTuple):
    letters: int
    is_chart: bool


class PictureLoader(ExitStack):
    """Opens a document's file when the first picture is needed. Close it after use."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source
        self._checksums: set[int] = set()  # of the pictures so far

    def find_in_page(self, page: Page, boxes: Iterable[BoundingBox]) -> Iterator[TextPicture]:
        """Yield those boxes of a PDF page that show text which the page does not have."""
        for box in boxes:
            if (jpeg := self._pdf.find_jpeg(page.number, box)) and not _may_show_paper(jpeg):
                continue
            picture = Picture(page.number, box)
            image = self._render(picture, ANALYSIS_DPI)
            if (checksum := zlib.crc32(image.tobytes())) in self._checksums:  # It is a letterhead or a background.
                continue
            self._checksums.add(checksum)
            fills_page = is_page_sized(box, page)
            look = _look_at(image, fills_page)
            if look and (fills_page or (self._is_wanted(look) and 2 * count_glyphs_in(page, box) < look.letters)):
                yield TextPicture(picture, look.is_chart)

    def check_embedded(self, picture: Picture) -> TextPicture | None:
        """Return a picture of an office file if it shows text."""
        try:
            if picture.part and _may_show_paper(self._package.read(picture.part)):
                look = _look_at(self._render(picture, ANALYSIS_DPI), fills_page=False)
                return TextPicture(picture, look.is_chart) if look and self._is_wanted(look) else None
        except DocumentError:  # It is missing, damaged, or in a format that cannot be drawn.
            pass
        return None

    def render_for_ocr(self, picture: Picture) -> tuple[Image.Image, float]:
        """Return the picture with a margin around it, and the resolution."""
        dpi = choose_dpi(None, picture.box[2] - picture.box[0], picture.box[3] - picture.box[1])
        image = self._render(picture, dpi).convert("L")
        return ImageOps.expand(image, round(MARGIN * dpi / 72), int(np.argmax(image.histogram()))), dpi

    def _is_wanted(self, look: _Look) -> bool:
        return self._source.config.ocr.charts or not look.is_chart

    def _render(self, picture: Picture, max_dpi: float) -> Image.Image:
        width, height = picture.box[2] - picture.box[0], picture.box[3] - picture.box[1]
        dpi = min(max_dpi, choose_dpi(None, width, height))
        if picture.part is None:
            return self._pdf.render_without_text(picture.page or 1, picture.box, dpi)
        image, _ = load_page_image(self._package.read(picture.part), 1)
        left, top, right, bottom = picture.crop
        shown = left * image.width, top * image.height, (1 - right) * image.width, (1 - bottom) * image.height
        size = max(round(width * dpi / 72), 1), max(round(height * dpi / 72), 1)
        return image.convert("L").resize(size, box=shown)

    @cached_property
    def _pdf(self) -> PdfRenderer:
        return self.enter_context(closing(PdfRenderer(self._source.data, self._source.password)))

    @cached_property
    def _package(self) -> ZipPackage:
        return self.enter_context(ZipPackage(self._source))


def _may_show_paper(data: bytes) -> bool:
    """Take a quick look at a JPEG file. For any other file, return True."""
    try:
        with open_image(data) as image:
            if image.format != "JPEG":
                return True
            image.draft("L", (PREVIEW_SIDE, PREVIEW_SIDE))
            levels = np.array(image.convert("L").histogram())
            if image.mode == "CMYK":  # A PDF may store such an image inverted.
                levels = max(levels, levels[::-1], key=lambda counts: counts[MIN_PAPER_LEVEL:].sum())
    except DocumentError:
        return True
    return bool(levels[MIN_PAPER_LEVEL:].sum() > MIN_PAPER_SHARE * levels.sum())


def _look_at(image: Image.Image, fills_page: bool) -> _Look | None:
    """Return None unless a greyscale image shows letters on paper."""
    levels = np.array(image.histogram())
    if np.convolve(levels[MIN_PAPER_LEVEL:], np.ones(PAPER_RANGE)).max() < MIN_PAPER_SHARE * levels.sum():
        return None
    ink = Ink(image, ANALYSIS_DPI)
    if ink.is_sideways:
        ink = Ink(image.rotate(90, expand=True), ANALYSIS_DPI)
    if len(ink.letters) < MIN_LETTERS:
        return None
    if _has_prose(ink):
        return _Look(len(ink.letters), is_chart=False)
    if (letter_share := ink.letter_share) < MIN_CHART_LETTER_SHARE:
        return None
    may_be_sparse = fills_page or letter_share >= MIN_PURE_LETTER_SHARE
    is_text = letter_share >= MIN_TEXT_LETTER_SHARE and (may_be_sparse or _measure_density(ink) >= MIN_TEXT_DENSITY)
    return _Look(len(ink.letters), is_chart=not is_text)


def _measure_density(ink: Ink) -> float:
    area = np.prod(ink.letters[:, 2:].max(axis=0) - ink.letters[:, :2].min(axis=0))
    return float(len(ink.letters) * ink.letter_height**2 / area)


def _has_prose(ink: Ink) -> bool:
    """Return whether there are several long lines, as in a letter with a large stamp or signature."""
    widths = [(right - left) / ink.letter_height for left, _, right, _ in ink.find_unread_phrases([])]
    return sum(width for width in widths if width >= MIN_PROSE_LINE_WIDTH) >= MIN_PROSE_WIDTH
