"""Prepares a page image for Tesseract: chooses its resolution, turns it upright and cleans it up."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from corpus.stages.ocr.filler import remove_filler
from corpus.stages.ocr.ink import Ink
from corpus.stages.ocr.scan import BoundingBox, OcrLine

MIN_DPI, DEFAULT_DPI, MAX_DPI = 200, 300, 400
MAX_PIXELS = 40_000_000
MAX_KEPT_SKEW = 1.0  # degrees; Tesseract follows such lines itself, and rotating the image would blur it
MIN_CHROMA = 60  # A pixel is coloured if its brightest and darkest channels differ by this much more than the paper's.
MAX_COLOURED_SHARE = 0.05  # of the page; more than this is a photograph or a design, not a stamp
MIN_COLOURED_SHARE = 0.0002  # of the page
COLOUR_SAMPLE_STEP = 4  # pixels
PRINT_SHARE_OF_STAMP = 0.15  # The darkest of the coloured pixels are print that shows through a stamp.
MIN_STAMP_LEVEL = 110  # A pixel that is darker in every channel is black print.
STAMP_GAMMA = 1.5  # This keeps the print dark when the stamp is brightened.
STAMP_REACH = 0.15  # inches; this near to clear colour, half as much colour is enough
STAMP_FRINGE = 0.02  # inches; compression leaves the edges of a stamp with little colour
MAX_GREY_INK_LEVEL = 150  # The edges of black letters, and faint ones, are up to this bright.
MIN_INK_CONTRAST = 40  # grey levels; a page with less is blank


@dataclass(frozen=True)
class OcrImage:
    image: Image.Image  # in greyscale
    coloured: Image.Image | None  # the coloured ink that was removed from `image`, also in greyscale
    dpi: float
    angle: float = 0.0  # degrees anticlockwise by which the page has been rotated about its centre
    skew: float = 0.0  # degrees by which it would have to be rotated further; only the coordinates of its words are

    @cached_property
    def ink(self) -> Ink:
        return Ink(self.image, self.dpi)

    @property
    def is_blank(self) -> bool:
        histogram = np.flatnonzero(self.image.reduce(COLOUR_SAMPLE_STEP).histogram())
        return bool(np.ptp(histogram) < MIN_INK_CONTRAST)

    def rotate(self, angle: float) -> "OcrImage":
        """Return a copy rotated anticlockwise. The canvas turns with it only for a multiple of 90 degrees."""

        def rotate_layer(image: Image.Image) -> Image.Image:
            background = int(np.argmax(image.histogram()))
            return image.rotate(angle, Image.Resampling.BICUBIC, expand=not angle % 90, fillcolor=background)

        coloured = None if self.coloured is None else rotate_layer(self.coloured)
        return replace(self, image=rotate_layer(self.image), coloured=coloured, angle=self.angle + angle)

    def straighten(self, box: BoundingBox) -> BoundingBox:
        """Return where a box of the image would be without the remaining skew."""
        return self._move(box, self.skew)

    def measure_unread_share(self, lines: Iterable[OcrLine]) -> float:
        """Return the share of the letters that are in no word of these straightened lines."""
        return self.ink.measure_unread_share(self._locate_words(lines))

    def find_unread_phrases(self, lines: Iterable[OcrLine]) -> list[BoundingBox]:
        """Return the straightened boxes of the text that is in no word of these straightened lines."""
        return list(map(self.straighten, self.ink.find_unread_phrases(self._locate_words(lines))))

    def _locate_words(self, lines: Iterable[OcrLine]) -> list[BoundingBox]:
        return [self._move(word.box, -self.skew) for line in lines for word in line.words]

    def crop_straight(self, box: BoundingBox) -> Image.Image:
        """Return the part of the page that would be in this box without the remaining skew."""
        size = max(round(box[2] - box[0]), 1), max(round(box[3] - box[1]), 1)
        x, y = self._turn(round(box[0]), round(box[1]), -self.skew)
        cos, sin = math.cos(math.radians(self.skew)), math.sin(math.radians(self.skew))
        matrix = cos, -sin, x, sin, cos, y
        return self.image.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR, fillcolor=255)

    def _move(self, box: BoundingBox, angle: float) -> BoundingBox:
        half_width, half_height = (box[2] - box[0]) / 2, (box[3] - box[1]) / 2
        x, y = self._turn(box[0] + half_width, box[1] + half_height, angle)
        return x - half_width, y - half_height, x + half_width, y + half_height

    def _turn(self, x: float, y: float, angle: float) -> tuple[float, float]:
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        centre_x, centre_y = self.image.width / 2, self.image.height / 2
        x, y = x - centre_x, y - centre_y
        return centre_x + x * cos + y * sin, centre_y - x * sin + y * cos


def choose_dpi(native_dpi: float | None, width: float, height: float) -> float:
    """Return the resolution for OCR of a page with this size in points.

    The page's native resolution is kept if it is suitable, because resampling blurs the image.
    """
    dpi = native_dpi if native_dpi and MIN_DPI - 5 <= native_dpi <= MAX_DPI else DEFAULT_DPI
    return float(min(dpi, 72 * (MAX_PIXELS / max(width * height, 1)) ** 0.5))


def clean_up(original: OcrImage, image: Image.Image) -> OcrImage:
    """Return a page with its lines horizontal, though possibly upside down, and without shadows, stamps and filler.

    `original` is `image` in greyscale. Each step is taken only if the page needs it.
    """
    page = _separate_colours(original, image)
    if page.ink.has_shadows:
        paper = np.asarray(page.ink.paper.resize(image.size, Image.Resampling.BILINEAR))
        levels = np.asarray(page.image) * np.float32(255) / np.maximum(paper, 1)
        page = replace(page, image=Image.fromarray(levels.clip(0, 255).astype(np.uint8)))
    return deskew(page.rotate(90) if page.ink.is_sideways else page)


def deskew(page: OcrImage) -> OcrImage:
    """Return the page without filler, and with its skew corrected or at least measured."""
    skew = page.ink.estimate_skew()
    if abs(skew) > MAX_KEPT_SKEW:
        page, skew = page.rotate(skew), 0.0
    ink = page.ink
    page = replace(page, image=remove_filler(page.image, page.dpi) if ink.may_have_filler else page.image, skew=skew)
    vars(page)["ink"] = ink  # The letters have not changed.
    return page


def _separate_colours(original: OcrImage, image: Image.Image) -> OcrImage:
    """Move coloured ink such as stamps into a separate image, unless most of the ink is coloured."""
    if image.mode == "L":
        return original
    sample_size = [max(side // COLOUR_SAMPLE_STEP, 1) for side in image.size]
    brightest, _, chroma = _compare_channels(image.resize(sample_size, Image.Resampling.NEAREST))
    min_chroma = int(np.median(np.asarray(chroma))) + MIN_CHROMA  # Old paper has a colour of its own.
    coloured_count = sum(chroma.histogram()[min_chroma:])
    is_small = MIN_COLOURED_SHARE < coloured_count / (chroma.width * chroma.height) < MAX_COLOURED_SHARE
    if not is_small or coloured_count > 2 * sum(brightest.histogram()[:MAX_GREY_INK_LEVEL]):
        return original
    near_colour = _widen(_threshold(chroma, min_chroma), STAMP_REACH * original.dpi / COLOUR_SAMPLE_STEP)
    brightest, darkest, chroma = _compare_channels(image)
    mask = _threshold(chroma, min_chroma)
    faint = ImageChops.darker(
        _threshold(chroma, min_chroma - MIN_CHROMA // 2), near_colour.resize(image.size, Image.Resampling.NEAREST)
    )
    stamp_area = _widen(ImageChops.lighter(mask, faint), STAMP_FRINGE * original.dpi)
    # A stamp is faint in its brightest channel, and black print is not. Around the stamp, that channel replaces the
    # grey image, brightened until the stamp is as light as the paper.
    paper = int(np.argmax(original.image.histogram()))
    counts = np.cumsum(brightest.histogram(mask))
    stamp_level = max(int(counts.searchsorted(PRINT_SHARE_OF_STAMP * counts[-1])), MIN_STAMP_LEVEL)
    without_stamp = brightest.point(lambda level: paper * min(level / stamp_level, 1) ** STAMP_GAMMA)
    printed = Image.composite(without_stamp, original.image, stamp_area)
    coloured = Image.composite(darkest, Image.new("L", image.size, 255), _widen(mask, 1))
    return OcrImage(printed, coloured, original.dpi)


def _widen(mask: Image.Image, pixels: float) -> Image.Image:
    return _threshold(mask.filter(ImageFilter.BoxBlur(round(pixels))), 1)


def _threshold(image: Image.Image, min_level: int) -> Image.Image:
    return image.point(lambda level: 255 * (level >= min_level))


def _compare_channels(image: Image.Image) -> tuple[Image.Image, Image.Image, Image.Image]:
    """Return each pixel's brightest channel, its darkest channel, and their difference."""
    red, green, blue = image.convert("RGB").split()
    brightest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    darkest = ImageChops.darker(ImageChops.darker(red, green), blue)
    return brightest, darkest, ImageChops.subtract(brightest, darkest)
