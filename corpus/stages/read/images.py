"""PNG, JPEG and TIFF: pages with no text of their own, for OCR."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageOps

from corpus.errors import DocumentError
from corpus.model.document import Document
from corpus.model.glyphs import GLYPH, POINT, Page
from corpus.stages.read.formats import TIFF
from corpus.stages.read.source import Source

PAGE_INCHES = 11.0  # taken for the longer side of an image that states no believable resolution
BELIEVABLE_DPI = range(100, 1300)


def read_image(source: Source, document: Document) -> Iterator[Page]:
    with _opened(source.data) as image:
        document.pages = getattr(image, "n_frames", 1) if document.mime == TIFF else 1
    source.config.limits.check_pages(document.pages or 0)
    for number in range(1, (document.pages or 0) + 1):
        yield Page(number, 0, 0, np.zeros(0, GLYPH), np.zeros(0, POINT), problem="no_text_layer", needs_ocr=True)


def picture_of(data: bytes, number: int) -> tuple[Image.Image, float]:
    """A page as it is shown, and its pixels an inch."""
    with _opened(data) as image:
        image.seek(number - 1)
        across, down = (float(dpi) if dpi == dpi else 0.0 for dpi in image.info.get("dpi", (0, 0)))
        picture = ImageOps.exif_transpose(image)
        if picture.has_transparency_data:
            picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
        elif picture.mode.startswith("I"):  # 16 bits
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        picture = picture.convert("L" if picture.mode in ("1", "L") else "RGB")
    if round(across) not in BELIEVABLE_DPI:
        return picture, max(max(picture.size) / PAGE_INCHES, BELIEVABLE_DPI.start)
    if down and 1.2 < across / down < 3:  # a fax
        picture = picture.resize((picture.width, round(picture.height * across / down)))
    return picture, across


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
            yield image
    except Image.DecompressionBombError:
        raise DocumentError("too_large", f"is an image of over {2 * (Image.MAX_IMAGE_PIXELS or 0):,} pixels.") from None
    except (OSError, SyntaxError, EOFError, ValueError) as error:
        raise DocumentError("corrupt", f"is a damaged image: {str(error).partition(' <')[0]}.") from None
