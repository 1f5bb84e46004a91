"""Recognises a file by its content and reads it: into blocks, or into pages that still need layout."""

from collections.abc import Iterator

from corpus.config import Config
from corpus.document import Document
from corpus.errors import DocumentError
from corpus.glyphs import Page
from corpus.read.text import read_text

HEADER_BYTES = 1024  # a PDF's signature may come after this much of something else


def read(data: bytes, document: Document, config: Config, password: str | None) -> Iterator[Page] | None:
    """Fill `document` from its bytes. A format of printed pages gives those, lazily, in place of blocks."""
    if not data:
        raise DocumentError("empty", "is empty (0 bytes).")
    if is_pdf(data):
        from corpus.read.pdf import read_pdf

        document.mime = "application/pdf"
        return read_pdf(data, document, config, password)
    read_text(data, document)
    return None


def is_pdf(data: bytes) -> bool:
    start = data.find(b"%PDF-", 0, HEADER_BYTES)
    return start == 0 or (start > 0 and b"endobj" in data)  # a text may mention the signature
