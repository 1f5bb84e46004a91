"""Recognises a file by its content and reads it: into blocks, or into pages that still need layout.

To add a format, tell it in `formats`, write a function that fills the document, and name it in READERS.
"""

from collections.abc import Iterator
from pkgutil import resolve_name

from corpus.errors import DocumentError, NotADocumentError
from corpus.model.document import Document
from corpus.model.glyphs import Page
from corpus.stages.read import formats
from corpus.stages.read.source import Source

# By name, so that a run loads only the libraries of the formats that it meets.
READERS = {
    formats.PDF: "pdf:read_pdf",
    **dict.fromkeys((formats.PNG, formats.JPEG, formats.TIFF), "images:read_image"),
    formats.TEXT: "text:read_text",
    **dict.fromkeys((formats.CSV, formats.TSV), "delimited:read_delimited"),
    **dict.fromkeys((formats.XLSX, formats.XLS, formats.XLSB, formats.ODS), "sheets:read_workbook"),
    formats.HTML: "markup.html:read_html",
    formats.MARKDOWN: "markup.markdown:read_markdown",
    formats.EPUB: "markup.epub:read_epub",
    formats.DOCX: "markup.docx:read_docx",
    formats.PPTX: "markup.pptx:read_pptx",
    **dict.fromkeys((formats.ODT, formats.ODP), "markup.odf:read_odf"),
    formats.RTF: "markup.rtf:read_rtf",
    formats.JATS: "markup.jats:read_jats",
    formats.TEI: "markup.tei:read_tei",
    formats.RECORD: "text:read_record",
    formats.MAIL: "mail:read_mail",
}


def read(source: Source, document: Document) -> Iterator[Page] | None:
    """Fill `document`. A format of printed pages gives those, lazily, in place of blocks."""
    if not source.data:
        raise DocumentError("empty", "is empty (0 bytes).")
    mime = document.mime = source.format.mime
    if mime == formats.LOCKED:
        raise DocumentError("password", "is an Office file with a password. Save it without one.")
    if mime not in READERS:
        if document.source.lower().endswith(".pdf") and "/._" not in document.source:  # macOS keeps notes in those
            raise DocumentError("corrupt", f"is named as a PDF, but holds {mime}.")
        raise NotADocumentError("unsupported", f"is {mime}, which Corpus does not read.")
    if source.format.encoding:
        document.metadata["encoding"] = source.format.encoding
    pages: Iterator[Page] | None = resolve_name(f"{__name__}.{READERS[mime]}")(source, document)
    return pages
