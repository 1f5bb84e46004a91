"""A page's picture, made ready for Tesseract: of a good size, straight, and with coloured ink apart."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageFilter

LEAST_DPI, USUAL_DPI, MOST_DPI = 200, 300, 400
MAX_PIXELS = 40_000_000
MAX_SKEW, SKEW_STEP = 12.0, 0.5  # degrees
LEAST_SKEW = 0.15  # degrees; less is not worth the blur of turning
SAMPLE_SIDE, STRIP = 1000, 8  # pixels
COLOURED = 60  # between a pixel's brightest and darkest channel
MAX_COLOURED_SHARE = 0.05  # of the page; more is a photograph or a design, and no stamp
LEAST_INK = 0.0002  # of the page


class Picture(NamedTuple):
    image: Image.Image  # grey
    coloured: Image.Image | None  # the coloured ink that was taken out of it, in grey
    dpi: float
    angle: float = 0.0  # degrees anticlockwise by which it has been turned about its middle

    def turned(self, angle: float) -> "Picture":
        """A quarter turn changes its sides, and a slight one keeps them."""

        def turn(image: Image.Image) -> Image.Image:
            paper = int(np.argmax(image.histogram()))
            return image.rotate(angle, Image.Resampling.BICUBIC, expand=not angle % 90, fillcolor=paper)

        return Picture(turn(self.image), self.coloured and turn(self.coloured), self.dpi, self.angle + angle)


def best_dpi(native: float | None, width: float, height: float) -> float:
    """For a page of this size in points. Its own resolution is kept where that is fit, since resampling blurs."""
    dpi = native if native and LEAST_DPI - 5 <= native <= MOST_DPI else USUAL_DPI
    return float(min(dpi, 72 * (MAX_PIXELS / max(width * height, 1)) ** 0.5))


def prepared(image: Image.Image, dpi: float) -> Picture:
    grey = image.convert("L")
    if image.mode == "L":
        return Picture(grey, None, dpi)
    red, green, blue = image.convert("RGB").split()
    brightest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    darkest = ImageChops.darker(ImageChops.darker(red, green), blue)
    mask = ImageChops.subtract(brightest, darkest).point(lambda spread: 255 * (spread > COLOURED))
    share = mask.histogram()[255] / (image.width * image.height)
    if not LEAST_INK < share < MAX_COLOURED_SHARE:
        return Picture(grey, None, dpi)
    mask, white = (
        mask.filter(ImageFilter.BoxBlur(1)).point(lambda near: 255 * (near > 0)),
        Image.new("L", image.size, 255),
    )
    under_stamp = brightest.point(lambda level: 255 if level > 110 else level)  # black print shows through
    return Picture(Image.composite(under_stamp, grey, mask), Image.composite(darkest, white, mask), dpi)


def straightened(picture: Picture) -> Picture | None:
    """With its lines level, though perhaps upside down. None for a page without ink."""
    small = picture.image if picture.coloured is None else ImageChops.darker(picture.image, picture.coloured)
    small = small.reduce(max(max(small.size) // SAMPLE_SIDE, 1))
    levels = np.asarray(small)
    is_ink = np.abs(levels - np.median(levels[::4, ::4])) > 50
    if np.count_nonzero(is_ink) < 20:
        return None
    (across, angle), (down, upright_angle) = _skew(is_ink), _skew(np.rot90(is_ink))
    if down > 2 * across:
        picture, angle = picture.turned(90), upright_angle
    return picture.turned(angle) if abs(angle) >= LEAST_SKEW else picture


def _skew(is_ink: np.ndarray) -> tuple[float, float]:
    """The angle at which ink falls most sharply into rows, with that sharpness."""
    strips = np.add.reduceat(is_ink, np.arange(0, is_ink.shape[1], STRIP), axis=1, dtype=np.int32)
    ys, columns = np.nonzero(strips)
    xs, weights = STRIP * columns, strips[ys, columns]

    def sharpness(angle: float) -> tuple[float, float]:
        rows = ys - xs * np.tan(np.radians(angle))
        counts = np.bincount((rows - rows.min() + 0.5).astype(np.int64), weights, minlength=4)
        return float(np.square(counts[2:] - counts[:-2]).sum()), angle

    _, rough = max(map(sharpness, np.arange(-MAX_SKEW, MAX_SKEW + 0.01, SKEW_STEP).tolist()))
    return max(map(sharpness, np.linspace(rough - SKEW_STEP, rough + SKEW_STEP, 21).tolist()))
