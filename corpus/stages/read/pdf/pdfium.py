"""The fast PDF engine, PDFium. It is not thread-safe, so a process reads one page at a time."""

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as raw

from corpus.model.glyphs import Bookmark, Page
from corpus.stages.read.pdf.engine import (
    MAX_BOOKMARKS,
    PdfEngineError,
    compute_page_transform,
    detect_font_style,
    hash_font_name,
)
from corpus.stages.read.pdf.forms import FormField, add_form_fields
from corpus.stages.read.pdf.metadata import INFO_KEYS
from corpus.stages.read.pdf.native import API, get_address
from corpus.stages.read.pdf.pdfium_kernels import (
    FONT_NAME_BYTES,
    apply_fonts,
    read_glyphs,
    read_heading_levels,
    read_points,
)

_CHECKABLE_FIELD_TYPES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)


class PdfiumFile:
    def __init__(self, data: bytes, password: str) -> None:
        try:
            self._pdf = pypdfium2.PdfDocument(data, password or None)
        except pypdfium2.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise PermissionError from None
            raise PdfEngineError(f"PDFium says: {error}") from None
        self._is_tagged = self._pdf.is_tagged()
        if self._pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            with suppress(pypdfium2.PdfiumError):
                self._pdf.init_forms()

    def __len__(self) -> int:
        return len(self._pdf)

    def info(self) -> dict[str, str]:
        info = {}
        for key in INFO_KEYS:
            try:
                info[key] = self._pdf.get_metadata_value(key)
            except UnicodeDecodeError:
                continue
        return info

    def outline(self) -> list[Bookmark]:
        bookmarks = []
        with suppress(UnicodeDecodeError):
            for entry in islice(self._pdf.get_toc(), MAX_BOOKMARKS):
                if (target := entry.get_dest()) and (index := target.get_index()) is not None:
                    bookmarks.append(Bookmark(index + 1, entry.level + 1, entry.get_title()))
        return bookmarks

    def page(self, number: int) -> Page:
        with ExitStack() as stack:
            if not (page := raw.FPDF_LoadPage(self._pdf.raw, number - 1)):
                raise PdfEngineError(f"PDFium cannot load page {number}.")
            stack.callback(raw.FPDF_ClosePage, page)
            if not (text := raw.FPDFText_LoadPage(page)):
                raise PdfEngineError(f"PDFium cannot load the text of page {number}.")
            stack.callback(raw.FPDFText_ClosePage, text)
            box = raw.FS_RECTF()
            raw.FPDF_GetPageBoundingBox(page, box)
            matrix, width, height = compute_page_transform(_to_corners(box), raw.FPDFPage_GetRotation(page))
            heading_levels = read_heading_levels(API, get_address(page), self._is_tagged)
            glyphs, names, flags, is_font_missing = read_glyphs(API, get_address(text), matrix, heading_levels)
            points, has_text = read_points(API, get_address(page), matrix)
            if is_font_missing or (has_text and not len(glyphs)):
                # PDFium silently omits text for which no font is installed.
                raise PdfEngineError(f"PDFium may lack a font for page {number}.")
            fonts = [name.decode("latin-1") for name in names.view(f"S{FONT_NAME_BYTES}").ravel().tolist()]
            styles, font_hashes = list(map(detect_font_style, fonts, flags.tolist())), list(map(hash_font_name, fonts))
            apply_fonts(glyphs, np.array(styles, np.uint8), np.array(font_hashes, np.uint32))
            if self._pdf.formenv:
                glyphs = add_form_fields(glyphs, self._iter_form_fields(page), matrix)
            return Page(number, width, height, glyphs, points)

    def close(self) -> None:
        self._pdf.close()

    def _iter_form_fields(self, page: Any) -> Iterator[FormField]:
        """Yield the page's form fields that can hold a value."""
        form, box = self._pdf.formenv.raw, raw.FS_RECTF()
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            widget = raw.FPDFPage_GetAnnot(page, index)
            kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
            value: str | bool | None = None
            if kind in _CHECKABLE_FIELD_TYPES:
                value = _read_string(raw.FPDFAnnot_GetStringValue, widget, b"AS") not in ("", "Off")
            elif kind in (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
                value = _read_string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
            raw.FPDFAnnot_GetRect(widget, box)
            flags = raw.FPDFAnnot_GetFlags(widget)
            raw.FPDFPage_CloseAnnot(widget)
            if value is not None:
                yield FormField(_to_corners(box), value, flags)


def _read_string(getter: Any, *arguments: Any) -> str:
    """Call a PDFium function that writes a UTF-16 string: first to get the length, and then to get the text."""
    text = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2))()
    getter(*arguments, text, ctypes.sizeof(text))
    return bytes(text)[:-2].decode("utf-16-le", "replace")


def _to_corners(box: Any) -> tuple[float, float, float, float]:
    return box.left, box.bottom, box.right, box.top
