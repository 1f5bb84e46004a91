"""Which pages of a PDF need OCR, and their pictures."""

from contextlib import closing
from typing import Any

import numpy as np
import pycld2
import pypdfium2
import pypdfium2.raw as raw
from PIL import Image

from corpus.model.glyphs import CURVED, FILLED, IMAGE, Page, text_of
from corpus.model.text import normalise

FULL_PAGE = 0.7  # of its area, under images
STRAY_GLYPHS = 150  # on a scan: a page number, a stamp, or a line that a registry added
MANY_CURVES, CAPTION_GLYPHS = 300, 40  # on a page whose text is drawn as curves
MUCH_LOST = 0.3  # of a page's glyphs; less is a formula or a row of symbols
LEAST_WORDS = 40  # before a text layer can be called garbage


def image_share(page: Page) -> float:
    corners = page.points[page.points["paint"] & IMAGE > 0]
    if not len(corners):
        return 0.0
    xs, ys = np.clip(corners["x"], 0, page.width), np.clip(corners["y"], 0, page.height)
    return float(np.abs((xs[1::2] - xs[::2]) * (ys[1::2] - ys[::2])).sum() / max(page.width * page.height, 1))


def is_drawn_text(page: Page) -> bool:
    paint = page.points["paint"]
    curves = np.count_nonzero(paint & (CURVED | FILLED) == CURVED | FILLED) // 2
    return bool(len(page.glyphs) < CAPTION_GLYPHS and curves > MANY_CURVES)


def is_garbage(page: Page) -> bool:
    """Whether a text layer has many words of letters, and is in no language."""
    text = normalise(text_of(page.glyphs))
    if sum(any(map(str.isalpha, word)) for word in text.split()) < LEAST_WORDS:
        return False
    return not pycld2.detect(text, isPlainText=True)[0]


def unlocked(data: bytes, password: str | None) -> Any:
    """The password is tried only where it is needed, since it may be another file's."""
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError:
        return pypdfium2.PdfDocument(data, password)


class Pictures:
    """PDFium draws the pages, whichever engine reads their text."""

    def __init__(self, data: bytes, password: str | None) -> None:
        self._pdf = unlocked(data, password)

    def has_hidden_text(self, number: int) -> bool:
        """As a scanner leaves it: invisible, or under the image."""
        with closing(self._pdf[number - 1]) as page:
            texts = hidden = 0
            for part in page.get_objects([raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE]):
                if part.type == raw.FPDF_PAGEOBJ_TEXT:
                    texts += 1
                    hidden += raw.FPDFTextObj_GetTextRenderMode(part.raw) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
                elif _area(part.get_bounds()) > FULL_PAGE * _area(page.get_bbox()):
                    hidden = texts
            return 2 * hidden > texts

    def measure(self, number: int) -> tuple[float | None, float, float]:
        """The resolution of the page's largest image, and the page's size in points."""
        with closing(self._pdf[number - 1]) as page:
            images = [
                (_area(part.get_bounds()), part.get_px_size()) for part in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
            ]
            area, (across, down) = max(images, default=(0, (0, 0)))
            is_scan = area > FULL_PAGE * _area(page.get_bbox())
            width, height = page.get_size()
            return 72 * (across * down / area) ** 0.5 if is_scan else None, width, height

    def draw(self, number: int, dpi: float) -> Image.Image:
        with closing(self._pdf[number - 1]) as page:
            image: Image.Image = page.render(dpi / 72, rev_byteorder=True).to_pil()
            return image

    def close(self) -> None:
        self._pdf.close()


def _area(box: tuple[float, float, float, float]) -> float:
    return abs((box[2] - box[0]) * (box[3] - box[1]))
