"""Detects a file's format from its content. The file name is only used to choose between text formats."""

import io
import re
import zipfile
from typing import IO, NamedTuple

import chardet

HEAD_BYTES = 8192  # enough to detect every binary format and every text format
PDF_HEADER_BYTES = 1024  # A PDF's signature may be preceded by this many other bytes.

PDF, TEXT, HTML, MARKDOWN, CSV, TSV = (
    "application/pdf", "text/plain", "text/html", "text/markdown", "text/csv", "text/tab-separated-values",
)  # fmt: skip
_OOXML_PREFIX, _ODF_PREFIX = "application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument."
DOCX, PPTX = f"{_OOXML_PREFIX}wordprocessingml.document", f"{_OOXML_PREFIX}presentationml.presentation"
XLSX, XLS, XLSB = (
    f"{_OOXML_PREFIX}spreadsheetml.sheet",
    "application/vnd.ms-excel",
    "application/vnd.ms-excel.sheet.binary",
)
ODT, ODS, ODP = f"{_ODF_PREFIX}text", f"{_ODF_PREFIX}spreadsheet", f"{_ODF_PREFIX}presentation"
RTF, EPUB, MAIL = "application/rtf", "application/epub+zip", "message/rfc822"
JATS, TEI, XML = "application/jats+xml", "application/tei+xml", "application/xml"
PNG, JPEG, TIFF = "image/png", "image/jpeg", "image/tiff"
ZIP, TAR, GZIP, BZIP2, XZ = (f"application/{name}" for name in ("zip", "x-tar", "gzip", "x-bzip2", "x-xz"))
JSONL, PARQUET, ENCRYPTED_OFFICE = "application/jsonl", "application/vnd.apache.parquet", "application/encrypted"
RECORD, MBOX, EDGAR = "application/x-record", "application/mbox", "text/x-edgar-submission"
TABLES = (CSV, TSV, XLSX, XLS, XLSB, ODS)
HTML_NAMED_PDF = "is named as a PDF, but is an HTML page. A download may have saved an error page or a login page."

_UNKNOWN = "application/octet-stream"

_SIGNATURES = {
    b"{\\rtf": RTF, b"\x89PNG": PNG, b"\xff\xd8\xff": JPEG, b"II*\0": TIFF, b"MM\0*": TIFF, b"II+\0": TIFF,
    b"\x1f\x8b": GZIP, b"\xfd7zXZ": XZ, b"PAR1\x15": PARQUET, b"PK\3\4": ZIP, b"PK\5\6": ZIP,
}  # fmt: skip
_MAIN_PARTS = {
    "word/document.xml": DOCX,
    "ppt/presentation.xml": PPTX,
    "xl/workbook.xml": XLSX,
    "xl/workbook.bin": XLSB,
}
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_OLE_STREAMS = {
    "EncryptedPackage": ENCRYPTED_OFFICE,
    "__substg1.0_": "application/vnd.ms-outlook",
    "WordDocument": "application/msword",
    "PowerPoint Document": "application/vnd.ms-powerpoint",
    "Workbook\0": XLS,
    "Book\0": XLS,
}
_FIRST_TAG = re.compile(
    r"\s*(?:<!DOCTYPE[^>\[]*+\[.*?\]\s*>\s*|<[?!](?!--)[^>\[]*+>\s*|<!--.*?-->\s*)*<([\w:.-]+)[\s/>]", re.DOTALL
)
_HTML_TAG = re.compile(r"(?i)<(?:!doctype html|(?:html|head|body|p|div|h[1-6]|table|ul|span|br|a|meta|title)[\s/>])")
_HTML_TEXT_TAG = re.compile(r"<(?:p|div|span|h[1-6]|li|td|br)[\s/>]")
_HTML_ROOTS = frozenset(
    {
        "html", "head", "body", "div", "p", "span", "section", "article", "main", "header", "nav", "aside",
        "blockquote", "strong",
        "ul", "ol", "dl", "pre", "figure", "h1", "h2", "h3", "h4", "h5", "h6", "center", "font", "b", "i", "em",
    }
)  # fmt: skip
_EDGAR_START = re.compile(
    r"\s*(?:-----BEGIN PRIVACY-ENHANCED MESSAGE-----[^<]*)?"
    r"<(?:SEC-DOCUMENT|IMS-DOCUMENT|SEC-HEADER|SUBMISSION>\s*<ACC|DOCUMENT>\s*<TYPE>)"
)
_MAIL_HEADERS = re.compile(r"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*){2,}+(?:\r?\n|.*\Z)")
_MAIL_FIELD = re.compile(r"(?im)^(?:mime-version|message-id|received|content-type|(?:from|to):.*@|subject:)")
_MARKDOWN_SYNTAX = re.compile(r"(?m)^#{1,6} \S|^```|^\|? ?:?-{3,}:? ?\||\]\((?:http|[./#])|\*\*\w[^*\n]*\*\*")
_UUENCODED = re.compile(r"\nM[ -`]{60}\nM[ -`]{60}\n")
_JSONL_START = re.compile(r'\s*\{\s*"[^\n]*(?:\}\s*(?:\n\s*\{|\Z)|\Z)')


class FileFormat(NamedTuple):
    mime: str
    text: str = ""  # the decoded content, if this is a text format
    encoding: str | None = None


