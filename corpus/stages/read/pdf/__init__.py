"""Reads a PDF into pages of glyphs, and records for each page whether text is missing and whether it needs OCR.

engine           the interface of a PDF engine, and helpers that both engines use
pdfium           the default engine
pdfium_kernels   Numba kernels that read a PDFium page into arrays
native           calls to PDFium's C functions from Numba
pdfminer         the fallback engine
forms            the values of form fields, as glyphs
legibility       removes glyphs that have no usable Unicode
scans            detects scanned pages and renders pages for OCR
metadata         the title, dates and other metadata
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import cache

import numpy as np

from corpus.errors import DocumentError
from corpus.model.document import Document, Problem
from corpus.model.glyphs import GLYPH, POINT, Page
from corpus.stages.read.pdf import scans
from corpus.stages.read.pdf.engine import PdfEngineError, PdfFile
from corpus.stages.read.pdf.legibility import drop_illegible_glyphs
from corpus.stages.read.pdf.metadata import extract_metadata
from corpus.stages.read.source import Source

_OBJECT_START = re.compile(rb"\d+ \d+ obj\b")


def read_pdf(source: Source, document: Document) -> Iterator[Page]:
    data, config, password = source.data, source.config, source.password
    _check_complete(data)
    with ExitStack() as stack:

        @cache
        def get_pdf(engine: str) -> PdfFile:
            return stack.enter_context(closing(_open_pdf(engine, data, password)))

        engines = list(dict.fromkeys([config.read.pdf_engine, "pdfminer"]))
        try:
            pdf = get_pdf(engines[0])
        except PdfEngineError as error:
            try:
                pdf = get_pdf(engines[-1])
            except PdfEngineError:
                raise DocumentError("corrupt", f"is a damaged PDF: {error}") from None
            document.warnings.append(Problem("second_engine", f"Read by pdfminer.six, since {error}"))
            del engines[0]

        outline = defaultdict(list)
        for bookmark in pdf.outline():
            outline[bookmark.page].append(bookmark)

        def read_page(number: int) -> Page | None:
            for engine in engines:
                try:
                    return get_pdf(engine).page(number)._replace(bookmarks=outline[number])
                except PdfEngineError:
                    continue
            return None

        document.pages, document.metadata = len(pdf), extract_metadata(pdf.info(), data)
        config.limits.check_pages(len(pdf))
        get_renderer = cache(lambda: stack.enter_context(closing(scans.PdfRenderer(data, password))))
        for number in range(1, len(pdf) + 1):
            page = read_page(number)
            if page:
                yield _assess_page(page, None if document.warnings else get_renderer)
            else:
                yield Page(number, 0, 0, np.zeros(0, GLYPH), np.zeros(0, POINT), problem="corrupt")


def _open_pdf(engine: str, data: bytes, password: str | None) -> PdfFile:
    if engine == "pdfium":
        from corpus.stages.read.pdf.pdfium import PdfiumFile as Engine
    else:
        from corpus.stages.read.pdf.pdfminer import PdfminerFile as Engine  # type: ignore[assignment]
    for attempt in dict.fromkeys(["", password or ""]):  # Many files are encrypted with the empty password.
        try:
            return Engine(data, attempt)
        except PermissionError:
            continue
    problem = "does not open with the password given" if password else "needs a password"
    raise DocumentError("password", f"{problem}. Pass it in CORPUS_PDF_PASSWORD and rerun with --retry-failed.")


def _check_complete(data: bytes) -> None:
    """Raise an error if the file is truncated. Both engines would read what remains and not report the loss."""
    end = max(data.rfind(b"startxref"), data.rfind(b"%%EOF"))
    if end < 0 or _OBJECT_START.search(data, end):
        raise DocumentError("truncated", "is a truncated PDF: its end is missing. Copy or download it again.")


def _assess_page(page: Page, get_renderer: Callable[[], scans.PdfRenderer] | None) -> Page:
    """Return the page without illegible glyphs, and with `problem`, `needs_ocr` and `is_scanned` set.

    `get_renderer` is None if PDFium cannot open the file. No page can then be rendered for OCR.
    """
    glyphs, has_lost_text = drop_illegible_glyphs(page.glyphs)
    lost_share = 1 - len(glyphs) / max(len(page.glyphs), 1)
    page = page._replace(glyphs=glyphs)
    if has_lost_text:
        return page._replace(
            problem="no_unicode_map", needs_ocr=bool(get_renderer) and lost_share > scans.MAX_LOST_GLYPH_SHARE
        )
    if not len(glyphs):
        has_drawing = len(page.points) > 0
        return page._replace(
            problem="no_text_layer" if has_drawing else "blank", needs_ocr=bool(get_renderer) and has_drawing
        )
    if get_renderer is None:
        return page
    if scans.compute_image_share(page) <= scans.MIN_SCAN_IMAGE_SHARE:
        return page._replace(needs_ocr=scans.has_text_drawn_as_curves(page))
    if get_renderer().has_hidden_text(page.number):
        return page._replace(is_scanned=True, needs_ocr=scans.has_garbage_text(page))
    return page._replace(needs_ocr=len(glyphs) < scans.MIN_TEXT_LAYER_GLYPHS)
