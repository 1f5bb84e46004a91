"""Reads PNG, JPEG and TIFF files as pages without text, which OCR fills later."""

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

ASSUMED_PAGE_INCHES = 11.0  # the assumed length of the longer side, if the image declares no plausible resolution
PLAUSIBLE_DPI = range(100, 1300)
MIN_FAX_DPI_RATIO, MAX_FAX_DPI_RATIO = 1.2, 3  # horizontal to vertical resolution; fax pixels are not square


def read_image(source: Source, document: Document) -> Iterator[Page]:
    with open_image(source.data) as image:
        document.pages = getattr(image, "n_frames", 1) if document.mime == TIFF else 1
    source.config.limits.check_pages(document.pages or 0)
    for number in range(1, (document.pages or 0) + 1):
        yield Page(number, 0, 0, np.zeros(0, GLYPH), np.zeros(0, POINT), problem="no_text_layer", needs_ocr=True)


def load_page_image(data: bytes, number: int) -> tuple[Image.Image, float]:
    """Return a page of an image file as it is displayed, and its resolution in DPI."""
    with open_image(data) as image:
        image.seek(number - 1)
        x_dpi, y_dpi = (float(dpi) if dpi == dpi else 0.0 for dpi in image.info.get("dpi", (0, 0)))
        page = ImageOps.exif_transpose(image)
        if page.has_transparency_data:
            page = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page.convert("RGBA"))
        elif page.mode.startswith("I"):  # 16 bits per pixel
            page = Image.fromarray((np.asarray(page) >> 8).astype(np.uint8))
        page = page.convert("L" if page.mode in ("1", "L") else "RGB")
    if round(x_dpi) not in PLAUSIBLE_DPI:
        return page, max(max(page.size) / ASSUMED_PAGE_INCHES, PLAUSIBLE_DPI.start)
    if y_dpi and MIN_FAX_DPI_RATIO < x_dpi / y_dpi < MAX_FAX_DPI_RATIO:
        page = page.resize((page.width, round(page.height * x_dpi / y_dpi)))
    return page, x_dpi


@contextmanager
def open_image(data: bytes) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
            yield image
    except Image.DecompressionBombError:
        raise DocumentError("too_large", f"is an image of over {2 * (Image.MAX_IMAGE_PIXELS or 0):,} pixels.") from None
    except (OSError, SyntaxError, EOFError, ValueError) as error:
        raise DocumentError("corrupt", f"is a damaged image: {str(error).partition(' <')[0]}.") from None
