"""Builds the engine's steps from a loaded spaCy pipeline."""

from functools import cached_property
from typing import Any

import pyarrow as pa

from corpus.stages.annotate.engine.batch import EngineStep, StringTable, UnsupportedPipelineError, require
from corpus.stages.annotate.engine.chunks import build_chunker
from corpus.stages.annotate.engine.encoder import Tok2VecEncoder
from corpus.stages.annotate.engine.engine import ArrayEngine
from corpus.stages.annotate.engine.entities import EntityStep
from corpus.stages.annotate.engine.features import WordFeatures
from corpus.stages.annotate.engine.int8_intrinsics import Instruction
from corpus.stages.annotate.engine.lemmas import EditTreeStep, RuleLemmatiserStep
from corpus.stages.annotate.engine.lexicon import TokenLexicon
from corpus.stages.annotate.engine.parser import ParserStep
from corpus.stages.annotate.engine.ruler import AttributeRulerStep
from corpus.stages.annotate.engine.sentences import SentencizerStep
from corpus.stages.annotate.engine.taggers import MorphologizerStep, TaggerStep
from corpus.stages.annotate.engine.tokeniser import Tokeniser


def convert_pipeline(nlp: Any, name: str, instruction: Instruction | None = None) -> ArrayEngine:
    """Return an engine that annotates as `nlp` does. With an `instruction`, it uses int8 products.

    If that is not possible, raise UnsupportedPipelineError and leave `nlp` unchanged.
    """
    builder, configs = _StepBuilder(nlp, instruction), nlp.config.interpolate()["components"]
    factories = [configs[pipe]["factory"] for pipe in nlp.pipe_names]
    require(len(set(factories)) == len(factories), "two components of one kind")
    require(not {"parser", "sentencizer"} <= set(factories), "both a parser and a sentencizer")
    # The ruler builds tables over the labels of all other steps, so it is built last.
    order = sorted(nlp.pipe_names, key=lambda pipe: configs[pipe]["factory"] == "attribute_ruler")
    steps = {pipe: builder.build(nlp.get_pipe(pipe), configs[pipe]) for pipe in order}
    return ArrayEngine(
        name=name,
        lexicon=builder.lexicon,
        steps=[step for pipe in nlp.pipe_names if (step := steps[pipe])],
        chunker=build_chunker(nlp, builder.lexicon, builder.strings) if "parser" in factories else None,
        labels=pa.array([None, *builder.strings.texts[1:]], pa.string()),
        lemmas=builder.lemmas,
    )


class _StepBuilder:
    """Holds what the steps of one engine share."""

    def __init__(self, nlp: Any, instruction: Instruction | None) -> None:
        self._nlp, self._instruction, self._has_shared_encoder = nlp, instruction, False
        self.lexicon, self.strings, self.lemmas = TokenLexicon(Tokeniser(nlp)), StringTable(), StringTable()

    def build(self, component: Any, config: dict[str, Any]) -> EngineStep | None:
        factory, model_config = config["factory"], config.get("model") or {}
        require(type(component).__module__.startswith("spacy."), f"the custom component {factory}")
        lexicon, strings, lemmas = self.lexicon, self.strings, self.lemmas
        tok2vec_config = model_config.get("tok2vec", {})
        is_listener = tok2vec_config.get("@architectures") == "spacy.Tok2VecListener.v1"
        require(self._has_shared_encoder or not is_listener, f"no tok2vec before the component {factory}")
        match factory:
            case "sentencizer":
                return SentencizerStep(component, lexicon)
            case "tok2vec":
                self._has_shared_encoder = True
                return self._build_encoder(component.model, model_config)
            case "tagger" if is_listener:
                return TaggerStep(component, model_config, strings)
            case "morphologizer" if is_listener:
                return MorphologizerStep(component, model_config, strings)
            case "parser" if is_listener:
                return ParserStep(component, model_config, strings)
            case "trainable_lemmatizer" if is_listener:
                return EditTreeStep(component, model_config, lexicon, lemmas)
            case "lemmatizer":
                return RuleLemmatiserStep(component, lexicon, strings, lemmas)
            case "attribute_ruler":
                return AttributeRulerStep(component, lexicon, strings, lemmas) if component.patterns else None
            case "ner" if is_listener:
                return EntityStep(component, model_config, None, strings)
            case "ner":
                encoder = self._build_encoder(component.model.get_ref("tok2vec").layers[0], tok2vec_config)
                return EntityStep(component, model_config, encoder, strings)
        if tok2vec_config:
            raise UnsupportedPipelineError(f"the component {factory} with an encoder of its own")
        raise UnsupportedPipelineError(f"the component {factory}")

    @cached_property
    def _features(self) -> WordFeatures:
        return WordFeatures(self._nlp, self.lexicon)

    def _build_encoder(self, model: Any, config: dict[str, Any]) -> Tok2VecEncoder:
        return Tok2VecEncoder(model, config, self._nlp.vocab, self._features, self._instruction)
