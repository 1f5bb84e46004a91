"""Detects which pages of a PDF need OCR, and renders pages as images."""

from contextlib import closing
from typing import Any

import numpy as np
import pycld2
import pypdfium2
import pypdfium2.raw as raw
from PIL import Image

from corpus.model.glyphs import CURVED, FILLED, IMAGE, Page, glyphs_to_text
from corpus.model.text import normalise

MIN_SCAN_IMAGE_SHARE = 0.7  # share of the page's area; a page with more than this under images may be a scan
# A scan with fewer glyphs has only a page number, a stamp, or a line that a registry added.
MIN_TEXT_LAYER_GLYPHS = 150
# A page whose text is drawn as curves has many filled curves and few glyphs.
MIN_DRAWN_TEXT_CURVES, MAX_DRAWN_TEXT_GLYPHS = 300, 40
# A smaller loss of glyphs is only a formula or a row of symbols, and needs no OCR.
MAX_LOST_GLYPH_SHARE = 0.3
MIN_GARBAGE_WORDS = 40  # A text layer with fewer words is too short to be judged as garbage.
POINTS_PER_INCH = 72


def compute_image_share(page: Page) -> float:
    """Return the total area of the page's images as a share of the page's area."""
    corners = page.points[page.points["paint"] & IMAGE > 0]
    if not len(corners):
        return 0.0
    xs, ys = np.clip(corners["x"], 0, page.width), np.clip(corners["y"], 0, page.height)
    return float(np.abs((xs[1::2] - xs[::2]) * (ys[1::2] - ys[::2])).sum() / max(page.width * page.height, 1))


def has_text_drawn_as_curves(page: Page) -> bool:
    """Return whether the page's text seems to be drawn as curves instead of glyphs."""
    paint = page.points["paint"]
    curves = np.count_nonzero(paint & (CURVED | FILLED) == CURVED | FILLED) // 2
    return bool(len(page.glyphs) < MAX_DRAWN_TEXT_GLYPHS and curves > MIN_DRAWN_TEXT_CURVES)


def has_garbage_text(page: Page) -> bool:
    """Return whether the text layer has many words with letters but no detectable language."""
    text = normalise(glyphs_to_text(page.glyphs))
    if sum(any(map(str.isalpha, word)) for word in text.split()) < MIN_GARBAGE_WORDS:
        return False
    return not pycld2.detect(text, isPlainText=True)[0]


def open_pdfium_document(data: bytes, password: str | None) -> Any:
    """Open a PDF with PDFium. The password is tried only if it is needed, because it may belong to another file."""
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError:
        return pypdfium2.PdfDocument(data, password)


class PdfRenderer:
    """Renders and inspects pages with PDFium, whichever engine reads their text."""

    def __init__(self, data: bytes, password: str | None) -> None:
        self._pdf = open_pdfium_document(data, password)

    def has_hidden_text(self, number: int) -> bool:
        """Return whether most of the page's text is invisible or under an image, as a scanner's OCR text is."""
        with closing(self._pdf[number - 1]) as page:
            text_count = hidden_count = 0
            for page_object in page.get_objects([raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE]):
                if page_object.type == raw.FPDF_PAGEOBJ_TEXT:
                    text_count += 1
                    hidden_count += (
                        raw.FPDFTextObj_GetTextRenderMode(page_object.raw) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
                    )
                elif _area(page_object.get_bounds()) > MIN_SCAN_IMAGE_SHARE * _area(page.get_bbox()):
                    hidden_count = text_count
            return 2 * hidden_count > text_count

    def measure_page(self, number: int) -> tuple[float | None, float, float]:
        """Return the DPI of the page's largest image (None unless it is a scan), and the page's size in points."""
        with closing(self._pdf[number - 1]) as page:
            images = [
                (_area(page_object.get_bounds()), page_object.get_px_size())
                for page_object in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
            ]
            area, (pixel_width, pixel_height) = max(images, default=(0, (0, 0)))
            is_scan = area > MIN_SCAN_IMAGE_SHARE * _area(page.get_bbox())
            width, height = page.get_size()
            return POINTS_PER_INCH * (pixel_width * pixel_height / area) ** 0.5 if is_scan else None, width, height

    def render(self, number: int, dpi: float) -> Image.Image:
        with closing(self._pdf[number - 1]) as page:
            image: Image.Image = page.render(dpi / POINTS_PER_INCH, rev_byteorder=True).to_pil()
            return image

    def close(self) -> None:
        self._pdf.close()


def _area(box: tuple[float, float, float, float]) -> float:
    return abs((box[2] - box[0]) * (box[3] - box[1]))
