"""Reads a PDF's metadata: its document information dictionary and its version."""

import re
from contextlib import suppress
from datetime import datetime

from corpus.model.text import normalise

_DATE_KEYS = {"CreationDate": "created", "ModDate": "modified"}
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6})?(?:(Z)|([+-]\d\d)'?(\d\d)?)?")
_VERSION = re.compile(rb"%PDF-(\d\.\d)")
INFO_KEYS = ("Title", "Author", "Subject", "Keywords", "Creator", "Producer", *_DATE_KEYS)


def extract_metadata(info: dict[str, str], data: bytes) -> dict[str, str]:
    metadata = {}
    for key in INFO_KEYS:
        if value := normalise(info.get(key, "")):
            metadata[_DATE_KEYS.get(key, key.lower())] = _to_iso_date(value) if key in _DATE_KEYS else value
    if version := _VERSION.search(data, 0, 2048):
        metadata["pdf_version"] = version[1].decode()
    return metadata


def _to_iso_date(text: str) -> str:
    """Convert a well-formed PDF date to ISO 8601. Return any other text unchanged."""
    if match := _DATE.match(text):
        day, time, utc, hours, minutes = match.groups("")
        with suppress(ValueError):
            if not time:
                return datetime.fromisoformat(day).date().isoformat()
            return datetime.fromisoformat(f"{day}T{time}{utc}{hours}{minutes}").isoformat()
    return text
