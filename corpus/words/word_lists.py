"""Whether a language has a word, by the lists of pyspellchecker."""

import functools
import gzip
import importlib.metadata
import json
from collections.abc import Container
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from corpus.errors import RunError
from corpus.resources.storage import ensure_cached
from corpus.util.cache import cache_folder

LONGEST = 32  # bytes; a longer word is known by its start


class _Sorted:
    def __init__(self, words: Any) -> None:
        self._words = words

    def __contains__(self, word: object) -> bool:
        key = str(word).encode(errors="replace")[:LONGEST]
        at = self._words.searchsorted(key)
        return bool(at < len(self._words) and self._words[at] == key)


@functools.cache
def spellings(language: str) -> Container[str]:
    """A list takes a third of a second and 50 MB to load. Sorted into the cache, it takes neither."""
    if not (file := files("spellchecker") / "resources" / f"{language}.json.gz").is_file():
        return ()

    def words() -> Any:
        return np.sort(
            np.array([word.encode() for word in json.loads(gzip.decompress(file.read_bytes()))], f"S{LONGEST}")
        )

    def make(scratch: Path) -> Path:
        (made := scratch / "made").mkdir()
        np.save(made / "words.npy", words())
        return made

    version = importlib.metadata.version("pyspellchecker").replace(".", "-")
    try:
        ensure_cached(folder := cache_folder() / "spellings" / f"{language}-{version}", make)
    except RunError:  # the cache is read-only
        return _Sorted(words())
    return _Sorted(np.load(folder / "words.npy", mmap_mode="r"))
