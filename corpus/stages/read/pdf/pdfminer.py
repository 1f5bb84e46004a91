"""The fallback PDF engine, pdfminer.six. It is far slower than PDFium, but reads some files that PDFium rejects."""

import io
import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import numpy as np
from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdfdocument import PDFDocument, PDFPasswordIncorrect
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import resolve1
from pdfminer.psparser import LIT, PSLiteral
from pdfminer.utils import apply_matrix_pt, apply_matrix_rect, decode_text, get_bound

from corpus.model.glyphs import CURVED, FILLED, GLYPH, IMAGE, POINT, PRINTED_SPACE, STROKED, Bookmark, Page
from corpus.stages.read.pdf.engine import (
    MAX_BOOKMARKS,
    MAX_LINE_THICKNESS,
    MAX_PLACEHOLDER_PAGES,
    MAX_POINTS,
    Matrix,
    PdfEngineError,
    compute_page_transform,
    detect_font_style,
    direction_to_rotation,
    hash_font_name,
    outline_thick_line,
)
from corpus.stages.read.pdf.forms import FormField, add_form_fields
from corpus.stages.read.pdf.symbols import decode_symbol_glyphs

logging.getLogger("pdfminer").setLevel(logging.ERROR)
_PUSH_BUTTON_FLAG = 1 << 16


@contextmanager
def _translate_errors() -> Iterator[None]:
    """Convert pdfminer's exceptions to those that `PdfFile` specifies."""
    try:
        yield
    except PDFPasswordIncorrect:
        raise PermissionError from None
    except MemoryError:
        raise
    except Exception as error:  # On a damaged file, pdfminer raises built-in exceptions as well as its own.
        raise PdfEngineError(f"pdfminer.six says: {str(error) or type(error).__name__}") from None


