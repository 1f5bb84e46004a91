"""The lexical attributes that spaCy's embeddings read, computed once for each word."""

import re
from typing import Any

import numpy as np

from corpus.stages.annotate.engine.batch import require
from corpus.stages.annotate.engine.hashing import Hashes, HashTable, hash_strings
from corpus.stages.annotate.engine.lexicon import TokenLexicon, append_rows
from corpus.stages.annotate.engine.matrix import Ints

FEATURES = ["ORTH", "NORM", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE", "LENGTH"]
LONG_WORD = 100  # characters; all words of this length or more have the same shape
_LONG_RUN = re.compile(r"(.)\1{4,}", re.DOTALL)


class _ShapeTable(dict[int, str]):
    """Maps a character to its class in a word's shape, for `str.translate`."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isalpha():
            character = "X" if character.isupper() else "x"
        elif character.isdigit():
            character = "d"
        self[code] = character
        return character


_SHAPES = _ShapeTable()


class WordFeatures:
    def __init__(self, nlp: Any, lexicon: TokenLexicon) -> None:
        from spacy.attrs import IDS
        from spacy.lang.norm_exceptions import BASE_NORMS
        from spacy.strings import get_string_id, hash_string
        from spacy.symbols import IDS as SYMBOLS

        require(not {IDS[name] for name in FEATURES} & set(nlp.Defaults.lex_attr_getters), "custom word attributes")
        self._lexicon = lexicon
        # spaCy gives a few hundred strings, such as "X" and "agent", a small number instead of their hash.
        symbols = {hash_string(text): number for text, number in SYMBOLS.items()}
        self._symbols = HashTable.from_mapping(symbols, np.uint64)
        norms = [*BASE_NORMS.items(), *nlp.vocab.lookups.get_table("lexeme_norm", {}).items()]
        self._norms = HashTable.from_mapping({get_string_id(a): get_string_id(b) for a, b in norms}, np.uint64)
        self._rows: Hashes = np.zeros((0, len(FEATURES)), np.uint64)
        self._count = 0

    def __getitem__(self, word_ids: Ints) -> Hashes:
        """Return the features of these words, with one column for each name in FEATURES."""
        if words := self._lexicon.texts[self._count :]:
            self._rows = append_rows(self._rows, self._count, self._compute(words, self._lexicon.norms[self._count :]))
            self._count += len(words)
        return self._rows[word_ids]

    def _compute(self, words: list[str], special_norms: list[str | None]) -> Hashes:
        texts = [*words, *(norm or word.lower() for word, norm in zip(words, special_norms, strict=True))]
        texts += [word[0] for word in words] + [word[-3:] for word in words] + list(map(_shape, words))
        hashes = hash_strings(texts)
        orth, norm, *affixes_and_shape = self._symbols.get(hashes, hashes).reshape(-1, len(words))
        norm = np.where(list(map(bool, special_norms)), norm, self._norms.get(orth, norm))
        plain = np.array([list(map(str.isspace, words)), list(map(len, words))], np.uint64)
        return np.stack([orth, norm, *affixes_and_shape, *plain], axis=1)


def _shape(word: str) -> str:
    """Return a shape such as "Xxxxx" or "d.dd". A run of one class is cut after four characters."""
    if len(word) >= LONG_WORD:
        return "LONG"
    return _LONG_RUN.sub(lambda run: run[0][:4], word.translate(_SHAPES))
