"""Normalises the text of labels, and compiles patterns such as "[total] {revenue|sales} *" to regular expressions.

In a normalised text, each word is followed by one space.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import groupby

from corpus.model.text import fold_text

CACHED_TEXTS = 4096  # about the labels of one report
_WORD = re.compile(r"[a-z]+|%")
_OPERATOR = re.compile(r"([\[\]{}|*])")
_OPERATORS = {"[": "(?:", "]": ")?", "{": "(?:", "}": ")", "|": "|", "*": r"(?:\S+ )*?"}
_CLOSING = {"[": "]", "{": "}"}
_NOTHING = "(?!)"


@lru_cache(maxsize=CACHED_TEXTS)
def to_words(text: str) -> str:
    """Return the words of a text in lower case, without accents, digits or punctuation."""
    return join_words(_WORD.findall(fold_text(text)))


def join_words(words: Iterable[str]) -> str:
    return "".join(f"{word} " for word in words)


def compile_patterns(patterns: list[str], normalise: Callable[[str], str] = to_words) -> re.Pattern[str]:
    """Return an expression that matches any of the patterns, from the start of a word."""
    alternatives = "|".join(_translate(pattern, normalise) for pattern in patterns)
    return re.compile(rf"(?<!\S)(?=\S)(?:{alternatives or _NOTHING})")


def check_pattern(pattern: str) -> str:
    """Return the pattern, or raise ValueError if it is malformed."""
    expected = []
    for operator in _OPERATOR.findall(pattern):
        if operator in _CLOSING:
            expected.append(_CLOSING[operator])
        elif operator in _CLOSING.values() and (not expected or expected.pop() != operator):
            raise ValueError(f"{operator} closes nothing in {pattern!r}")
    if expected:
        raise ValueError(f"{expected[-1]} is missing in {pattern!r}")
    if re.fullmatch(_translate(pattern, to_words), ""):
        raise ValueError(f"each alternative of {pattern!r} needs a word in Latin letters that is not optional")
    return pattern


def _translate(pattern: str, normalise: Callable[[str], str]) -> str:
    # A word may be repeated, because synonyms turn "income (loss)" into the same word twice.
    return "".join(
        _OPERATORS.get(part) or "".join(f"(?:{word} )+" for word, _ in groupby(normalise(part).split()))
        for part in _OPERATOR.split(pattern)
    )
