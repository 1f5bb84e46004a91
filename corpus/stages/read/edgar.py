"""Reads a submission to the SEC's EDGAR system, which wraps several files in SGML tags.

The first file is the filing itself. The others, such as exhibits and pictures, are its attachments.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from corpus.model.document import Document
from corpus.model.text import normalise
from corpus.stages.read import formats, read
from corpus.stages.read.source import Source
from corpus.stages.read.text import text_to_blocks
from corpus.stages.read.uuencode import split_uuencoded

_FIELD = re.compile(r"<(TYPE|FILENAME)>([^<\n]+)")
_WRAPPER = re.compile(r"\A\s*<(?:XBRL|XML|PDF|JSON)>\s*")
# Filings in plain text mark their pages, tables and columns with these tags.
_TEXT_TAG = re.compile(r"<PAGE>(?: +\d+ *$)?|</?(?:TABLE|CAPTION|S|C|FN|R)>", re.IGNORECASE | re.MULTILINE)
_HTML_TAG = re.compile(r"<(?:html|body|p|div|font|td|br)[\s/>]", re.IGNORECASE)
_SGML_TAG = re.compile(r"</?[A-Z][A-Z-]*>|^-----BEGIN PRIVACY.*?\n\n", re.MULTILINE | re.DOTALL)


def read_submission(source: Source, document: Document) -> None:
    header = _SGML_TAG.sub("", source.format.text.partition("<DOCUMENT>")[0])
    name, data = next(_iter_files(source.format.text), ("", b""))
    if _is_filing(name, data):
        read(replace(source, data=data, name=name), document)
    if header.strip():
        lines = text_to_blocks("\n\n".join(map(normalise, header.splitlines())), source)
        for block in lines:
            block.zone = "furniture" if document.blocks else block.zone
        document.blocks += lines
    document.mime = formats.EDGAR
    document.metadata["encoding"] = source.format.encoding or ""


def iter_attachments(source: Source) -> Iterator[tuple[str, bytes]]:
    for number, (name, data) in enumerate(_iter_files(source.format.text)):
        if number or not _is_filing(name, data):
            yield name, data


def _is_filing(name: str, data: bytes) -> bool:
    """Return whether the first file is a text. Any other file is read as an attachment."""
    head = data[: formats.HEAD_BYTES]
    return bool(data) and formats.detect_format(head, name).mime in (formats.HTML, formats.TEXT, formats.MARKDOWN)


def _iter_files(text: str) -> Iterator[tuple[str, bytes]]:
    for number, wrapped in enumerate(text.split("<DOCUMENT>")[1:], 1):
        head, _, body = wrapped.partition("<TEXT>")
        fields = {key: value.strip() for key, value in _FIELD.findall(head)}
        body = body.rpartition("</TEXT>")[0] or body
        if wrapper := _WRAPPER.match(body):
            body = body[wrapper.end() :].rstrip().removesuffix(wrapper[0].strip().replace("<", "</"))
        body, files = split_uuencoded(body)
        if not _HTML_TAG.search(body, 0, formats.HEAD_BYTES) and not body.startswith("<?xml"):
            body = _TEXT_TAG.sub(lambda tag: " " * len(tag[0]), body)
        if body.strip():
            yield fields.get("FILENAME") or f"{number}-{fields.get('TYPE', '').replace('/', '-')}.txt", body.encode()
        yield from files
