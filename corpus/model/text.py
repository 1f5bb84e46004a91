"""Normalises the text of a block."""

import re
import unicodedata

_INVISIBLE = "\0\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_NONCHARACTERS = "".join(f"{chr(plane + 0xFFFE)}{chr(plane + 0xFFFF)}" for plane in range(0, 0x110000, 0x10000))
_DROPPED = re.compile(f"[{_INVISIBLE}\ud800-\udfff\ufdd0-\ufdef{_NONCHARACTERS}]")
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CONTROL = re.compile("[\x01-\x1f\x7f-\x9f]")
# These are Latin ligatures, the contextual forms of Hebrew and Arabic letters, and the radicals that some fonts return
# instead of ideographs.
_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")


def normalise(text: str) -> str:
    """Return the text as one line in NFC, with single spaces and without control or invisible characters."""
    if not text.isprintable():
        text = _CONTROL.sub(" ", _DROPPED.sub("", TERMINAL_COLOUR.sub("", text)))
    if not text.isascii():
        text = _PRESENTATION_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())


def fold_text(text: str) -> str:
    """Return the text in lower case and without accents."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text.lower()))