def detect_format(data: bytes, name: str) -> FileFormat:
    """Detect the format of a file. For a text format, also detect the encoding and decode the content."""
    if is_pdf(data):
        return FileFormat(PDF)
    if mime := detect_binary_format(io.BytesIO(data)):
        return FileFormat(mime)
    if data.startswith(_OLE_SIGNATURE):
        streams = (mime for stream, mime in _OLE_STREAMS.items() if stream.encode("utf-16-le") in data)
        return FileFormat(next(streams, "application/x-ole-storage"))
    detected = _detect_encoding(data)
    if not detected["encoding"]:
        return FileFormat(detected["mime_type"] or _UNKNOWN)
    # ASCII is reported as Windows-1252, whose decoder is many times slower.
    is_ascii = detected["encoding"].lower() in ("windows-1252", "cp1252") and data.isascii()
    text = data.decode("ascii" if is_ascii else detected["encoding"], "replace").removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return FileFormat(detect_text_format(text[:HEAD_BYTES], name), text, detected["encoding"].lower())


def detect_unreadable_format(head: bytes) -> str | None:
    """Return the MIME type of a file if its start is enough to show that it is neither a document nor a container."""
    if b"%PDF-" in head[:PDF_HEADER_BYTES] or head.startswith((_OLE_SIGNATURE, *_SIGNATURES)):
        return None
    detected = _detect_encoding(head)
    return None if detected["encoding"] or detect_binary_format(io.BytesIO(head)) else detected["mime_type"] or _UNKNOWN


def _detect_encoding(data: bytes) -> chardet.DetectionDict:
    # Among all encodings, those of DOS and old mainframes often win over Windows-1252 in a text with few accents.
    # So do the Baltic and Vietnamese code pages, which read the Italian "Città" and "Ciò" as words of their own.
    return chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["cp1257", "cp1258"],
        max_bytes=len(data),
        prefer_superset=True,
    )


def is_pdf(data: bytes) -> bool:
    start = data.find(b"%PDF-", 0, PDF_HEADER_BYTES)
    is_archive = data.startswith(tuple(_SIGNATURES)) or data[257:262] == b"ustar"
    # A text file may merely mention the signature, so a late signature also needs a PDF object.
    return start == 0 or (start > 0 and not is_archive and b"endobj" in data)


def detect_binary_format(file: IO[bytes]) -> str | None:
    """Detect a binary format by its signature, or for a ZIP file by its entries.

    Only a small part of the file is read, because an archive may be huge.
    """
    file.seek(0)
    head = file.read(512)
    mime = next((mime for signature, mime in _SIGNATURES.items() if head.startswith(signature)), None)
    if mime == ZIP:
        return _detect_zip_format(file)
    if mime:
        return mime
    if head[257:262] == b"ustar":
        return TAR
    return BZIP2 if re.match(rb"BZh\d1AY&SY", head) else None


def _detect_zip_format(file: IO[bytes]) -> str:
    try:
        with zipfile.ZipFile(file) as package:
            names = set(package.namelist())
            if "mimetype" in names and ("content.xml" in names or "META-INF/container.xml" in names):
                with package.open("mimetype") as mimetype_file:
                    return mimetype_file.read(100).decode("latin-1").strip().removesuffix("-template")
    # The error is reported later, when the file is opened as an archive.
    except (zipfile.BadZipFile, RuntimeError):
        return ZIP
    main_parts = (_MAIN_PARTS.get(re.sub(r"\d+\.xml", ".xml", name)) for name in sorted(names))
    return next(filter(None, main_parts), ZIP) if "[Content_Types].xml" in names else ZIP


def detect_text_format(head: str, name: str) -> str:
    """Return the MIME type of a text file, given the start of its text and its name."""
    extension = name.lower().rpartition(".")[2]
    if extension in ("md", "markdown") and not re.match(r"(?i)\s*<(?:!doctype|html|\?xml)", head):
        return MARKDOWN
    if _EDGAR_START.match(head):
        return EDGAR
    if tag := _FIRST_TAG.match(head):
        root = tag[1].rpartition(":")[2].lower()
        if root in ("tei", "tei.2", "teicorpus"):
            return TEI
        if root in ("article", "pmc-articleset") and re.search("<(?:front|article-meta|sec)[ />]|JATS|//NLM", head):
            return JATS
        if root == "svg":
            return "image/svg+xml"
        is_xml = head.lstrip().startswith("<?xml")
        attributes = head[tag.end(1) :].partition(">")[0]
        # DocBook and other formats share some names with HTML, but not the names of its paragraphs.
        is_fragment = root in _HTML_ROOTS and (not is_xml or bool(_HTML_TEXT_TAG.search(head)))
        is_xhtml = 'xmlns="http://www.w3.org/1999/xhtml"' in attributes.replace("'", '"') or extension == "xhtml"
        if root == "html" or is_fragment or is_xhtml or (not is_xml and (_HTML_TAG.search(head) or root == "document")):
            return HTML
        if is_xml or f"</{tag[1]}>" in head:
            return XML
    if (headers := _MAIL_HEADERS.match(head)) and len(_MAIL_FIELD.findall(headers[0])) >= 2:
        return MAIL
    if _JSONL_START.match(head):
        return JSONL
    if extension in ("json", "jsonl", "ndjson") and head.lstrip()[:1] in ("{", "["):
        return "application/json"
    if extension in ("htm", "html") and _HTML_TAG.search(head):
        return HTML
    if _UUENCODED.search(head):
        return TEXT
    from corpus.stages.read.delimited import detect_delimiter

    if delimiter := detect_delimiter(head, has_table_extension=extension in ("csv", "tsv", "tab")):
        return TSV if delimiter == "\t" else CSV
    min_matches = 2 if extension == "txt" else 1
    return MARKDOWN if len(_MARKDOWN_SYNTAX.findall(head)) >= min_matches else TEXT
