"""Checks that the format in which a file was read agrees with the file's name and with the extracted text."""

import mimetypes
from collections.abc import Iterator

from corpus.model.document import Document, Problem
from corpus.stages.read import formats

_MIME_TYPES = mimetypes.MimeTypes()  # This uses only Python's built-in table, which is the same on every machine.
MAX_UNREADABLE_SHARE = 0.05  # At most this share of the text may be replacement characters (U+FFFD).


def check_format(document: Document) -> Iterator[Problem]:
    name = document.source.rpartition("/")[2]
    expected, compression = _MIME_TYPES.guess_type(f"x.{name.rpartition('.')[2]}")
    both_text = (expected or "").startswith("text/") and (document.mime or "").startswith("text/")
    is_inconclusive = (
        "." not in name or expected is None or compression or expected.endswith(("xml", "json", "octet-stream", "rtf"))
    )
    if (expected, document.mime) == (formats.PDF, formats.HTML):
        yield Problem("format_mismatch", f"{name} {formats.HTML_NAMED_PDF}")
    elif not is_inconclusive and not both_text and expected != document.mime:
        yield Problem("format_mismatch", f"{name} is named as {expected}, and was read as {document.mime}.")
    unreadable = sum(block.text.count("\ufffd") for block in document.blocks)
    if unreadable and unreadable > MAX_UNREADABLE_SHARE * sum(len(block.text) for block in document.blocks):
        yield Problem("format_mismatch", f"Much of {name} is not text, although it was read as {document.mime}.")
