"""Builds the engine's steps from a loaded pipeline, and runs them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from corpus.stages.annotate.columns import Columns
from corpus.stages.annotate.engine.batch import (
    DEP,
    ENTITY,
    LEMMA,
    MORPH,
    POS,
    TAG,
    Batch,
    Step,
    Strings,
    UnsupportedError,
    require,
)
from corpus.stages.annotate.engine.chunks import chunker
from corpus.stages.annotate.engine.encoder import Encoder
from corpus.stages.annotate.engine.entities import entity_step
from corpus.stages.annotate.engine.lemmas import edit_tree_step, rule_step
from corpus.stages.annotate.engine.lexicon import FEATURES, Lexicon
from corpus.stages.annotate.engine.parser import parser_step
from corpus.stages.annotate.engine.ruler import Ruler
from corpus.stages.annotate.engine.taggers import morphologizer_step, tagger_step


class ArrayEngine:
    """Raises UnsupportedError, and leaves `nlp` as it was, for a pipeline that it would not reproduce."""

    def __init__(self, nlp: Any, needs_sentences: bool = True, is_int8: bool = False) -> None:
        self.name, self._is_int8 = "int8" if is_int8 else "arrays", is_int8
        self._nlp = nlp
        self._lexicon = Lexicon(nlp)
        self._strings, self._lemmas = Strings(), Strings()
        configs = nlp.config.interpolate()["components"]
        factories = [configs[name]["factory"] for name in nlp.pipe_names]
        has_parser = factories[:1] == ["tok2vec"] and "parser" in factories
        require(has_parser or (factories == ["ner"] and not needs_sentences), "no parser on a shared tok2vec")
        require(len(set(factories)) == len(factories), "two components of one kind")
        # The ruler tabulates the labels of all other steps, so it is built last.
        order = sorted(nlp.pipe_names, key=lambda name: configs[name]["factory"] == "attribute_ruler")
        steps = {name: self._step(nlp.get_pipe(name), configs[name]) for name in order}
        self._steps = [steps[name] for name in nlp.pipe_names]
        self._chunker = chunker(nlp, self._lexicon, self._strings)
        self._labels = pa.array([None, *self._strings.texts[1:]], pa.string())
        self._lexicon.take_over()

    @property
    def remembered(self) -> int:
        return len(self._lexicon)

    def annotate(self, texts: Sequence[str]) -> Columns:
        batch = self._lexicon.tokenise(texts)
        for step in self._steps:
            step(batch)
        counts = np.diff(batch.bounds)
        lengths = self._lexicon.features[batch.words, FEATURES.index("LENGTH")].astype(np.int32)
        starts = np.cumsum(lengths + batch.spaced) - lengths - batch.spaced
        starts -= np.repeat(starts[batch.bounds[:-1]], counts)
        tag, pos, morph, dep, entity = (self._labels.take(batch.labels[row]) for row in (TAG, POS, MORPH, DEP, ENTITY))
        return Columns(
            counts=counts,
            start=starts,
            end=starts + lengths,
            head=batch.heads - np.arange(len(starts)),
            starts_sentence=batch.sentence_starts,
            chunk=self._chunker(batch) if self._chunker and batch.labels[POS].any() else None,
            text=pa.array(map(self._lexicon.texts.__getitem__, batch.words.tolist()), pa.string()),
            lemma=pa.array([self._lemmas.texts[n] or None for n in batch.labels[LEMMA].tolist()], pa.string()),
            pos=pos,
            tag=tag,
            morph=morph,
            dep=dep,
            entity=entity,
        )

    def _step(self, component: Any, config: dict[str, Any]) -> Step:
        factory, model = config["factory"], config.get("model") or {}
        require(type(component).__module__.startswith("spacy."), f"the custom component {factory}")
        lexicon, strings, vocab = self._lexicon, self._strings, self._nlp.vocab
        own = model.get("tok2vec", {})
        listens = own.get("@architectures") == "spacy.Tok2VecListener.v1"
        match factory:
            case "tok2vec":
                shared = Encoder(component.model, model, vocab, lexicon, self._is_int8)
                return lambda batch: setattr(batch, "vectors", shared(batch))
            case "tagger" if listens:
                return tagger_step(component, model, strings)
            case "morphologizer" if listens:
                return morphologizer_step(component, model, strings)
            case "parser" if listens:
                return parser_step(component, model, strings)
            case "trainable_lemmatizer" if listens:
                return edit_tree_step(component, model, lexicon, self._lemmas)
            case "lemmatizer":
                return rule_step(component, lexicon, strings, self._lemmas)
            case "attribute_ruler":
                return Ruler(component, lexicon, strings, self._lemmas) if component.patterns else _nothing
            case "ner":
                inner = None if listens else component.model.get_ref("tok2vec").layers[0]
                encoder = inner and Encoder(inner, own, vocab, lexicon, self._is_int8)
                return entity_step(component, model, encoder, strings)
        raise UnsupportedError(f"the component {factory}" + (" with an encoder of its own" if own else ""))


def _nothing(batch: Batch) -> None:
    pass
