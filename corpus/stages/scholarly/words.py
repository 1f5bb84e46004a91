"""The words of articles. All languages count at once, since one article has abstracts and references in several."""

import re
import unicodedata
from functools import cache

from corpus.words import LANGUAGES, words_of

_ACCENTS = re.compile("[\u0300-\u036f]")
_SPACED = re.compile(r"\b(?:[^\W\d] ){3,}\w$")
_NUMBERING = re.compile(r"^(?:(?:\d+|[IVX]+|[A-H])(?:\.\d+)*[.):|]? *[|–-]? +|\d+(?:\.\d+)*\.?)")


def folded(text: str) -> str:
    """Without case or accents."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text.lower()))


@cache
def listed(name: str, table: str = "articles") -> frozenset[str]:
    return frozenset(
        folded(word) for language in (*LANGUAGES, "common") for word in words_of(language)[table].get(name, ())
    )


@cache
def any_of(*names: str, table: str = "articles") -> str:
    """A pattern for folded text, longest first."""
    words = sorted({word for name in names for word in listed(name, table)}, key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(re.escape, words))})"


def heading_words(text: str) -> str:
    """Folded, without its number, its letter spacing and its last mark."""
    text = _SPACED.sub(lambda found: found[0].replace(" ", ""), text[:200])
    return folded(_NUMBERING.sub("", text)).strip(" .:*¹²³")
