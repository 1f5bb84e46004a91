"""Reads a PDF into pages of glyphs, and reports every page that gives no text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache

from corpus.config import Config
from corpus.document import Document, Problem
from corpus.errors import DocumentError
from corpus.glyphs import Page
from corpus.read.pdf.engine import PdfFile, Refusal
from corpus.read.pdf.legibility import legible
from corpus.read.pdf.metadata import describe

_OBJECT = re.compile(rb"\d+ \d+ obj\b")
_WITHOUT_TEXT = {  # by gravity: the first that applies is why a document without any text fails
    "corrupt": "cannot be read",
    "no_unicode_map": "has text in a font that does not say which characters it draws",
    "no_text_layer": "has no text layer (it is a scan or a drawing)",
    "blank": "is blank",
}


def read_pdf(data: bytes, document: Document, config: Config, password: str | None) -> Iterator[Page]:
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
        if len(pdf) > config.limits.pages:
            raise DocumentError("too_large", f"has {len(pdf):,} pages; limits.pages is {config.limits.pages:,}.")
        yield from _with_reports(map(page_of, range(1, len(pdf) + 1)), document)


def _open(engine: str, data: bytes, password: str | None) -> PdfFile:
    if engine == "pdfium":
        from corpus.read.pdf.pdfium import PdfiumFile as Engine
    else:
        from corpus.read.pdf.pdfminer import PdfminerFile as Engine  # type: ignore[assignment]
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


def _with_reports(pages: Iterator[Page | None], document: Document) -> Iterator[Page]:
    any_text = False
    for number, page in enumerate(pages, 1):
        kind = None
        if page is None:
            kind = "corrupt"
        else:
            glyphs, lost = legible(page.glyphs)
            if lost:
                kind = "no_unicode_map"
            elif not len(glyphs):
                kind = "no_text_layer" if len(page.points) else "blank"
            any_text |= len(glyphs) > 0
            yield page._replace(glyphs=glyphs)
        if kind:
            document.warnings.append(Problem(kind, f"Page {number} {_WITHOUT_TEXT[kind]}.", number))
    if not any_text:
        for kind in _WITHOUT_TEXT:
            if first := next((warning for warning in document.warnings if warning.kind == kind), None):
                raise DocumentError(kind, f"has no text on any page: page {first.page} {_WITHOUT_TEXT[kind]}.")
        raise DocumentError("corrupt", "is a damaged PDF: it has no pages.")
