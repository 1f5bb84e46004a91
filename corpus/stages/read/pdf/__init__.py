"""Reads a PDF into pages of glyphs, and records for each page whether text is missing and whether it needs OCR.

engine           the interface of a PDF engine, and helpers that both engines use
pdfium           the default engine
pdfium_kernels   Numba kernels that read the text of a PDFium page into arrays
pdfium_objects   the same for its paths, images and text objects
annotations      the form fields, typed-on text and stamps of a PDFium page
visibility       finds the text that a PDFium page does not show
native           calls to PDFium's C functions from Numba
pdfminer         the fallback engine
forms            the values of form fields, as glyphs
xfa              dynamic XFA forms
attachments      attached files and portfolios
shapes           the bounding boxes of what is drawn
struck           finds text that is struck out
substitute_fonts resets the fonts that PDFium shares between documents
symbols          gives the glyphs of symbol fonts their signs
legibility       removes glyphs that have no usable Unicode
scans            detects scanned pages and renders pages for OCR
metadata         the title, dates and other metadata
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import cache

import numpy as np

from corpus.errors import DocumentError
from corpus.model.document import Document, Problem
from corpus.model.glyphs import GLYPH, POINT, Page, drop_glyphs, glyphs_to_text
from corpus.stages.read.omissions import Omissions, quote
from corpus.stages.read.pdf import scans
from corpus.stages.read.pdf.engine import PdfEngineError, PdfFile
from corpus.stages.read.pdf.legibility import drop_illegible_glyphs
from corpus.stages.read.pdf.metadata import extract_metadata
from corpus.stages.read.pdf.struck import find_struck_glyphs
from corpus.stages.read.source import Source
from corpus.util.wording import count

MIN_REPORTED_HIDDEN_GLYPHS = 3  # on a page; typesetters use a few invisible characters as spacers
_OBJECT_START = re.compile(rb"\d+ \d+ obj\b")


def read_pdf(source: Source, document: Document) -> Iterator[Page] | None:
    """Return a lazy iterator of the pages. A dynamic form has none, so the document gets its blocks instead."""
    data, config, password = source.data, source.config, source.password
    _check_complete(data)
    with ExitStack() as stack:
        files = stack.enter_context(ExitStack())
        get_pdf = cache(lambda engine: files.enter_context(closing(_open_pdf(engine, data, password))))
        get_renderer = cache(lambda: files.enter_context(closing(scans.PdfRenderer(data, password))))
        engines = list(dict.fromkeys([config.read.pdf_engine, "pdfminer"]))
        can_render = True
        try:
            pdf: PdfFile = get_pdf(engines[0])
        except PdfEngineError as error:
            try:
                pdf = get_pdf(engines[-1])
            except PdfEngineError:
                raise DocumentError("corrupt", f"is a damaged PDF: {error}") from None
            document.warnings.append(Problem("second_engine", f"Read by pdfminer.six, since {error}"))
            engines, can_render = engines[1:], False
        document.pages, document.metadata = len(pdf), extract_metadata(pdf.info(), data)
        config.limits.check_pages(len(pdf))
        if (form := pdf.dynamic_form()) is not None:
            _read_dynamic_form(form, document)
            return None
        pages = _iter_pages(pdf, lambda: map(get_pdf, engines))
        return _assess_pages(pages, source.omissions, get_renderer if can_render else None, stack.pop_all())


def _read_dynamic_form(xml: bytes, document: Document) -> None:
    from corpus.stages.read.pdf.xfa import read_xfa

    with suppress(DocumentError):
        document.blocks = read_xfa(xml)
    if not document.blocks:
        raise DocumentError("xfa_form", "is a dynamic XFA form that cannot be read. Print it to PDF in Adobe Reader.")
    message = "This is a dynamic XFA form. Its labels and values were read from its data, without their layout."
    document.warnings.append(Problem("xfa_form", message))


def _iter_pages(pdf: PdfFile, iter_engines: Callable[[], Iterator[PdfFile]]) -> Iterator[Page]:
    """Yield each page from the first engine that can read it."""
    outline = defaultdict(list)
    for bookmark in pdf.outline():
        outline[bookmark.page].append(bookmark)
    for number in range(1, len(pdf) + 1):
        page = Page(number, 0, 0, np.zeros(0, GLYPH), np.zeros(0, POINT), problem="corrupt")
        with suppress(PdfEngineError):  # The second engine may not even open the file.
            for engine in iter_engines():
                with suppress(PdfEngineError):
                    page = engine.page(number)._replace(bookmarks=outline[number])
                    break
        yield page


def _assess_pages(
    pages: Iterator[Page], omissions: Omissions, get_renderer: Callable[[], scans.PdfRenderer] | None, files: ExitStack
) -> Iterator[Page]:
    """Yield the pages without the text that is illegible or struck out, record what is left out, and close `files`."""
    with files:
        for page in pages:
            if page.hidden_count >= MIN_REPORTED_HIDDEN_GLYPHS:  # It is not quoted, since it may be a redaction.
                amount = count(page.hidden_count, "character")
                omissions.add("hidden_content", f"{amount} that are covered, clipped or invisible", page.number)
            if page.attachment_count:
                omissions.add("unread_content", count(page.attachment_count, "attached file"), page.number)
            yield page if page.problem else _drop_struck_text(_assess_page(page, get_renderer), omissions)


def _drop_struck_text(page: Page, omissions: Omissions) -> Page:
    if not len(page.points) or not (is_struck := find_struck_glyphs(page.glyphs, page.points)).any():
        return page
    omissions.add("struck_text", quote(glyphs_to_text(drop_glyphs(page.glyphs, ~is_struck))), page.number)
    return page._replace(glyphs=drop_glyphs(page.glyphs, is_struck))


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
