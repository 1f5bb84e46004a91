"""The fast PDF engine, PDFium. It is not thread-safe, so a process reads one page at a time."""

import ctypes
import re
from contextlib import ExitStack, suppress
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as raw

from corpus.model.glyphs import Bookmark, Page, drop_glyphs
from corpus.stages.read.pdf.annotations import flatten_annotations, read_annotations, to_corners
from corpus.stages.read.pdf.engine import (
    MAX_BOOKMARKS,
    MAX_PLACEHOLDER_PAGES,
    Matrix,
    PdfEngineError,
    compute_page_transform,
    detect_font_style,
    hash_font_name,
)
from corpus.stages.read.pdf.forms import add_form_fields
from corpus.stages.read.pdf.metadata import INFO_KEYS
from corpus.stages.read.pdf.native import API, get_address
from corpus.stages.read.pdf.pdfium_kernels import (
    FONT_NAME_BYTES,
    apply_fonts,
    lacks_cjk_font,
    read_glyphs,
    read_heading_levels,
    restore_spaces,
)
from corpus.stages.read.pdf.pdfium_objects import read_objects
from corpus.stages.read.pdf.substitute_fonts import reset_substitute_fonts
from corpus.stages.read.pdf.symbols import decode_symbol_glyphs
from corpus.stages.read.pdf.visibility import VisibilityTest

_LAYER_OF_FORM = re.compile(rb"/OC\s*(?:\d+ \d+ R|<<)")  # The dictionary of a form XObject is never compressed.


class PdfiumFile:
    def __init__(self, data: bytes, password: str) -> None:
        reset_substitute_fonts()
        try:
            self._pdf = pypdfium2.PdfDocument(data, password or None)
        except pypdfium2.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise PermissionError from None
            raise PdfEngineError(f"PDFium says: {error}") from None
        self._is_tagged = self._pdf.is_tagged()
        self._form, self._form_options = None, raw.FPDF_FORMFILLINFO(version=2)
        if self._pdf.get_formtype() != raw.FORMTYPE_NONE:
            self._form = raw.FPDFDOC_InitFormFillEnvironment(self._pdf.raw, self._form_options)
        self._visibility = VisibilityTest(
            cache(lambda: _has_hidden_layers(data, password)), cache(lambda: bool(_LAYER_OF_FORM.search(data)))
        )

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

    def dynamic_form(self) -> bytes | None:
        if self._pdf.get_formtype() not in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND):
            return None
        with ExitStack() as stack:
            pages = (self._load_page(number, stack) for number in range(1, len(self) + 1))
            if len(self) > MAX_PLACEHOLDER_PAGES or any(read_annotations(page, self._form).fields for page in pages):
                return None
        packets, length = [], ctypes.c_ulong()
        for index in range(raw.FPDF_GetXFAPacketCount(self._pdf.raw)):
            raw.FPDF_GetXFAPacketContent(self._pdf.raw, index, None, 0, length)
            packets.append(ctypes.create_string_buffer(length.value))
            raw.FPDF_GetXFAPacketContent(self._pdf.raw, index, packets[-1], length.value, length)
        return b"".join(packet.raw for packet in packets)

    def page(self, number: int) -> Page:
        with ExitStack() as stack:
            handle, box = self._load_page(number, stack), raw.FS_RECTF()
            raw.FPDF_GetPageBoundingBox(handle, box)
            matrix, width, height = compute_page_transform(to_corners(box), raw.FPDFPage_GetRotation(handle))
            annotations = read_annotations(handle, self._form)
            if annotations.printed:
                flatten_annotations(handle, annotations.printed)
                handle = self._load_page(number, stack)
            page = self._read_content(handle, number, matrix, width, height)
            glyphs = add_form_fields(page.glyphs, annotations.fields, matrix)
            return page._replace(glyphs=glyphs, attachment_count=annotations.attachment_count)

    def close(self) -> None:
        if self._form:
            raw.FPDFDOC_ExitFormFillEnvironment(self._form)
        self._pdf.close()

    def _load_page(self, number: int, stack: ExitStack) -> Any:
        if not (handle := raw.FPDF_LoadPage(self._pdf.raw, number - 1)):
            raise PdfEngineError(f"PDFium cannot load page {number}.")
        stack.callback(raw.FPDF_ClosePage, handle)
        return handle

    def _read_content(self, handle: Any, number: int, matrix: Matrix, width: float, height: float) -> Page:
        points, texts = read_objects(API, get_address(handle), matrix)
        if lacks_cjk_font(API, texts):
            raise PdfEngineError(f"PDFium lacks a font for page {number}.")
        if not (text_page := raw.FPDFText_LoadPage(handle)):
            raise PdfEngineError(f"PDFium cannot load the text of page {number}.")
        try:
            heading_levels = read_heading_levels(API, get_address(handle), self._is_tagged)
            glyphs, owners, names, flags = read_glyphs(API, get_address(text_page), matrix, heading_levels, texts)
        finally:
            raw.FPDFText_ClosePage(text_page)
        if len(texts) and not len(glyphs):
            raise PdfEngineError(f"PDFium may lack a font for page {number}.")
        fonts = [name.decode("latin-1") for name in names.view(f"S{FONT_NAME_BYTES}").ravel().tolist()]
        styles, font_hashes = list(map(detect_font_style, fonts, flags.tolist())), list(map(hash_font_name, fonts))
        apply_fonts(glyphs, np.array(styles, np.uint8), np.array(font_hashes, np.uint32))
        decode_symbol_glyphs(glyphs, fonts)
        restore_spaces(glyphs, owners, texts)
        page = Page(number, width, height, glyphs, points)
        is_hidden = self._visibility.find_hidden(handle, page, owners, texts)
        return page._replace(glyphs=drop_glyphs(glyphs, is_hidden), hidden_count=int(is_hidden.sum()))


def _has_hidden_layers(data: bytes, password: str) -> bool:
    from corpus.stages.read.pdf.pdfminer import has_hidden_layers

    return has_hidden_layers(data, password)
