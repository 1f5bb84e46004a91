"""Counts the words and numbers that one text has and the other lacks, ignoring their order and case."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

_IDEOGRAPHS = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Scripts without spaces are compared letter by letter.
_WORD = re.compile(rf"\d+(?:[.,]\d+)*|[{_IDEOGRAPHS}]|[^\W\d_{_IDEOGRAPHS}]+")
# Whether a hyphen at the end of a line belongs to the word is a guess on both sides, so hyphens in words are ignored.
_HYPHEN_IN_WORD = re.compile(r"(?<=[^\W\d_])[-\u2010\u2011\xad](?: *\n\s*)?(?=[^\W\d_])")
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")


class Difference(NamedTuple):
    total: int  # words and numbers in the rendering
    lost: Counter[str]
    invented: Counter[str]


def count_words(text: str) -> Counter[str]:
    text = _INVISIBLE.sub("", _HYPHEN_IN_WORD.sub("", unicodedata.normalize("NFKC", text)))
    return Counter(_WORD.findall(text.casefold()))


def compare_texts(read: str, rendered: str) -> Difference:
    ours, theirs = count_words(read), count_words(rendered)
    return Difference(theirs.total(), theirs - ours, ours - theirs)
