"""Lemmas from spaCy's own lemmatisers, asked once for each distinct case."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from corpus.stages.annotate.engine.batch import LEMMA, MORPH, POS, Batch, Step, Strings, require
from corpus.stages.annotate.engine.lexicon import Lexicon
from corpus.stages.annotate.engine.matrix import Ints
from corpus.stages.annotate.engine.taggers import classifier


class _Memo:
    def __init__(self, lemmas: Strings) -> None:
        self._lemmas = lemmas
        self._known: dict[int, int] = {}

    def __call__(self, keys: NDArray[np.int64], lemmatise: Callable[[list[int]], list[str]]) -> Ints:
        """The lemma for each token's key. `lemmatise` gets one token for each key that is new."""
        cases = keys.tolist()
        if new := {key: token for token, key in enumerate(cases) if key not in self._known}:
            found = map(self._lemmas.__getitem__, lemmatise(list(new.values())))
            self._known.update(zip(new, found, strict=True))
        return np.fromiter(map(self._known.__getitem__, cases), np.int32, len(cases))


def edit_tree_step(component: Any, config: dict[str, Any], lexicon: Lexicon, lemmas: Strings) -> Step:
    require((component.top_k, component.backoff) == (1, "orth"), "a lemmatiser that tries several edits")
    best, trees, memo = classifier(component, config), np.array(component.cfg["labels"]), _Memo(lemmas)

    def step(batch: Batch) -> None:
        chosen = trees[best(batch)]

        def lemmatise(tokens: list[int]) -> list[str]:
            words = [lexicon.texts[word] for word in batch.words[tokens].tolist()]
            edited = map(component.trees.apply, chosen[tokens].tolist(), words)
            return [word if lemma is None else lemma for word, lemma in zip(words, edited, strict=True)]

        batch.fill(LEMMA, memo(batch.words.astype(np.int64) << 32 | chosen, lemmatise), component.overwrite)

    return step


def rule_step(component: Any, lexicon: Lexicon, strings: Strings, lemmas: Strings) -> Step:
    """spaCy's rules read a token's text, part of speech and features, and whether it starts a sentence."""
    memo = _Memo(lemmas)
    if component.lookups.has_table("lemma_index"):  # lists of words, which the rules only test for membership
        index = component.lookups.get_table("lemma_index")
        for part in list(index):
            index[part] = frozenset(index[part])

    def step(batch: Batch) -> None:
        parts, features = batch.labels[POS].astype(np.int64), batch.labels[MORPH].astype(np.int64)

        def lemmatise(tokens: list[int]) -> list[str]:
            tokens = [tokens[0], *tokens]  # a Doc's first token always starts a sentence
            doc = Doc(
                component.vocab,
                words=[lexicon.texts[word] for word in batch.words[tokens].tolist()],
                pos=[strings.texts[label] for label in parts[tokens].tolist()],
                morphs=[strings.texts[label] for label in features[tokens].tolist()],
                sent_starts=batch.sentence_starts[tokens].tolist(),
            )
            return [component.lemmatize(token)[0] for token in doc[1:]]

        keys = batch.words.astype(np.int64) << 37 | features << 19 | parts << 1 | batch.sentence_starts
        batch.fill(LEMMA, memo(keys, lemmatise), component.overwrite)

    return step
