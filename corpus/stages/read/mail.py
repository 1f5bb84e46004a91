"""A mail message: its subject and body are a document, and each attachment is a member."""

import re
from collections.abc import Iterator
from email import policy
from email.message import EmailMessage
from email.parser import BytesParser

from corpus.model.document import Block, Document
from corpus.model.text import normalise
from corpus.stages.read.formats import recognise
from corpus.stages.read.markup.flow import Flow
from corpus.stages.read.markup.html import add_html
from corpus.stages.read.source import Source
from corpus.stages.read.text import text_blocks

_PADDED_ENCODING = re.compile(rb"(?im)^(content-transfer-encoding: *\S+)[ \t]+")  # the library would not decode
_HEADERS = {"subject": "title", "from": "author", "to": "to", "cc": "cc", "date": "created", "message-id": "message_id"}


def read_mail(source: Source, document: Document) -> None:
    message = _parsed(source)
    for name, key in _HEADERS.items():
        if header := message[name]:
            date = getattr(header, "datetime", None)
            document.metadata[key] = date.isoformat() if date else normalise(str(header))
    subject = document.metadata.get("title")
    document.blocks = [Block("title", subject)] if subject else []
    for part in filter(_is_body, _parts(message)):
        if part.get_content_subtype() == "html":
            add_html(_text(part), flow := Flow(source), has_chrome=False)
            document.blocks += flow.blocks()
        else:
            document.blocks += text_blocks(_text(part), source.timer)


def attachments(source: Source) -> Iterator[tuple[str, bytes]]:
    for number, part in enumerate((part for part in _parts(_parsed(source)) if not _is_body(part)), 1):
        is_message = part.get_content_maintype() == "message" and part.is_multipart()
        data = next(part.iter_parts()).as_bytes() if is_message else part.get_payload(decode=True)
        yield part.get_filename() or f"attachment-{number}", data if isinstance(data, bytes) else b""


def _parsed(source: Source) -> EmailMessage:
    is_wide = (source.format.encoding or "").startswith(("utf-16", "utf-32", "utf-8-sig"))
    data = source.format.text.encode() if is_wide or b"\n" not in source.data else source.data
    return BytesParser(policy=policy.default).parsebytes(_PADDED_ENCODING.sub(rb"\1", data))


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Of alternatives, the last that can be read, which is the richest."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    inner = [own for own in part.iter_parts() if isinstance(own, EmailMessage)]
    if part.get_content_subtype() == "alternative":
        inner = [own for own in inner if any(map(_is_body, own.walk()))][-1:] or inner
    for own in inner:
        yield from _parts(own)


def _is_body(part: EmailMessage) -> bool:
    return (
        part.get_content_type() in ("text/plain", "text/html") and not part.is_attachment() and not part.get_filename()
    )


def _text(part: EmailMessage) -> str:
    """In the encoding that it states, or else as any text is read."""
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    try:
        return data.decode(part.get_content_charset("ascii"))
    except (LookupError, UnicodeError):
        return recognise(data, "").text
