"""Reads a PDF into pages of glyphs, and says of each what text it lacks."""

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
from corpus.stages.read.pdf.engine import PdfFile, Refusal
from corpus.stages.read.pdf.legibility import legible
from corpus.stages.read.pdf.metadata import describe
from corpus.stages.read.source import Source

_OBJECT = re.compile(rb"\d+ \d+ obj\b")


def read_pdf(source: Source, document: Document) -> Iterator[Page]:
    data, config, password = source.data, source.config, source.password
    _check_complete(data)
    with ExitStack() as stack:

        @cache
        def opened(engine: str) -> PdfFile:
            return stack.enter_context(closing(_open(engine, data, password)))

        engines = list(dict.fromkeys([config.read.pdf_engine, "pdfminer"]))
        try:
            pdf = opened(engines[0])
        except Refusal as refusal:
            try:
                pdf = opened(engines[-1])
            except Refusal:
                raise DocumentError("corrupt", f"is a damaged PDF: {refusal}") from None
            document.warnings.append(Problem("second_engine", f"Read by pdfminer.six, since {refusal}"))
            del engines[0]

        outline = defaultdict(list)
        for bookmark in pdf.outline():
            outline[bookmark.page].append(bookmark)

        def page_of(number: int) -> Page | None:
            for engine in engines:
                try:
                    return opened(engine).page(number)._replace(bookmarks=outline[number])
                except Refusal:
                    continue
            return None

        document.pages, document.metadata = len(pdf), describe(pdf.info(), data)
        config.limits.check_pages(len(pdf))
        pictures = cache(lambda: stack.enter_context(closing(scans.Pictures(data, password))))
        for number in range(1, len(pdf) + 1):
            page = page_of(number)
            nothing = Page(number, 0, 0, np.zeros(0, GLYPH), np.zeros(0, POINT), problem="corrupt")
            yield _judged(page, None if document.warnings else pictures) if page else nothing


def _open(engine: str, data: bytes, password: str | None) -> PdfFile:
    if engine == "pdfium":
        from corpus.stages.read.pdf.pdfium import PdfiumFile as Engine
    else:
        from corpus.stages.read.pdf.pdfminer import PdfminerFile as Engine  # type: ignore[assignment]
    for attempt in dict.fromkeys(["", password or ""]):  # many files are encrypted with the empty password
        try:
            return Engine(data, attempt)
        except PermissionError:
            continue
    problem = "does not open with the password given" if password else "needs a password"
    raise DocumentError("password", f"{problem}. Pass it in CORPUS_PDF_PASSWORD and rerun with --retry-failed.")


def _check_complete(data: bytes) -> None:
    """Both engines would read what is left of a cut-off file, and say nothing of the rest."""
    end = max(data.rfind(b"startxref"), data.rfind(b"%%EOF"))
    if end < 0 or _OBJECT.search(data, end):
        raise DocumentError("truncated", "is a truncated PDF: its end is missing. Copy or download it again.")


def _judged(page: Page, pictures: Callable[[], scans.Pictures] | None) -> Page:
    """With its legible glyphs alone, and what it lacks. There are no `pictures` of a file that PDFium refuses."""
    glyphs, lost = legible(page.glyphs)
    lost_share = 1 - len(glyphs) / max(len(page.glyphs), 1)
    page = page._replace(glyphs=glyphs)
    if lost:
        return page._replace(problem="no_unicode_map", needs_ocr=bool(pictures) and lost_share > scans.MUCH_LOST)
    if not len(glyphs):
        is_drawn = len(page.points) > 0
        return page._replace(problem="no_text_layer" if is_drawn else "blank", needs_ocr=bool(pictures) and is_drawn)
    if pictures is None:
        return page
    if scans.image_share(page) <= scans.FULL_PAGE:
        return page._replace(needs_ocr=scans.is_drawn_text(page))
    if pictures().has_hidden_text(page.number):
        return page._replace(is_scanned=True, needs_ocr=scans.is_garbage(page))
    return page._replace(needs_ocr=len(glyphs) < scans.STRAY_GLYPHS)
