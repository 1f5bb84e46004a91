"""Loads a spaCy pipeline into the array engine, or into spaCy itself if the array engine cannot run it."""

import importlib
import importlib.util
from typing import Any

import spacy
import srsly
from spacy.strings import hash_string

from corpus.errors import RunError
from corpus.resources.cache import ensure_cached
from corpus.resources.records import Resource
from corpus.stages.annotate.columns import AnnotationEngine
from corpus.stages.annotate.engine.batch import UnsupportedPipelineError
from corpus.stages.annotate.engine.engine import ArrayEngine
from corpus.stages.annotate.engine.int8_selftest import find_int8_problem
from corpus.stages.annotate.reference import SpacyEngine
from corpus.util.cache import cache_folder

# spaCy's French rules take two seconds to compile, and a single French quotation would cost every worker that time.
# The Italian rules split elisions in the same way.
_SUBSTITUTE_RULES = {"fr": "it"}
_UNSPACED_LANGUAGES = ("ja", "th")


def load_engine(model: Resource, engine: str, needs_sentences: bool = True) -> AnnotationEngine:
    """Load a pipeline. Pass `needs_sentences=False` for a lone entity recogniser, such as `corpus train` makes."""
    try:
        if model.package and importlib.util.find_spec(model.package):
            importlib.import_module(model.package)
        if engine == "spacy":
            return SpacyEngine(spacy.load(model.folder), "spacy", needs_sentences)
        try:
            int8_problem = find_int8_problem() if engine == "int8" else None
            array_engine = ArrayEngine(
                _load_without_strings(model), needs_sentences, engine == "int8" and not int8_problem
            )
            if int8_problem:
                array_engine.name += f", as {int8_problem}"
            return array_engine
        except UnsupportedPipelineError as unsupported_part:
            return SpacyEngine(spacy.load(model.folder), f"spacy, as it has {unsupported_part}", needs_sentences)
    except MemoryError:
        raise
    except Exception as error:  # A pipeline's components can raise any exception.
        raise RunError(f"Cannot load the pipeline {model.name} from {model.folder}: {error}") from None


def load_tokeniser(language: str | None) -> AnnotationEngine:
    """Load an engine that gives only tokens and sentences. It uses spaCy's rules for the language, if any exist."""
    try:
        nlp = spacy.blank(_SUBSTITUTE_RULES.get(language, language) if language else "xx")
    except ImportError:
        # The language is unknown, or its segmenter is not installed. The rules of "zh" split a text into characters.
        nlp = spacy.blank("zh" if language in _UNSPACED_LANGUAGES else "xx")
    return SpacyEngine(nlp, "tokeniser")


def _load_without_strings(model: Resource) -> Any:
    """Load a pipeline with only the strings that the lemmatiser's edit trees need.

    The full string table takes two thirds of the loading time, and nothing else reads it.
    """
    nlp = spacy.load(model.folder, exclude=["strings"])
    edits = [edit for file in model.folder.glob("*/trees") for edit in srsly.read_msgpack(file)["trees"]]
    if needed_hashes := {edit[side] for edit in edits for side in ("orig", "subst") if side in edit}:

        def read_needed() -> list[str]:
            texts = srsly.read_json(model.folder / "vocab" / "strings.json")
            return [text for text in texts if hash_string(text) in needed_hashes]

        folder = cache_folder() / "edits" / model.digest
        try:
            ensure_cached(folder, lambda new: srsly.write_json(new / "strings.json", read_needed()))
            needed = srsly.read_json(folder / "strings.json")
        except RunError:  # The cache is read-only.
            needed = read_needed()
        for text in needed:
            nlp.vocab.strings.add(text)
    return nlp
