"""Plain text: blank lines separate paragraphs."""

import re

import chardet

from corpus.document import Block, Document
from corpus.errors import DocumentError, NotADocumentError
from corpus.text import normalise

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


def read_text(data: bytes, document: Document) -> None:
    found = chardet.detect(data, max_bytes=len(data), prefer_superset=True)
    document.mime = found["mime_type"] or "application/octet-stream"
    if data.startswith(rb"{\rtf"):
        document.mime = "application/rtf"
    if not found["encoding"] or document.mime != "text/plain":
        if document.source.lower().endswith(".pdf"):
            raise DocumentError("corrupt", f"is named as a PDF, but holds {document.mime}.")
        raise NotADocumentError("unsupported", f"is {document.mime}, which is neither PDF nor plain text.")
    document.metadata["encoding"] = found["encoding"].lower()
    lines = data.decode(found["encoding"], "replace").replace("\u2029", "\n\n").splitlines()
    paragraphs = map(normalise, _PARAGRAPH_BREAK.split("\n".join(lines)))
    document.blocks = [Block("paragraph", text) for text in paragraphs if text]
