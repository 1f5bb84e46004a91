"""Gets lemmas from spaCy's lemmatisers, which are called only once for each distinct input."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from corpus.stages.annotate.engine.batch import LEMMA, MORPH, POS, EngineStep, StringTable, TokenBatch, require
from corpus.stages.annotate.engine.lexicon import TokenLexicon
from corpus.stages.annotate.engine.matrix import Ints
from corpus.stages.annotate.engine.taggers import build_classifier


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


def build_edit_tree_step(
    component: Any, config: dict[str, Any], lexicon: TokenLexicon, lemmas: StringTable
) -> EngineStep:
    """Build the step for spaCy's trainable lemmatiser, which picks an edit tree for each token."""
    require((component.top_k, component.backoff) == (1, "orth"), "a lemmatiser that tries several edits")
    predict, trees, cache = build_classifier(component, config), np.array(component.cfg["labels"]), _LemmaCache(lemmas)

    def step(batch: TokenBatch) -> None:
        tree_ids = trees[predict(batch)]

        def lemmatise(tokens: list[int]) -> list[str]:
            words = [lexicon.texts[word] for word in batch.word_ids[tokens].tolist()]
            edited = map(component.trees.apply, tree_ids[tokens].tolist(), words)
            return [word if lemma is None else lemma for word, lemma in zip(words, edited, strict=True)]

        batch.set_labels(LEMMA, cache(batch.word_ids.astype(np.int64) << 32 | tree_ids, lemmatise), component.overwrite)

    return step


def build_rule_lemmatiser_step(
    component: Any, lexicon: TokenLexicon, strings: StringTable, lemmas: StringTable
) -> EngineStep:
    """Build the step for spaCy's rule-based lemmatiser.

    The rules read a token's text, part of speech and features, and whether it starts a sentence. These four make up
    the cache key.
    """
    cache = _LemmaCache(lemmas)
    if component.lookups.has_table("lemma_index"):  # The rules only test these word lists for membership.
        index = component.lookups.get_table("lemma_index")
        for pos_name in list(index):
            index[pos_name] = frozenset(index[pos_name])

    def step(batch: TokenBatch) -> None:
        pos_ids, morph_ids = batch.labels[POS].astype(np.int64), batch.labels[MORPH].astype(np.int64)

        def lemmatise(tokens: list[int]) -> list[str]:
            tokens = [tokens[0], *tokens]  # The extra token is there because a Doc's first token starts a sentence.
            doc = Doc(
                component.vocab,
                words=[lexicon.texts[word] for word in batch.word_ids[tokens].tolist()],
                pos=[strings.texts[label] for label in pos_ids[tokens].tolist()],
                morphs=[strings.texts[label] for label in morph_ids[tokens].tolist()],
                sent_starts=batch.sentence_starts[tokens].tolist(),
            )
            return [component.lemmatize(token)[0] for token in doc[1:]]

        keys = batch.word_ids.astype(np.int64) << 37 | morph_ids << 19 | pos_ids << 1 | batch.sentence_starts
        batch.set_labels(LEMMA, cache(keys, lemmatise), component.overwrite)

    return step
