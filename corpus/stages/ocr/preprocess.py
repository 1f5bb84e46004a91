"""Prepares a page image for Tesseract: chooses its resolution, deskews it and separates its coloured ink."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageFilter

MIN_DPI, DEFAULT_DPI, MAX_DPI = 200, 300, 400
MAX_PIXELS = 40_000_000
MAX_SKEW, SKEW_STEP = 12.0, 0.5  # degrees
MIN_SKEW = 0.15  # degrees; a smaller skew is not worth the blur that rotation causes
SAMPLE_SIDE, STRIP_WIDTH = 1000, 8  # pixels
MIN_CHROMA = 60  # A pixel is coloured if its brightest and darkest channels differ by more than this.
MAX_COLOURED_SHARE = 0.05  # of the page; more than this is a photograph or a design, not a stamp
MIN_COLOURED_SHARE = 0.0002  # of the page
MAX_BLACK_LEVEL = 110  # A pixel this dark in every channel is black print that shows through a stamp.
MIN_INK_CONTRAST = 50  # grey levels of difference from the background
MIN_INK_PIXELS = 20  # in the reduced image; with fewer, the page is blank


class OcrImage(NamedTuple):
    image: Image.Image  # in greyscale
    coloured: Image.Image | None  # the coloured ink that was removed from `image`, also in greyscale
    dpi: float
    angle: float = 0.0  # degrees anticlockwise by which the page has been rotated about its centre

    def rotate(self, angle: float) -> "OcrImage":
        """Return a copy rotated anticlockwise. The canvas turns with it only for a multiple of 90 degrees."""

        def rotate_layer(image: Image.Image) -> Image.Image:
            background = int(np.argmax(image.histogram()))
            return image.rotate(angle, Image.Resampling.BICUBIC, expand=not angle % 90, fillcolor=background)

        coloured = None if self.coloured is None else rotate_layer(self.coloured)
        return OcrImage(rotate_layer(self.image), coloured, self.dpi, self.angle + angle)


def choose_dpi(native_dpi: float | None, width: float, height: float) -> float:
    """Return the resolution for OCR of a page with this size in points.

    The page's native resolution is kept if it is suitable, because resampling blurs the image.
    """
    dpi = native_dpi if native_dpi and MIN_DPI - 5 <= native_dpi <= MAX_DPI else DEFAULT_DPI
    return float(min(dpi, 72 * (MAX_PIXELS / max(width * height, 1)) ** 0.5))


def separate_colours(image: Image.Image, dpi: float) -> OcrImage:
    """Convert an image to greyscale, and move coloured ink such as stamps into a separate image."""
    grey = image.convert("L")
    if image.mode == "L":
        return OcrImage(grey, None, dpi)
    red, green, blue = image.convert("RGB").split()
    brightest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    darkest = ImageChops.darker(ImageChops.darker(red, green), blue)
    mask = ImageChops.subtract(brightest, darkest).point(lambda chroma: 255 * (chroma > MIN_CHROMA))
    share = mask.histogram()[255] / (image.width * image.height)
    if not MIN_COLOURED_SHARE < share < MAX_COLOURED_SHARE:
        return OcrImage(grey, None, dpi)
    mask = mask.filter(ImageFilter.BoxBlur(1)).point(lambda near: 255 * (near > 0))
    white = Image.new("L", image.size, 255)
    under_stamp = brightest.point(lambda level: 255 if level > MAX_BLACK_LEVEL else level)
    return OcrImage(Image.composite(under_stamp, grey, mask), Image.composite(darkest, white, mask), dpi)


def deskew(page_image: OcrImage) -> OcrImage | None:
    """Return the page with its lines horizontal, though possibly upside down. Return None if it has no ink."""
    small = (
        page_image.image if page_image.coloured is None else ImageChops.darker(page_image.image, page_image.coloured)
    )
    small = small.reduce(max(max(small.size) // SAMPLE_SIDE, 1))
    levels = np.asarray(small)
    is_ink = np.abs(levels - np.median(levels[::4, ::4])) > MIN_INK_CONTRAST
    if np.count_nonzero(is_ink) < MIN_INK_PIXELS:
        return None
    (horizontal_sharpness, angle), (vertical_sharpness, vertical_angle) = (
        _estimate_skew(is_ink),
        _estimate_skew(np.rot90(is_ink)),
    )
    if vertical_sharpness > 2 * horizontal_sharpness:
        page_image, angle = page_image.rotate(90), vertical_angle
    return page_image.rotate(angle) if abs(angle) >= MIN_SKEW else page_image


def _estimate_skew(is_ink: np.ndarray) -> tuple[float, float]:
    """Find the angle at which the ink falls most sharply into rows. Return that sharpness and the angle."""
    strips = np.add.reduceat(is_ink, np.arange(0, is_ink.shape[1], STRIP_WIDTH), axis=1, dtype=np.int32)
    ys, columns = np.nonzero(strips)
    xs, weights = STRIP_WIDTH * columns, strips[ys, columns]

    def measure_sharpness(angle: float) -> tuple[float, float]:
        rows = ys - xs * np.tan(np.radians(angle))
        counts = np.bincount((rows - rows.min() + 0.5).astype(np.int64), weights, minlength=4)
        return float(np.square(counts[2:] - counts[:-2]).sum()), angle

    _, coarse_angle = max(map(measure_sharpness, np.arange(-MAX_SKEW, MAX_SKEW + 0.01, SKEW_STEP).tolist()))
    return max(map(measure_sharpness, np.linspace(coarse_angle - SKEW_STEP, coarse_angle + SKEW_STEP, 21).tolist()))