class PdfminerFile:
    def __init__(self, data: bytes, password: str) -> None:
        with _translate_errors():
            self._pdf = PDFDocument(PDFParser(io.BytesIO(data)), password)
            self._pages = list(PDFPage.create_pages(self._pdf))
            values = {key: resolve1(value) for info in self._pdf.info for key, value in info.items()}
        self._info = {key: decode_text(value) for key, value in values.items() if isinstance(value, bytes)}
        self._resources = PDFResourceManager()

    def __len__(self) -> int:
        return len(self._pages)

    def info(self) -> dict[str, str]:
        return self._info

    def outline(self) -> list[Bookmark]:
        numbers, bookmarks = {page.pageid: number for number, page in enumerate(self._pages, 1)}, []
        with suppress(PdfEngineError), _translate_errors():  # pdfminer also raises an exception if there is no outline.
            for level, title, target, action, _ in islice(self._pdf.get_outlines(), MAX_BOOKMARKS):
                target = resolve1(target or resolve1(action).get("D"))
                if isinstance(target, bytes | PSLiteral):
                    target = resolve1(self._pdf.get_dest(target if isinstance(target, bytes) else target.name))
                target = resolve1(target["D"]) if isinstance(target, dict) else target
                if target and (number := numbers.get(target[0].objid)):
                    bookmarks.append(Bookmark(number, level, title))
        return bookmarks

    def dynamic_form(self) -> bytes | None:
        with suppress(PdfEngineError), _translate_errors():
            packets = resolve1(resolve1(self._pdf.catalog.get("AcroForm", {})).get("XFA"))
            if (
                packets
                and len(self) <= MAX_PLACEHOLDER_PAGES
                and not any(any(_iter_form_fields(p)) for p in self._pages)
            ):
                streams = packets[1::2] if isinstance(packets, list) else [packets]
                return b"".join(resolve1(stream).get_data() for stream in streams)
        return None

    def page(self, number: int) -> Page:
        with _translate_errors():
            page, device = self._pages[number - 1], _GlyphDevice(self._resources)
            matrix, width, height = compute_page_transform(page.cropbox, page.rotate // 90)
            PDFPageInterpreter(self._resources, device).render_contents(page.resources, page.contents, matrix)
            glyphs = np.array(device.glyphs, GLYPH)
            decode_symbol_glyphs(glyphs, [str(font.fontname) for font in device.fonts])
            glyphs = add_form_fields(glyphs, _iter_form_fields(page), matrix)
            return Page(number, width, height, glyphs, np.array(device.points[:MAX_POINTS], POINT))

    def close(self) -> None:
        self._pages.clear()


def has_hidden_layers(data: bytes, password: str) -> bool:
    """Return whether any layer (optional content group) may be switched off when the file is opened."""
    with suppress(PdfEngineError), _translate_errors():
        layers = resolve1(PDFDocument(PDFParser(io.BytesIO(data)), password).catalog.get("OCProperties", {}))
        default = resolve1(layers.get("D", {}))
        usages = (resolve1(resolve1(layer).get("Usage", {})) for layer in resolve1(layers.get("OCGs", [])))
        states = [default.get("BaseState"), *(resolve1(usage.get("View", {})).get("ViewState") for usage in usages)]
        return bool(resolve1(default.get("OFF"))) or LIT("OFF") in states
    return True


class _GlyphDevice(PDFTextDevice):
    ctm: Matrix

    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.glyphs: list[tuple[Any, ...]] = []
        self.points: list[tuple[float, float, int, int, bool]] = []
        self.fonts: dict[PDFFont, int] = {}
        self._space = 0
        self._matrix_stack: list[Matrix] = []

    def paint_path(self, graphicstate: Any, stroke: bool, fill: bool, evenodd: bool, path: Sequence[Any]) -> None:
        paint, colour = (STROKED if stroke else 0) | (FILLED if fill else 0), _to_rgb(graphicstate.ncolor)
        corners: list[tuple[float, float, bool]] = []
        start = (0.0, 0.0)
        for operator, *numbers in path:
            x, y = apply_matrix_pt(self.ctm, numbers[-2:]) if numbers else start
            start = (x, y) if operator == "m" else start
            corners.append((x, y, operator == "m"))
        if any(operator in "cvy" for operator, *_ in path):
            left, top, right, bottom = get_bound(corner[:2] for corner in corners)
            paint, corners = paint | CURVED, [(left, top, True), (right, bottom, False)]
        elif paint == STROKED and len(corners) == 2 and graphicstate.linewidth > MAX_LINE_THICKNESS:
            outline = outline_thick_line(*corners[0][:2], *corners[1][:2], float(graphicstate.linewidth))
            paint, colour = FILLED, _to_rgb(graphicstate.scolor)
            corners = [(x, y, k == 0) for k, (x, y) in enumerate(outline)]
        self.points += [(x, y, colour, paint, starts) for x, y, starts in corners]

    def begin_figure(self, name: str, bbox: Any, matrix: Matrix) -> None:
        self._matrix_stack.append(self.ctm)

    def end_figure(self, name: str) -> None:
        self.ctm = self._matrix_stack.pop()  # The interpreter of a form XObject leaves its own matrix in `ctm`.

    def render_image(self, name: str, stream: Any) -> None:
        left, top, right, bottom = apply_matrix_rect(self.ctm, (0, 0, 1, 1))
        self.points += [(left, top, 0, IMAGE, True), (right, bottom, 0, IMAGE, False)]

    def render_char(
        self, matrix: Matrix, font: PDFFont, fontsize: float, scaling: float, rise: float, cid: int,
        ncs: Any, graphicstate: Any,
    ) -> float:  # fmt: skip
        advance = font.char_width(cid) * fontsize * scaling
        try:
            text, unmapped = font.to_unichr(cid), False
        except PDFUnicodeNotDefined:
            text, unmapped = chr(cid), True
        text, unmapped = text or "\0", unmapped or not text
        if text.isspace() and (not unmapped or text == " "):
            self._space = PRINTED_SPACE
            return advance
        if font.is_vertical():
            glyph_box = (-fontsize / 2, rise + advance, fontsize / 2, rise)
            origin = glyph_box[0], glyph_box[1] + 0.12 * fontsize
        else:
            glyph_box, origin = (0, rise - 0.2 * fontsize, advance, rise + 0.8 * fontsize), (0, rise)
        dx, dy = fontsize * matrix[0], fontsize * matrix[1]
        size = abs(fontsize * (dx * matrix[3] - dy * matrix[2])) / max(math.hypot(dx, dy), 1e-9)
        geometry = (*apply_matrix_rect(matrix, glyph_box), *apply_matrix_pt(matrix, origin), size)
        font_index, style = (
            self.fonts.setdefault(font, len(self.fonts)),
            detect_font_style(str(font.fontname), font.flags),
        )
        colour = _to_rgb(graphicstate.ncolor)
        font_hash = hash_font_name(str(font.fontname)) ^ colour
        right_to_left = "\u0590" <= text[:1] < "\u0900"
        # The letters of a ligature are stored from left to right.
        for character in reversed(text) if right_to_left else text:
            self.glyphs.append(
                (
                    ord(character),
                    *geometry,
                    font_hash,
                    colour,
                    font_index,
                    style,
                    direction_to_rotation(dx, dy),
                    self._space,
                    0,
                    unmapped,
                )
            )
            self._space = 0
        return advance


def _to_rgb(value: Any) -> int:
    """Convert a grey, RGB or CMYK colour to 0xRRGGBB. A pattern counts as black."""
    parts = value if isinstance(value, tuple | list) else [value] * 3
    if len(parts) < 3 or not all(isinstance(part, int | float) for part in parts):
        return 0
    if len(parts) == 4:
        parts = [(1 - part) * (1 - parts[3]) for part in parts[:3]]
    return int.from_bytes(min(max(round(255 * part), 0), 255) for part in parts[:3])


def _iter_form_fields(page: PDFPage) -> Iterator[FormField]:
    for widget in map(resolve1, resolve1(page.annots) or []):
        if not isinstance(widget, dict) or "Rect" not in widget:
            continue
        entries = {key: resolve1(value) for key, value in ((resolve1(widget.get("Parent")) or {}) | widget).items()}
        box, flags = [resolve1(number) for number in entries["Rect"]], entries.get("F", 0)
        if entries.get("FT") is LIT("Btn") and not entries.get("Ff", 0) & _PUSH_BUTTON_FLAG:
            yield FormField(box, entries.get("AS", LIT("Off")) is not LIT("Off"), flags)
        elif isinstance(entries.get("V"), bytes):
            yield FormField(box, decode_text(entries["V"]), flags)
        elif entries.get("Subtype") is LIT("FreeText") and isinstance(entries.get("Contents"), bytes):
            yield FormField(box, decode_text(entries["Contents"]), flags)
