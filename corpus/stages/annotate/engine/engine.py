"""Builds the engine's steps from a loaded pipeline, and runs them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from corpus.stages.annotate.columns import TokenColumns
from corpus.stages.annotate.engine.batch import (
    DEP,
    ENTITY,
    LEMMA,
    MORPH,
    POS,
    TAG,
    EngineStep,
    StringTable,
    TokenBatch,
    UnsupportedPipelineError,
    require,
)
from corpus.stages.annotate.engine.chunks import build_chunker
from corpus.stages.annotate.engine.encoder import Tok2VecEncoder
from corpus.stages.annotate.engine.entities import build_entity_step
from corpus.stages.annotate.engine.lemmas import build_edit_tree_step, build_rule_lemmatiser_step
from corpus.stages.annotate.engine.lexicon import FEATURES, TokenLexicon
from corpus.stages.annotate.engine.parser import build_parser_step
from corpus.stages.annotate.engine.ruler import AttributeRulerStep
from corpus.stages.annotate.engine.taggers import build_morphologizer_step, build_tagger_step


class ArrayEngine:
    """Annotates texts by running the weights of a spaCy pipeline on arrays.

    If it cannot reproduce the pipeline, the constructor raises UnsupportedPipelineError and leaves `nlp` unchanged.
    """

    def __init__(self, nlp: Any, needs_sentences: bool = True, is_int8: bool = False) -> None:
        self.name, self._is_int8 = "int8" if is_int8 else "arrays", is_int8
        self._nlp = nlp
        self._lexicon = TokenLexicon(nlp)
        self._strings, self._lemmas = StringTable(), StringTable()
        configs = nlp.config.interpolate()["components"]
        factories = [configs[name]["factory"] for name in nlp.pipe_names]
        has_parser = factories[:1] == ["tok2vec"] and "parser" in factories
        require(has_parser or (factories == ["ner"] and not needs_sentences), "no parser on a shared tok2vec")
        require(len(set(factories)) == len(factories), "two components of one kind")
        # The ruler builds tables over the labels of all other steps, so it is built last.
        order = sorted(nlp.pipe_names, key=lambda name: configs[name]["factory"] == "attribute_ruler")
        steps = {name: self._build_step(nlp.get_pipe(name), configs[name]) for name in order}
        self._steps = [steps[name] for name in nlp.pipe_names]
        self._chunker = build_chunker(nlp, self._lexicon, self._strings)
        self._labels = pa.array([None, *self._strings.texts[1:]], pa.string())
        self._lexicon.disable_redundant_work()

    @property
    def cached_string_count(self) -> int:
        return len(self._lexicon)

    def annotate(self, texts: Sequence[str]) -> TokenColumns:
        batch = self._lexicon.tokenise(texts)
        for step in self._steps:
            step(batch)
        counts = np.diff(batch.bounds)
        lengths = self._lexicon.features[batch.word_ids, FEATURES.index("LENGTH")].astype(np.int32)
        starts = np.cumsum(lengths + batch.space_after) - lengths - batch.space_after
        starts -= np.repeat(starts[batch.bounds[:-1]], counts)
        tag, pos, morph, dep, entity = (self._labels.take(batch.labels[row]) for row in (TAG, POS, MORPH, DEP, ENTITY))
        return TokenColumns(
            counts=counts,
            start=starts,
            end=starts + lengths,
            head=batch.heads - np.arange(len(starts)),
            starts_sentence=batch.sentence_starts,
            chunk=self._chunker(batch) if self._chunker and batch.labels[POS].any() else None,
            text=pa.array(map(self._lexicon.texts.__getitem__, batch.word_ids.tolist()), pa.string()),
            lemma=pa.array([self._lemmas.texts[n] or None for n in batch.labels[LEMMA].tolist()], pa.string()),
            pos=pos,
            tag=tag,
            morph=morph,
            dep=dep,
            entity=entity,
        )

    def _build_step(self, component: Any, config: dict[str, Any]) -> EngineStep:
        factory, model_config = config["factory"], config.get("model") or {}
        require(type(component).__module__.startswith("spacy."), f"the custom component {factory}")
        lexicon, strings, vocab = self._lexicon, self._strings, self._nlp.vocab
        tok2vec_config = model_config.get("tok2vec", {})
        is_listener = tok2vec_config.get("@architectures") == "spacy.Tok2VecListener.v1"
        match factory:
            case "tok2vec":
                shared_encoder = Tok2VecEncoder(component.model, model_config, vocab, lexicon, self._is_int8)
                return lambda batch: setattr(batch, "vectors", shared_encoder(batch))
            case "tagger" if is_listener:
                return build_tagger_step(component, model_config, strings)
            case "morphologizer" if is_listener:
                return build_morphologizer_step(component, model_config, strings)
            case "parser" if is_listener:
                return build_parser_step(component, model_config, strings)
            case "trainable_lemmatizer" if is_listener:
                return build_edit_tree_step(component, model_config, lexicon, self._lemmas)
            case "lemmatizer":
                return build_rule_lemmatiser_step(component, lexicon, strings, self._lemmas)
            case "attribute_ruler":
                return AttributeRulerStep(component, lexicon, strings, self._lemmas) if component.patterns else _no_op
            case "ner":
                encoder = None
                if not is_listener:
                    tok2vec = component.model.get_ref("tok2vec").layers[0]
                    encoder = Tok2VecEncoder(tok2vec, tok2vec_config, vocab, lexicon, self._is_int8)
                return build_entity_step(component, model_config, encoder, strings)
        if tok2vec_config:
            raise UnsupportedPipelineError(f"the component {factory} with an encoder of its own")
        raise UnsupportedPipelineError(f"the component {factory}")


def _no_op(batch: TokenBatch) -> None:
    pass
