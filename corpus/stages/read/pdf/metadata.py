"""What a PDF says of itself."""

import re
from contextlib import suppress
from datetime import datetime

from corpus.model.text import normalise

_DATES = {"CreationDate": "created", "ModDate": "modified"}
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6})?(?:(Z)|([+-]\d\d)'?(\d\d)?)?")
_VERSION = re.compile(rb"%PDF-(\d\.\d)")
INFO_KEYS = ("Title", "Author", "Subject", "Keywords", "Creator", "Producer", *_DATES)


def describe(info: dict[str, str], data: bytes) -> dict[str, str]:
    metadata = {}
    for key in INFO_KEYS:
        if value := normalise(info.get(key, "")):
            metadata[_DATES.get(key, key.lower())] = _iso_date(value) if key in _DATES else value
    if version := _VERSION.search(data, 0, 2048):
        metadata["pdf_version"] = version[1].decode()
    return metadata


def _iso_date(text: str) -> str:
    """ISO 8601 for a well-formed date; anything else stays as it is written."""
    if match := _DATE.match(text):
        day, time, utc, hours, minutes = match.groups("")
        with suppress(ValueError):
            if not time:
                return datetime.fromisoformat(day).date().isoformat()
            return datetime.fromisoformat(f"{day}T{time}{utc}{hours}{minutes}").isoformat()
    return text
