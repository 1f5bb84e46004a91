"""Tests the array engine against spaCy itself."""

import random
import subprocess
import sys

import numpy as np
import pytest
import spacy
from hypothesis import example, given
from hypothesis import strategies as st

from corpus.resources.spacy_models import find_model
from corpus.stages.annotate.engine import chunks, encoder
from corpus.stages.annotate.engine.convert import convert_pipeline
from corpus.stages.annotate.engine.features import FEATURES, WordFeatures
from corpus.stages.annotate.engine.lexicon import TokenLexicon
from corpus.stages.annotate.engine.tokeniser import Tokeniser
from corpus.stages.annotate.loading import EngineOptions, load_engine, load_tokeniser
from corpus.stages.annotate.reference import SpacyEngine
from tests.support import ENGLISH, EXAMPLES, ROOT, structure_of

EDGE_CASES = [
    "I can't, won't and shan't: it's Dr. O'Neil's (e.g., 5km or $3.50) :-) at www.example.org/a?b=1...",
    "Los EE. UU. y el Sr. Pérez dijeron «dámelo» al llegar.",
    "L'ho visto dall'altra parte, po' stanco.",
    " two  spaces\tand\n\nbreaks ",
    "…",
    "x",
]


@pytest.fixture(scope="module", params=["en", "es", "it"])
def engines(request, models):
    return [load_engine(models[request.param], EngineOptions(name)) for name in ("arrays", "spacy")]


@pytest.fixture(scope="module")
def texts():
    """Return prose in three languages, as written and with its words shuffled, which is hard for the parser."""
    files = [*sorted(EXAMPLES.iterdir()), ROOT / "tests" / "fields" / "deeds" / "attorney.txt"]
    written = [block.text for file in files for block in structure_of(file.read_bytes()).blocks]
    rng = random.Random(0)
    shuffled = [" ".join(rng.sample(words, len(words))) for words in map(str.split, written * 6)]
    return written + shuffled + EDGE_CASES


def to_lists(columns):
    return {name: np.asarray(column).tolist() for name, column in columns._asdict().items()}


def assert_same_annotation(engines, texts):
    actual, expected = (to_lists(engine.annotate(texts)) for engine in engines)
    assert len(actual["text"]) > 4000
    for name, column in expected.items():
        min_agreement = 0.999 if name == "chunk" else 0.9999  # spaCy may cut a subtree short where its arcs cross
        assert np.mean(np.array(actual[name], object) == np.array(column, object)) >= min_agreement, name
    return actual


def test_every_column_agrees_with_spacy(engines, texts):
    assert [engine.name for engine in engines] == ["arrays", "spacy"]
    assert_same_annotation(engines, texts)


@pytest.mark.parametrize(
    ("language", "components", "filled"),
    [
        ("en", ("tagger",), {"lemma", "pos"}),
        ("en", ("ner",), {"entity"}),
        ("en", (), set()),
        ("it", ("parser", "ner"), {"dep", "entity"}),
    ],
)
def test_a_choice_of_components_agrees_with_spacy_and_fills_only_their_columns(
    models, texts, language, components, filled
):
    engines = [load_engine(models[language], EngineOptions(name, components)) for name in ("arrays", "spacy")]
    columns = assert_same_annotation(engines, texts)
    assert engines[0].name == "arrays"
    assert {name for name in ("lemma", "pos", "dep", "entity") if any(columns[name])} == filled
    assert sum(columns["starts_sentence"]) > len(texts)


@pytest.mark.parametrize("language", ["de", "pt", "ru", "hi"])
def test_a_language_without_a_model_gets_the_tokens_and_sentences_of_spacy(texts, language):
    (nlp := spacy.blank(language)).add_pipe("sentencizer")
    assert_same_annotation([load_tokeniser(language), SpacyEngine(nlp, "spacy")], texts)


FRAGMENTS = [*"abIS'.,-:;()/$€58é \n\xa0", " ", " ", "EE.", "UU.", "n't", "'s", "a.m.", "www.a.org", "…", "''", ":)"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=20).map("".join)


@given(st.lists(TEXTS, min_size=1, max_size=4))
@example(["a' ''b", "x: ):)", "(EE. UU.)", "' ' ' '"])
def test_any_text_is_tokenised_as_spacy_does(engines, texts):
    actual, expected = (to_lists(engine.annotate(texts)) for engine in engines)
    assert [actual[name] for name in ("counts", "text", "start")] == [
        expected[name] for name in ("counts", "text", "start")
    ]


@pytest.fixture(scope="module")
def word_features(engines):
    nlp = engines[1]._nlp
    return nlp, (lexicon := TokenLexicon(Tokeniser(nlp))), WordFeatures(nlp, lexicon)


@given(st.text(st.characters(codec="utf-8"), min_size=1, max_size=120))
@example("I can't see an agent's colour: X — 1,000,000.50 £ ²³ " + "a" * 100)
def test_word_features_are_those_of_spacy(word_features, text):
    nlp, lexicon, features = word_features
    assert features[lexicon.tokenise([text]).word_ids].tolist() == nlp.make_doc(text).to_array(FEATURES).tolist()


def test_a_converted_english_pipeline_loads_without_spacy(models):
    load_engine(models["en"], EngineOptions())
    script = f"""
import sys
from corpus.resources.spacy_models import find_model
from corpus.stages.annotate.loading import EngineOptions, load_engine
lemmas = load_engine(find_model({str(models["en"].folder)!r}), EngineOptions()).annotate(["The mice ran."]).lemma
print(*lemmas.to_pylist(), "spacy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "the mouse run . False\n"


@pytest.mark.parametrize("name", ["arrays", "int8"])
def test_vectors_are_bit_identical_whatever_the_batch_and_the_cache_size(models, texts, name, monkeypatch):
    def vectors(batch_texts):
        engine = load_engine(models["en"], EngineOptions(name))
        batch = engine.lexicon.tokenise(batch_texts)
        engine.steps[0](batch)
        text = batch_texts.index(ENGLISH)
        return batch.vectors[batch.bounds[text] : batch.bounds[text + 1]]

    alone = vectors([ENGLISH])
    monkeypatch.setattr(encoder, "MAX_CACHED_WORDS", 20)
    assert np.array_equal(alone, vectors([*texts[:7], ENGLISH, *texts[7:20]]))


def test_int8_nearly_agrees_with_the_exact_engine(engines, texts, models):
    fast = load_engine(models[engines[1]._nlp.lang], EngineOptions("int8"))
    actual, exact = (to_lists(engine.annotate(texts)) for engine in (fast, engines[0]))
    assert all(np.mean(np.array(actual[name]) == np.array(exact[name])) > 0.98 for name in ("pos", "head", "entity"))


def test_chunks_of_other_languages_come_from_spacy(models, texts, monkeypatch):
    by_rules = load_engine(models["en"], EngineOptions()).annotate(texts).chunk
    monkeypatch.delitem(chunks.RULES, "en")
    assert np.array_equal(convert_pipeline(spacy.load(models["en"].folder), "arrays").annotate(texts).chunk, by_rules)


def test_an_unknown_component_causes_a_reported_fallback_to_spacy(models, tmp_path):
    nlp = spacy.load(models["en"].folder)
    nlp.add_pipe("entity_ruler", before="ner").add_patterns([{"label": "BODY", "pattern": "committee"}])
    nlp.to_disk(tmp_path)
    engine = load_engine(find_model(str(tmp_path)), EngineOptions())
    assert engine.name == "spacy, as it has the component entity_ruler"
    assert engine.annotate([ENGLISH]).entity[1].as_py() == "B-BODY"
