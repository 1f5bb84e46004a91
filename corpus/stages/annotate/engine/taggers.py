"""The components that predict one label for each token: the tagger and the morphologiser."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.parts_of_speech import NAMES as POS_NAMES

from corpus.stages.annotate.engine.batch import (
    MORPH,
    POS,
    TAG,
    EngineStep,
    StringTable,
    TokenBatch,
    find_layers,
    require,
)
from corpus.stages.annotate.engine.matrix import apply_affine, pack_affine


def build_classifier(component: Any, config: dict[str, Any]) -> Callable[[TokenBatch], NDArray[np.intp]]:
    """Return a function that gives the index of each token's best label."""
    require(config["@architectures"] in ("spacy.Tagger.v1", "spacy.Tagger.v2"), "another kind of tagger")
    (softmax,) = find_layers(component.model, "softmax")
    layer = pack_affine(softmax.get_param("W").T, softmax.get_param("b"))
    return lambda batch: apply_affine(layer, batch.vectors).argmax(axis=1)


def normalise_morph(vocab: Any, features: str | dict[str, str]) -> str:
    """Return morphological features in spaCy's normal form, or the empty string if there are none."""
    text: str = vocab.strings[vocab.morphology.add(features)]
    return "" if text == "_" else text


def build_tagger_step(component: Any, config: dict[str, Any], strings: StringTable) -> EngineStep:
    predict, tags = build_classifier(component, config), strings.to_ids(component.labels)
    return lambda batch: batch.set_labels(TAG, tags[predict(batch)], component.cfg["overwrite"])


def build_morphologizer_step(component: Any, config: dict[str, Any], strings: StringTable) -> EngineStep:
    settings, labels = component.cfg, component.labels
    require(not settings["extend"], "a morphologiser that extends earlier features")
    predict = build_classifier(component, config)
    pos_ids = strings.to_ids(POS_NAMES[settings["labels_pos"].get(label, 0)] for label in labels)
    morph_ids = strings.to_ids(normalise_morph(component.vocab, settings["labels_morph"][label]) for label in labels)

    def step(batch: TokenBatch) -> None:
        predicted = predict(batch)
        batch.set_labels(POS, pos_ids[predicted], settings["overwrite"])
        batch.set_labels(MORPH, morph_ids[predicted], settings["overwrite"])

    return step
