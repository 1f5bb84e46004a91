"""Tests the array engine against spaCy itself."""

import random
import re
from collections import Counter

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from corpus.cli.summary import describe
from corpus.model.document import ModelUse
from corpus.resources.spacy_models import find_model
from corpus.stages.annotate.engine import chunks, encoder, int8_selftest
from corpus.stages.annotate.engine.engine import ArrayEngine
from corpus.stages.annotate.engine.int8 import Int8Layer
from corpus.stages.annotate.engine.int8_intrinsics import supported_instructions
from corpus.stages.annotate.engine.matrix import apply_affine, pack_affine
from corpus.stages.annotate.engine.winograd import WinogradLayer
from corpus.stages.annotate.loading import load_engine
from corpus.store.statistics import Statistics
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
    return load_engine(models[request.param], "arrays"), load_engine(models[request.param], "spacy")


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


def test_every_column_agrees_with_spacy(engines, texts):
    assert [engine.name for engine in engines] == ["arrays", "spacy"]
    actual, expected = (to_lists(engine.annotate(texts)) for engine in engines)
    assert len(actual["text"]) > 4000
    for name, column in expected.items():
        min_agreement = 0.999 if name == "chunk" else 0.9999  # spaCy may cut a subtree short where its arcs cross
        assert np.mean(np.array(actual[name], object) == np.array(column, object)) >= min_agreement, name


@given(st.lists(st.text("abI'.,-()/$€5é \n", min_size=1, max_size=30), min_size=1, max_size=4))
def test_any_text_is_tokenised_as_spacy_does(engines, texts):
    """One case is excluded: spaCy drops a special case such as :) or '' if it overlaps another across a space."""
    texts = [re.sub("'( ')+", "'", text) for text in texts]
    actual, expected = (to_lists(engine.annotate(texts)) for engine in engines)
    assert [actual[name] for name in ("counts", "text", "start")] == [
        expected[name] for name in ("counts", "text", "start")
    ]


@pytest.mark.parametrize("name", ["arrays", "int8"])
def test_vectors_are_bit_identical_whatever_the_batch_and_the_cache_size(models, texts, name, monkeypatch):
    def vectors(batch_texts):
        engine = load_engine(models["en"], name)
        batch = engine._lexicon.tokenise(batch_texts)
        engine._steps[0](batch)
        text = batch_texts.index(ENGLISH)
        return batch.vectors[batch.bounds[text] : batch.bounds[text + 1]]

    alone = vectors([ENGLISH])
    monkeypatch.setattr(encoder, "MAX_CACHED_WORDS", 20)
    assert np.array_equal(alone, vectors([*texts[:7], ENGLISH, *texts[7:20]]))


def test_int8_nearly_agrees_with_the_exact_engine(engines, texts):
    fast = ArrayEngine(spacy.load(engines[1]._nlp.path), is_int8=True)
    actual, exact = (to_lists(engine.annotate(texts)) for engine in (fast, engines[0]))
    assert all(np.mean(np.array(actual[name]) == np.array(exact[name])) > 0.98 for name in ("pos", "head", "entity"))


def test_every_instruction_gives_the_same_bits():
    rng = np.random.default_rng(0)
    weights, bias, norm, inputs = (
        rng.standard_normal(shape, np.float32) for shape in ((96, 96), 96, (2, 32), (60, 32))
    )
    exact, *int8_outputs = (inputs.copy() for _ in range(1 + len(supported_instructions())))
    WinogradLayer.from_weights(weights, bias, norm)(exact, bounds := np.array([0, 53], np.int32), 1, 0)
    for rows, instruction in zip(int8_outputs, supported_instructions(), strict=True):
        Int8Layer.from_weights(weights, bias, norm, [np.array([[1] * 32, [0] * 32])], instruction)(rows, bounds, 1, 0)
        assert np.array_equal(rows, int8_outputs[0])
    assert 0 < np.abs(int8_outputs[0] - exact)[:53].max() < 0.2


def test_wrong_int8_products_cause_a_reported_fallback_to_float32(models, monkeypatch):
    layer, exact = int8_selftest.build_test_layers()
    assert "wrong" not in (int8_selftest.compare_layers(layer, exact) or "")
    problem = int8_selftest.compare_layers(
        layer._replace(weights=np.concatenate([layer.weights[:1] // 2, layer.weights[1:]])), exact
    )
    monkeypatch.setattr("corpus.stages.annotate.loading.find_int8_problem", lambda: problem)
    use = ModelUse("en", "english", load_engine(models["en"], "int8").name)
    notes = list(describe(Statistics(models=Counter([use])), 0))
    assert notes[-1].endswith("english ran in 32 bits, as 8-bit products come out wrong on this CPU.")


def test_chunks_of_other_languages_come_from_spacy(models, texts, monkeypatch):
    by_rules = load_engine(models["en"], "arrays").annotate(texts).chunk
    monkeypatch.delitem(chunks.RULES, "en")
    assert np.array_equal(load_engine(models["en"], "arrays").annotate(texts).chunk, by_rules)


def test_an_unknown_component_causes_a_reported_fallback_to_spacy(models, tmp_path):
    nlp = spacy.load(models["en"].folder)
    nlp.add_pipe("entity_ruler", before="ner").add_patterns([{"label": "BODY", "pattern": "committee"}])
    nlp.to_disk(tmp_path)
    engine = load_engine(find_model(str(tmp_path)), "arrays")
    assert engine.name == "spacy, as it has the component entity_ruler"
    assert engine.annotate([ENGLISH]).entity[1].as_py() == "B-BODY"


@given(st.integers(1, 60), st.integers(1, 40), st.integers(1, 40))
def test_matrix_multiplication_agrees_with_numpy(rows, inputs, outputs):
    rng = np.random.default_rng(0)
    x, weights, bias = (
        rng.standard_normal(shape, np.float32) for shape in ((rows, inputs), (inputs, outputs), outputs)
    )
    assert np.allclose(apply_affine(pack_affine(weights, bias), x)[:, :outputs], x @ weights + bias, atol=1e-4)
