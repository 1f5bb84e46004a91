"""Reads an email. Its subject and body form one document, and each attachment becomes a separate document.

A web archive (MHT) is a page in the form of an email.
"""

import binascii
import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from email import policy
from email.message import EmailMessage
from email.parser import BytesParser

from corpus.model.document import Block, Document
from corpus.model.text import normalise
from corpus.stages.read.formats import HEAD_BYTES, detect_format
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.html import add_html
from corpus.stages.read.source import Source
from corpus.stages.read.text import text_to_blocks
from corpus.stages.read.uuencode import split_uuencoded

# The email library does not decode a part if whitespace follows the name of its transfer encoding.
_PADDED_ENCODING = re.compile(rb"(?im)^(content-transfer-encoding: *\S+)[ \t]+")
# Mail programs and browsers read these labels as the larger character sets that their writers really use.
_SUPERSETS = {
    "iso8859-1": "cp1252", "iso8859-9": "cp1254", "tis-620": "cp874", "gb2312": "gb18030", "gbk": "gb18030",
    "euc_kr": "cp949", "shift_jis": "cp932",
}  # fmt: skip
_LATIN_1_WORD = re.compile(rb"(?i)=\?(?:iso-8859-1|latin-?1)\?(?=[qb]\?)")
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
            add_html(_decode_text(part), builder := BlockBuilder(source), has_boilerplate=_is_web_archive(message))
            document.blocks += builder.finish()
        else:
            text = split_uuencoded(_decode_text(part))[0]
            document.blocks += text_to_blocks(_unfold(text, part), source)


def iter_attachments(source: Source) -> Iterator[tuple[str, bytes]]:
    """Yield the file name and the content of each attachment. A forwarded message is an attachment too."""
    message, number = _parse_message(source), 0
    for part in _iter_leaf_parts(message):
        if _is_body(part):
            yield from split_uuencoded(_decode_text(part))[1] if part.get_content_subtype() == "plain" else ()
        elif not _is_web_archive(message):  # The other parts of a web archive are its pictures and style sheets.
            number += 1
            yield part.get_filename() or f"attachment-{number}", _read_attachment(part)


def _read_attachment(part: EmailMessage) -> bytes:
    if not part.is_multipart():
        data = part.get_payload(decode=True)
        return data if isinstance(data, bytes) else b""
    # The messages are written without refolding their headers, which can fail.
    data = b"".join(inner.as_bytes(policy=policy.default.clone(refold_source="none")) for inner in part.iter_parts())
    if part.get("content-transfer-encoding", "").lower() == "base64":  # The standard forbids this, but it is common.
        with suppress(binascii.Error):
            return binascii.a2b_base64(data)
    return data


def _is_web_archive(message: EmailMessage) -> bool:
    is_related = message.get_content_type() == "multipart/related" and "to" not in message
    return is_related and any("content-location" in part for part in message.iter_parts())


def _unfold(text: str, part: EmailMessage) -> str:
    """Join the lines that format=flowed (RFC 3676) has broken. Such a line ends with a space."""
    if str(part.get_param("format", "")).lower() != "flowed":
        return text
    deletes_space = str(part.get_param("delsp", "")).lower() == "yes"
    parts, open_quote = [], None
    for line in text.split("\n"):
        content = line.lstrip(">")
        quote, content = line[: len(line) - len(content)], content.removeprefix(" ")
        if quote != open_quote or not content:
            parts.append(f"\n{quote} " if quote else "\n")
        open_quote = quote if content.endswith(" ") and content != "-- " else None
        parts.append(content[:-1] if deletes_space and open_quote is not None else content)
    return "".join(parts)


def _parse_message(source: Source) -> EmailMessage:
    needs_utf8_conversion = (source.format.encoding or "").startswith(("utf-16", "utf-32", "utf-8-sig"))
    data = source.format.text.encode() if needs_utf8_conversion or b"\n" not in source.data else source.data
    head, separator, body = data.partition(b"\r\n\r\n" if b"\r\n" in data[:HEAD_BYTES] else b"\n\n")
    data = _LATIN_1_WORD.sub(b"=?windows-1252?", head) + separator + body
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
    """A text with a file name is an attachment, even if it is marked for display in the message."""
    return (
        part.get_content_type() in ("text/plain", "text/html") and not part.is_attachment() and not part.get_filename()
    )


def _decode_text(part: EmailMessage) -> str:
    """Decode a part with its declared charset. If that fails, detect the encoding as for any text file."""
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    try:
        charset = codecs.lookup(part.get_content_charset("ascii")).name
        return data.decode(_SUPERSETS.get(charset, charset)).replace("\r\n", "\n")
    except (LookupError, ValueError):
        return detect_format(data, "").text
