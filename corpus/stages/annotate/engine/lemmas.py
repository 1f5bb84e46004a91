"""The steps that give lemmas. They apply a lemmatiser only once to each distinct input."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus.stages.annotate.engine.batch import LEMMA, MORPH, POS, StringTable, TokenBatch, require
from corpus.stages.annotate.engine.lemmatisers import EditTrees, EnglishRules, SpacyRules, TaggedWord
from corpus.stages.annotate.engine.lexicon import TokenLexicon
from corpus.stages.annotate.engine.matrix import Ints
from corpus.stages.annotate.engine.taggers import Classifier


class _LemmaCache:
    def __init__(self, lemmas: StringTable) -> None:
        self._lemmas = lemmas
        self._id_by_key: dict[int, int] = {}

    def __call__(self, keys: NDArray[np.int64], lemmatise: Callable[[list[int]], list[str]]) -> Ints:
        """Return the lemma id for each token's key. `lemmatise` is called with one token for each new key."""
        key_list = keys.tolist()
        if new_keys := {key: token for token, key in enumerate(key_list) if key not in self._id_by_key}:
            lemma_ids = map(self._lemmas.__getitem__, lemmatise(list(new_keys.values())))
            self._id_by_key.update(zip(new_keys, lemma_ids, strict=True))
        return np.fromiter(map(self._id_by_key.__getitem__, key_list), np.int32, len(key_list))


class EditTreeStep:
    """spaCy's trainable lemmatiser, which picks an edit tree for each token."""

    def __init__(self, component: Any, config: dict[str, Any], lexicon: TokenLexicon, lemmas: StringTable) -> None:
        require((component.top_k, component.backoff) == (1, "orth"), "a lemmatiser that tries several edits")
        self._predict, self._tree_ids = Classifier(component, config), np.array(component.cfg["labels"])
        self._trees, self._overwrite = EditTrees(component), component.overwrite
        self._lexicon, self._cache = lexicon, _LemmaCache(lemmas)

    def __call__(self, batch: TokenBatch) -> None:
        tree_ids = self._tree_ids[self._predict(batch)]

        def lemmatise(tokens: list[int]) -> list[str]:
            words = [self._lexicon.texts[word] for word in batch.word_ids[tokens].tolist()]
            edited = map(self._trees.apply, tree_ids[tokens].tolist(), words)
            return [word if lemma is None else lemma for word, lemma in zip(words, edited, strict=True)]

        keys = batch.word_ids.astype(np.int64) << 32 | tree_ids
        batch.set_labels(LEMMA, self._cache(keys, lemmatise), self._overwrite)


class RuleLemmatiserStep:
    """spaCy's rule-based lemmatiser. The fields of a TaggedWord are all that it reads, and make up the cache key."""

    def __init__(self, component: Any, lexicon: TokenLexicon, strings: StringTable, lemmas: StringTable) -> None:
        is_english = (type(component).__name__, component.mode) == ("EnglishLemmatizer", "rule")
        self._rules = EnglishRules(component) if is_english else SpacyRules(component)
        self._lexicon, self._strings, self._cache = lexicon, strings, _LemmaCache(lemmas)
        self._overwrite = component.overwrite

    def __call__(self, batch: TokenBatch) -> None:
        columns = np.stack([batch.word_ids, batch.labels[POS], batch.labels[MORPH], batch.sentence_starts], dtype=int)
        words, labels = self._lexicon.texts, self._strings.texts

        def lemmatise(tokens: list[int]) -> list[str]:
            rows = columns[:, tokens].T.tolist()
            return self._rules([TaggedWord(words[w], labels[p], labels[m], bool(start)) for w, p, m, start in rows])

        keys = columns[0] << 37 | columns[1] << 19 | columns[2] << 1 | columns[3]
        batch.set_labels(LEMMA, self._cache(keys, lemmatise), self._overwrite)
