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
            look = _look_at(image)
            if look and (is_page_sized(box, page) or 2 * count_glyphs_in(page, box) < look.letters):
                yield TextPicture(picture, look.is_chart)

    def check_embedded(self, picture: Picture) -> TextPicture | None:
        """Return a picture of an office file if it shows text."""
        try:
            if picture.part and _may_show_paper(self._package.read(picture.part)):
                look = _look_at(self._render(picture, ANALYSIS_DPI))
                return TextPicture(picture, look.is_chart) if look else None
        except DocumentError:  # It is missing, damaged, or in a format that cannot be drawn.
            pass
        return None

    def render_for_ocr(self, picture: Picture) -> tuple[Image.Image, float]:
        """Return the picture with a margin around it, and the resolution."""
        dpi = choose_dpi(None, picture.box[2] - picture.box[0], picture.box[3] - picture.box[1])
        image = self._render(picture, dpi).convert("L")
        return ImageOps.expand(image, round(MARGIN * dpi / 72), int(np.argmax(image.histogram()))), dpi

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


def _look_at(image: Image.Image) -> _Look | None:
    """Return None unless a greyscale image shows letters on paper."""
    levels = np.array(image.histogram())
    if np.convolve(levels[MIN_PAPER_LEVEL:], np.ones(PAPER_RANGE)).max() < MIN_PAPER_SHARE * levels.sum():
        return None
    ink = Ink(image, ANALYSIS_DPI)
    if ink.is_sideways:
        ink = Ink(image.rotate(90, expand=True), ANALYSIS_DPI)
    if len(ink.letters) < MIN_LETTERS or (letter_share := ink.letter_share) < MIN_CHART_LETTER_SHARE:
        return None
    return _Look(len(ink.letters), letter_share < MIN_TEXT_LETTER_SHARE)
