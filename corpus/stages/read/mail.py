"""Reads an email. Its subject and body form one document, and each attachment becomes a separate document."""

import re
from collections.abc import Iterator
from email import policy
from email.message import EmailMessage
from email.parser import BytesParser

from corpus.model.document import Block, Document
from corpus.model.text import normalise
from corpus.stages.read.formats import detect_format
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.html import add_html
from corpus.stages.read.source import Source
from corpus.stages.read.text import text_to_blocks

# The email library does not decode a part if whitespace follows the name of its transfer encoding.
_PADDED_ENCODING = re.compile(rb"(?im)^(content-transfer-encoding: *\S+)[ \t]+")
_METADATA_KEYS = {
    "subject": "title",
    "from": "author",
    "to": "to",
    "cc": "cc",
    "date": "created",
    "message-id": "message_id",
}


def read_mail(source: Source, document: Document) -> None:
    message = _parse_message(source)
    for name, key in _METADATA_KEYS.items():
        if header := message[name]:
            date = getattr(header, "datetime", None)
            document.metadata[key] = date.isoformat() if date else normalise(str(header))
    subject = document.metadata.get("title")
    document.blocks = [Block("title", subject)] if subject else []
    for part in filter(_is_body, _iter_leaf_parts(message)):
        if part.get_content_subtype() == "html":
            add_html(_decode_text(part), builder := BlockBuilder(source), has_boilerplate=False)
            document.blocks += builder.finish()
        else:
            document.blocks += text_to_blocks(_decode_text(part), source)


def iter_attachments(source: Source) -> Iterator[tuple[str, bytes]]:
    """Yield the file name and the content of each attachment."""
    for number, part in enumerate((part for part in _iter_leaf_parts(_parse_message(source)) if not _is_body(part)), 1):
        is_message = part.get_content_maintype() == "message" and part.is_multipart()
        data = next(part.iter_parts()).as_bytes() if is_message else part.get_payload(decode=True)
        yield part.get_filename() or f"attachment-{number}", data if isinstance(data, bytes) else b""


def _parse_message(source: Source) -> EmailMessage:
    needs_utf8_conversion = (source.format.encoding or "").startswith(("utf-16", "utf-32", "utf-8-sig"))
    data = source.format.text.encode() if needs_utf8_conversion or b"\n" not in source.data else source.data
    return BytesParser(policy=policy.default).parsebytes(_PADDED_ENCODING.sub(rb"\1", data))


def _iter_leaf_parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Yield the leaf parts. Among alternatives, choose the last readable one, which has the richest formatting."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children = [child for child in part.iter_parts() if isinstance(child, EmailMessage)]
    if part.get_content_subtype() == "alternative":
        children = [child for child in children if any(map(_is_body, child.walk()))][-1:] or children
    for child in children:
        yield from _iter_leaf_parts(child)


def _is_body(part: EmailMessage) -> bool:
    return (
        part.get_content_type() in ("text/plain", "text/html") and not part.is_attachment() and not part.get_filename()
    )


def _decode_text(part: EmailMessage) -> str:
    """Decode a part with its declared charset. If that fails, detect the encoding as for any text file."""
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    try:
        return data.decode(part.get_content_charset("ascii"))
    except (LookupError, UnicodeError):
        return detect_format(data, "").text
