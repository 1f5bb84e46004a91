"""Tells whether a word exists in a language, using the word lists of pyspellchecker."""

import functools
import gzip
import importlib.metadata
import json
from collections.abc import Container
from importlib.resources import files
from typing import Any

import numpy as np
from spellchecker import SpellChecker

from corpus.errors import RunError
from corpus.resources.cache import cached_arrays
from corpus.util.cache import cache_folder

MAX_WORD_BYTES = 32  # A longer word is compared by this many bytes from its start.


class _SortedWords:
    def __init__(self, words: Any) -> None:
        self._words = words

    def __contains__(self, word: object) -> bool:
        key = str(word).encode(errors="replace")[:MAX_WORD_BYTES]
        index = self._words.searchsorted(key)
        return bool(index < len(self._words) and self._words[index] == key)


@functools.cache
def load_word_list(language: str) -> Container[str]:
    """Return the words of a language. The result is empty if pyspellchecker has no list for that language.

    Loading one of its lists takes a third of a second and 50 MB. So the list is stored in the cache as a sorted array
    and mapped into memory, which avoids both costs.
    """
    if language not in SpellChecker.languages():
        return ()
    file = files("spellchecker") / "resources" / f"{language}.json.gz"
    if not file.is_file():
        raise RunError(f"The word list {file} is missing. Reinstall the package pyspellchecker.")

    def read_sorted_words() -> list[Any]:
        words = json.loads(gzip.decompress(file.read_bytes()))
        return [np.sort(np.array([word.encode() for word in words], f"S{MAX_WORD_BYTES}"))]

    version = importlib.metadata.version("pyspellchecker").replace(".", "-")
    return _SortedWords(*cached_arrays(cache_folder() / "spellings" / f"{language}-{version}", read_sorted_words))
