"""Compares the format that a file was read as with its name and with what came out."""

import mimetypes
from collections.abc import Iterator

from corpus.model.document import Document, Problem

_BY_NAME = mimetypes.MimeTypes()  # Python's own table, which is the same on every machine
MAX_UNREADABLE = 0.05  # share of replacement characters


def check_name(document: Document) -> Iterator[Problem]:
    name = document.source.rpartition("/")[2]
    expected, packing = _BY_NAME.guess_type(f"x.{name.rpartition('.')[2]}")
    both_text = (expected or "").startswith("text/") and (document.mime or "").startswith("text/")
    is_vague = (
        "." not in name or expected is None or packing or expected.endswith(("xml", "json", "octet-stream", "rtf"))
    )
    if not is_vague and not both_text and expected != document.mime:
        yield Problem("format_mismatch", f"{name} is named as {expected}, and was read as {document.mime}.")
    unreadable = sum(block.text.count("\ufffd") for block in document.blocks)
    if unreadable and unreadable > MAX_UNREADABLE * sum(len(block.text) for block in document.blocks):
        yield Problem("format_mismatch", f"Much of {name} is not text, although it was read as {document.mime}.")
