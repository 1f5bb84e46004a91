"""Loads a pipeline, on the array engine where that can run it."""

import importlib
import importlib.util
import tempfile
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.strings import hash_string

from corpus.errors import RunError
from corpus.resources.storage import Resource, ensure_cached
from corpus.stages.annotate.columns import Engine
from corpus.stages.annotate.engine.batch import UnsupportedError
from corpus.stages.annotate.engine.engine import ArrayEngine
from corpus.stages.annotate.engine.trial import int8_trouble
from corpus.stages.annotate.reference import SpacyEngine
from corpus.util.cache import cache_folder

# spaCy's French rules take two seconds to compile, which one quotation would cost every worker. The Italian
# ones split elisions alike.
_QUICKER_RULES = {"fr": "it"}
_UNSPACED_LANGUAGES = ("ja", "th")


def load_engine(model: Resource, engine: str, needs_sentences: bool = True) -> Engine:
    """A recogniser alone, as `corpus train` makes it, needs no sentences."""
    try:
        if model.package and importlib.util.find_spec(model.package):
            importlib.import_module(model.package)
        if engine == "spacy":
            return SpacyEngine(spacy.load(model.folder), "spacy", needs_sentences)
        try:
            trouble = int8_trouble() if engine == "int8" else None
            loaded = ArrayEngine(_without_strings(model), needs_sentences, engine == "int8" and not trouble)
            loaded.name += f", as {trouble}" if trouble else ""
            return loaded
        except UnsupportedError as part:
            return SpacyEngine(spacy.load(model.folder), f"spacy, as it has {part}", needs_sentences)
    except MemoryError:
        raise
    except Exception as error:  # whatever its components raise
        raise RunError(f"Cannot load the pipeline {model.name} from {model.folder}: {error}") from None


def load_tokeniser(language: str | None) -> Engine:
    """Tokens and sentences alone, by the language's own rules where spaCy has them."""
    try:
        nlp = spacy.blank(_QUICKER_RULES.get(language, language) if language else "xx")
    except ImportError:  # an unknown language, or its segmenter is not installed: "zh" goes by character
        nlp = spacy.blank("zh" if language in _UNSPACED_LANGUAGES else "xx")
    return SpacyEngine(nlp, "tokeniser")


def _without_strings(model: Resource) -> Any:
    """The string table is two thirds of the loading time, and only the lemmatiser's edits need it."""
    nlp = spacy.load(model.folder, exclude=["strings"])
    edits = [edit for file in model.folder.glob("*/trees") for edit in srsly.read_msgpack(file)["trees"]]
    if needed := {edit[side] for edit in edits for side in ("orig", "subst") if side in edit}:

        def make(scratch: Path) -> Path:
            texts = srsly.read_json(model.folder / "vocab" / "strings.json")
            (made := scratch / "made").mkdir()
            srsly.write_json(made / "strings.json", [text for text in texts if hash_string(text) in needed])
            return made

        with tempfile.TemporaryDirectory() as scratch:
            try:
                ensure_cached(folder := cache_folder() / "edits" / model.digest, make)
            except RunError:  # the cache is read-only
                folder = make(Path(scratch))
            for text in srsly.read_json(folder / "strings.json"):
                nlp.vocab.strings.add(text)
    return nlp
