"""The components that predict one label for each token: the tagger and the morphologiser."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus.stages.annotate.engine.batch import MORPH, POS, TAG, StringTable, TokenBatch, find_layers, require
from corpus.stages.annotate.engine.matrix import apply_affine, pack_affine


class Classifier:
    def __init__(self, component: Any, config: dict[str, Any]) -> None:
        require(config["@architectures"] in ("spacy.Tagger.v1", "spacy.Tagger.v2"), "another kind of tagger")
        (softmax,) = find_layers(component.model, "softmax")
        self._layer = pack_affine(softmax.get_param("W").T, softmax.get_param("b"))

    def __call__(self, batch: TokenBatch) -> NDArray[np.intp]:
        """Return the index of each token's best label."""
        best: NDArray[np.intp] = apply_affine(self._layer, batch.vectors).argmax(axis=1)
        return best


def normalise_morph(vocab: Any, features: str | dict[str, str]) -> str:
    """Return morphological features in spaCy's normal form, or the empty string if there are none."""
    text: str = vocab.strings[vocab.morphology.add(features)]
    return "" if text == "_" else text


class TaggerStep:
    def __init__(self, component: Any, config: dict[str, Any], strings: StringTable) -> None:
        self._predict, self._overwrite = Classifier(component, config), component.cfg["overwrite"]
        self._tags = strings.to_ids(component.labels)

    def __call__(self, batch: TokenBatch) -> None:
        batch.set_labels(TAG, self._tags[self._predict(batch)], self._overwrite)


class MorphologizerStep:
    def __init__(self, component: Any, config: dict[str, Any], strings: StringTable) -> None:
        from spacy.parts_of_speech import NAMES

        settings, labels, vocab = component.cfg, component.labels, component.vocab
        require(not settings["extend"], "a morphologiser that extends earlier features")
        self._predict, self._overwrite = Classifier(component, config), settings["overwrite"]
        self._pos = strings.to_ids(NAMES[settings["labels_pos"].get(label, 0)] for label in labels)
        self._morphs = strings.to_ids(normalise_morph(vocab, settings["labels_morph"][label]) for label in labels)

    def __call__(self, batch: TokenBatch) -> None:
        predicted = self._predict(batch)
        batch.set_labels(POS, self._pos[predicted], self._overwrite)
        batch.set_labels(MORPH, self._morphs[predicted], self._overwrite)
