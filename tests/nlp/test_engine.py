"""The array engine, held to spaCy itself."""

import random

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from corpus.nlp.engine import chunks
from corpus.nlp.engine.matrix import affine, apply
from corpus.nlp.loading import load_engine
from corpus.nlp.models import model_at
from tests.support import ENGLISH, EXAMPLES, ROOT, structure_of

ODDITIES = [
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
    """Our own prose in three languages, as written and with its words shuffled, which strains the parser."""
    files = [*sorted(EXAMPLES.iterdir()), ROOT / "tests" / "fields" / "deeds" / "attorney.txt"]
    written = [block.text for file in files for block in structure_of(file.read_bytes()).blocks]
    chance = random.Random(0)
    shuffled = [" ".join(chance.sample(words, len(words))) for words in map(str.split, written * 6)]
    return written + shuffled + ODDITIES


def as_lists(columns):
    return {name: np.asarray(column).tolist() for name, column in columns._asdict().items()}


def test_every_column_agrees_with_spacy(engines, texts):
    assert [engine.name for engine in engines] == ["arrays", "spacy"]
    ours, theirs = (as_lists(engine.annotate(texts)) for engine in engines)
    assert len(ours["text"]) > 4000
    for name, column in theirs.items():
        least = 0.999 if name == "chunk" else 0.9999  # spaCy may cut a subtree short where its arcs cross
        assert np.mean(np.array(ours[name], object) == np.array(column, object)) >= least, name


@given(st.lists(st.text("abI'.,-()/:$€5é \n", min_size=1, max_size=30), min_size=1, max_size=4))
def test_any_text_is_tokenised_as_spacy_does(engines, texts):
    ours, theirs = (as_lists(engine.annotate(texts)) for engine in engines)
    assert [ours[name] for name in ("counts", "text", "start")] == [
        theirs[name] for name in ("counts", "text", "start")
    ]


def test_vectors_do_not_depend_on_the_batch_to_the_last_bit(models, texts):
    def vectors(batch_texts):
        engine = load_engine(models["en"], "arrays")
        batch = engine._lexicon.tokenise(batch_texts)
        engine._steps[0](batch)
        text = batch_texts.index(ENGLISH)
        return batch.vectors[batch.bounds[text] : batch.bounds[text + 1]]

    assert np.array_equal(vectors([ENGLISH]), vectors([*texts[:7], ENGLISH, *texts[7:20]]))


def test_chunks_of_other_languages_come_from_spacy(models, texts, monkeypatch):
    by_rules = load_engine(models["en"], "arrays").annotate(texts).chunk
    monkeypatch.delitem(chunks.RULES, "en")
    assert np.array_equal(load_engine(models["en"], "arrays").annotate(texts).chunk, by_rules)


def test_an_unknown_component_runs_through_spacy_and_says_so(models, tmp_path):
    nlp = spacy.load(models["en"].folder)
    nlp.add_pipe("entity_ruler", before="ner").add_patterns([{"label": "BODY", "pattern": "committee"}])
    nlp.to_disk(tmp_path)
    engine = load_engine(model_at(str(tmp_path)), "arrays")
    assert engine.name == "spacy, as it has the component entity_ruler"
    assert engine.annotate([ENGLISH]).entity[1].as_py() == "B-BODY"


@given(st.integers(1, 60), st.integers(1, 40), st.integers(1, 40))
def test_the_matrix_product(rows, inputs, outputs):
    chance = np.random.default_rng(0)
    x, weights, bias = (
        chance.standard_normal(shape, np.float32) for shape in ((rows, inputs), (inputs, outputs), outputs)
    )
    assert np.allclose(apply(affine(weights, bias), x)[:, :outputs], x @ weights + bias, atol=1e-4)
