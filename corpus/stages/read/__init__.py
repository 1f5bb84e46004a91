"""Detects a file's format from its content and reads it, either into blocks or into pages that still need layout.

source       the input of every reader
formats      format detection
containers   archives, compressed files, mailboxes, JSONL and Parquet, which hold other documents
pdf/         PDF
images       PNG, JPEG and TIFF
markup/      HTML, Markdown, EPUB, DOCX, PPTX, OpenDocument, RTF, JATS and TEI
text         plain text; `text_tables` finds the tables in it
records      the rows of a table that each hold a document
mail         email messages and web archives; `mbox` splits a mailbox
edgar        submissions to the SEC
attachments  the files that a document carries; `uuencode` takes them out of a text
sheets       spreadsheets; `workbook/` finds out how they are displayed
delimited    CSV and TSV
grid         splits a sheet of values into titles and tables; `side_by_side` separates neighbouring tables
tables       builds a table block from rows of cells
finalise     assigns the title, sections and captions after a reader has made the blocks
pictures     describes a large picture for OCR
omissions    collects what a reader leaves out, for the row's warnings
symbol_fonts converts text in fonts such as Symbol to Unicode
package      ZIP files of XML parts
xml          safe parsing of XML and HTML
*_count      quick counts that refuse a file past a limit before it is read
sample       a minimal PDF that is used to compile or load the Numba kernels

To add a format, detect it in `formats`, write a function that fills the document, and add that function to READERS.
"""

from collections.abc import Iterator
from pkgutil import resolve_name

from corpus.errors import DocumentError, NotADocumentError
from corpus.model.document import Document, Problem
from corpus.model.glyphs import Page
from corpus.stages.read import formats
from corpus.stages.read.source import Source

# Readers are named in strings, so that a run imports only the libraries of the formats that it encounters.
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
    formats.RECORD: "records:read_record",
    formats.MAIL: "mail:read_mail",
    formats.EDGAR: "edgar:read_submission",
}


def read(source: Source, document: Document) -> Iterator[Page] | None:
    """Fill `document` from `source`. For PDFs and images, return a lazy iterator of pages instead of making blocks."""
    if not source.data:
        raise DocumentError("empty", "is empty (0 bytes).")
    mime = document.mime = source.format.mime
    if mime == formats.ENCRYPTED_OFFICE:
        raise DocumentError("password", "is an Office file with a password. Save it without one.")
    if mime not in READERS:
        raise _explain_unsupported(document)
    if source.format.encoding:
        document.metadata["encoding"] = source.format.encoding
    pages: Iterator[Page] | None = resolve_name(f"{__name__}.{READERS[mime]}")(source, document)
    if mime == formats.HTML and _is_named_pdf(source.name) and not document.blocks:
        raise DocumentError("corrupt", formats.HTML_NAMED_PDF)  # If it has text, the check stage warns instead.
    if mime in formats.TABLES and (column := source.config.read.text_column):
        message = f"No header has the column {column} that read.text_column names, so the file is read as a table."
        document.warnings.append(Problem("text_column", message))
    return pages


def refuse_unreadable(head: bytes, document: Document) -> None:
    """Raise an error if the start of a file shows that it cannot be read, so that a video is never loaded."""
    if mime := formats.detect_unreadable_format(head):
        document.mime = mime
        raise _explain_unsupported(document)


def _explain_unsupported(document: Document) -> DocumentError:
    if _is_named_pdf(document.source):
        return DocumentError("corrupt", f"is named as a PDF, but holds {document.mime}.")
    return NotADocumentError("unsupported", f"is {document.mime}, which Corpus does not read.")


def _is_named_pdf(name: str) -> bool:
    # macOS stores the metadata of a file in a second file whose name starts with "._".
    return name.lower().endswith(".pdf") and "/._" not in name
