"""The components that pick one label a token: tagger and morphologiser."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.parts_of_speech import NAMES as POS_NAMES

from corpus.stages.annotate.engine.batch import MORPH, POS, TAG, Batch, Step, Strings, layers, require
from corpus.stages.annotate.engine.matrix import affine, apply


def classifier(component: Any, config: dict[str, Any]) -> Callable[[Batch], NDArray[np.intp]]:
    """Gives the index of each token's best label."""
    require(config["@architectures"] in ("spacy.Tagger.v1", "spacy.Tagger.v2"), "another kind of tagger")
    (softmax,) = layers(component.model, "softmax")
    layer = affine(softmax.get_param("W").T, softmax.get_param("b"))
    return lambda batch: apply(layer, batch.vectors).argmax(axis=1)


def morph_text(vocab: Any, features: str | dict[str, str]) -> str:
    """Features in spaCy's normal form, which is empty where there are none."""
    text: str = vocab.strings[vocab.morphology.add(features)]
    return "" if text == "_" else text


def tagger_step(component: Any, config: dict[str, Any], strings: Strings) -> Step:
    best, tags = classifier(component, config), strings.numbers(component.labels)
    return lambda batch: batch.fill(TAG, tags[best(batch)], component.cfg["overwrite"])


def morphologizer_step(component: Any, config: dict[str, Any], strings: Strings) -> Step:
    settings, labels = component.cfg, component.labels
    require(not settings["extend"], "a morphologiser that extends earlier features")
    best = classifier(component, config)
    parts = strings.numbers(POS_NAMES[settings["labels_pos"].get(label, 0)] for label in labels)
    features = strings.numbers(morph_text(component.vocab, settings["labels_morph"][label]) for label in labels)

    def step(batch: Batch) -> None:
        chosen = best(batch)
        batch.fill(POS, parts[chosen], settings["overwrite"])
        batch.fill(MORPH, features[chosen], settings["overwrite"])

    return step
