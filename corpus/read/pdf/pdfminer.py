"""The second engine: pdfminer.six. It is far slower than PDFium, and takes some files that PDFium refuses."""

import io
import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdfdocument import PDFDocument, PDFPasswordIncorrect
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import resolve1
from pdfminer.utils import apply_matrix_pt, apply_matrix_rect, decode_text

from corpus.glyphs import GLYPH, PRINTED_SPACE, Page
from corpus.read.pdf.engine import Matrix, Refusal, font_style, shown, turn_of

logging.getLogger("pdfminer").setLevel(logging.ERROR)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except PDFPasswordIncorrect:
        raise PermissionError from None
    except MemoryError:
        raise
    except Exception as error:  # on a damaged file it raises built-in errors as well as its own
        raise Refusal(f"pdfminer.six says: {error or type(error).__name__}") from None


class PdfminerFile:
    def __init__(self, data: bytes, password: str) -> None:
        with _refusing():
            self._pdf = PDFDocument(PDFParser(io.BytesIO(data)), password)
            self._pages = list(PDFPage.create_pages(self._pdf))
            values = {key: resolve1(value) for info in self._pdf.info for key, value in info.items()}
        self._info = {key: decode_text(value) for key, value in values.items() if isinstance(value, bytes)}
        self._resources = PDFResourceManager()

    def __len__(self) -> int:
        return len(self._pages)

    def info(self) -> dict[str, str]:
        return self._info

    def page(self, number: int) -> Page:
        with _refusing():
            page, device = self._pages[number - 1], _GlyphDevice(self._resources)
            matrix, width, height = shown(page.cropbox, page.rotate // 90)
            PDFPageInterpreter(self._resources, device).render_contents(page.resources, page.contents, matrix)
            return Page(number, width, height, np.array(device.glyphs, GLYPH), device.blank)

    def close(self) -> None:
        self._pages.clear()


class _GlyphDevice(PDFTextDevice):
    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.glyphs: list[tuple[Any, ...]] = []
        self.blank = True
        self._fonts: dict[PDFFont, int] = {}
        self._space = 0

    def paint_path(self, *_: Any, **__: Any) -> None:
        self.blank = False

    def render_image(self, *_: Any, **__: Any) -> None:
        self.blank = False

    def render_char(
        self, matrix: Matrix, font: PDFFont, fontsize: float, scaling: float, rise: float, cid: int, *_: Any, **__: Any
    ) -> float:  # fmt: skip
        advance = font.char_width(cid) * fontsize * scaling
        try:
            text, unmapped = font.to_unichr(cid), False
        except PDFUnicodeNotDefined:
            text, unmapped = chr(cid), True
        if text.isspace() and (not unmapped or text == " "):
            self._space = PRINTED_SPACE
            return advance
        if font.is_vertical():
            own_box = (-fontsize / 2, rise + advance, fontsize / 2, rise)
            origin = own_box[0], own_box[1] + 0.12 * fontsize
        else:
            own_box, origin = (0, rise - 0.2 * fontsize, advance, rise + 0.8 * fontsize), (0, rise)
        dx, dy = fontsize * matrix[0], fontsize * matrix[1]
        size = abs(fontsize * (dx * matrix[3] - dy * matrix[2])) / max(math.hypot(dx, dy), 1e-9)
        place = (*apply_matrix_rect(matrix, own_box), *apply_matrix_pt(matrix, origin), size)
        number, style = (self._fonts.setdefault(font, len(self._fonts)), font_style(str(font.fontname), font.flags))
        right_to_left = "\u0590" <= text[:1] < "\u0900"
        for character in reversed(text) if right_to_left else text:  # a ligature's letters, from the left
            self.glyphs.append((ord(character), *place, number, style, turn_of(dx, dy), self._space, unmapped))
            self._space = 0
        return advance
