import shlex
import subprocess
import sys

import pytest
import spacy

from corpus.config import load_config
from corpus.errors import UsageError
from corpus.pipeline import Pipeline
from corpus.runs.observer import Observer
from corpus.runs.resources import collect_resources
from corpus.train.entities import train_entities
from tests.scholarly.test_articles import ENTRIES, make_article
from tests.support import ROOT, STRUCTURE, corpus, process_bytes, rows_of

EXAMPLE = ROOT / "examples" / "archaeology"


def annotate(text, language="en", **settings):
    config = load_config(
        "default", {"language": language} | {f"annotate.{key}": value for key, value in settings.items()}
    )
    return process_bytes(Pipeline(config, collect_resources(config, Observer())), text.encode()).annotation


def gazetteer_entities(annotation):
    return [
        (entity["text"], entity["label"], entity["id"])
        for entity in annotation.entities.to_pylist()
        if entity["origin"] == "gazetteer"
    ]


@pytest.fixture(autouse=True)
def use_temporary_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("corpus.stages.annotate.gazetteer_file.cache_folder", lambda: tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        "Villa,SITE,1\nVilla d’Este,SITE,2\nSant'Agata,TOWN,\n",
        "My places\n\nID;Label;Name\r\n1;SITE;Villa\r\n2;SITE; Villa  d'Este\r\n;;\r\n;TOWN;Sant’Agata",
        "Villa\tSITE\t1\nVilla d'Este\tSITE\t2\n# a comment\nSant'Agata\tTOWN\n",
    ],
)
def test_the_longest_gazetteer_entry_wins_in_any_file_format(tmp_path, content):
    (file := tmp_path / "places.csv").write_text(content, "utf-16")
    annotation = annotate(
        "Da Villa d'Este a Sant’Agata c'è una Villa, una villa e un Villaggio.", "it", gazetteers=[str(file)]
    )
    assert gazetteer_entities(annotation) == [
        ("Villa d'Este", "SITE", "2"),
        ("Sant’Agata", "TOWN", None),
        ("Villa", "SITE", "1"),
    ]
    assert annotation.tokens["entity"].to_pylist()[:5] == ["O", "B-SITE", "I-SITE", "I-SITE", "O"]


def test_a_plain_gazetteer_matches_lemmas_and_folded_text_only_when_configured(tmp_path):
    (file := tmp_path / "finds.txt").write_text("oil lamp\ncafé\napart\n")
    text = "Two oil lamps lay in a part of the CAFE."
    assert gazetteer_entities(annotate(text, gazetteers=[str(file)])) == []
    gazetteer = {"path": str(file), "lemma": True, "fold": True}
    assert gazetteer_entities(annotate(text, gazetteers=[gazetteer])) == [
        ("oil lamps", "FINDS", None),
        ("CAFE", "FINDS", None),
    ]


def test_an_invalid_gazetteer_is_reported_before_the_run(tmp_path):
    (file := tmp_path / "a.csv").write_text("Ostia,SITE\nRoma,\n")
    with pytest.raises(UsageError, match=r"a\.csv, row 2: 'Roma' has no label"):
        collect_resources(load_config("default", {"annotate.gazetteers": [str(file)]}), Observer())


@pytest.mark.parametrize(
    ("language", "text", "chunks"),
    [
        ("en", "The team has not yet dug in the field.", "B-NP I-NP B-VP I-VP I-VP I-VP B-PP B-NP I-NP O"),
        ("it", "La squadra non ha scavato con la pala.", "B-NP I-NP B-VP I-VP I-VP B-PP B-NP I-NP O"),
        ("es", "El equipo ha excavado en el campo.", "B-NP I-NP B-VP I-VP B-PP B-NP I-NP O"),
    ],
)
def test_noun_verb_and_prepositional_chunks_are_tagged(language, text, chunks):
    assert annotate(text, language).tokens["chunk"].to_pylist() == chunks.split()


def test_the_archaeology_example_finds_domain_entities_with_the_array_engine(tmp_path):
    (labelled := tmp_path / "a.iob").write_bytes(
        subprocess.check_output([sys.executable, EXAMPLE / "make_labelled.py"])
    )
    assert train_entities([labelled], "en", tmp_path / "model", 6, lambda *_: None).f1 > 0.9
    settings = "--config", EXAMPLE / "settings.toml", f"--set=annotate.entities.en={tmp_path / 'model'}"
    corpus("run", EXAMPLE / "report.txt", "-o", tmp_path / "out", *settings)
    row = rows_of(tmp_path / "out")["report.txt"]
    assert {use["engine"] for use in row["models"]} == {"arrays"}
    found = {(entity["text"], entity["label"], entity["origin"]) for entity in row["entities"]}
    assert found >= {("oil lamps", "FIND", "gazetteer"), ("SU 214", "LAYER", "domain"), ("Two", "CARDINAL", "model")}
    docs = spacy.load(tmp_path / "model").pipe(block["text"] for block in row["blocks"])
    assert {entity for entity in found if entity[2] == "domain"} == {
        (span.text, span.label_, "domain") for doc in docs for span in doc.ents
    }


def test_an_invalid_iob_tag_is_reported_with_its_line_number(tmp_path):
    (file := tmp_path / "a.iob").write_text("SU B-LAYER\n12 LAYER\n")
    with pytest.raises(UsageError, match="line 2"):
        train_entities([file], "en", tmp_path / "model", 1, print)


def test_corrected_samples_train_the_reference_and_role_models(tmp_path):
    (inputs := tmp_path / "in").mkdir()
    for index in range(5):
        (inputs / f"{index}.pdf").write_bytes(
            make_article(
                [entry.replace("(20", f"(19{index}").replace("4).", ").").replace("11).", "1).") for entry in ENTRIES]
            )
        )
    run = "run", inputs, *STRUCTURE, "--set=scholarly.enabled=true", "-o"
    corpus(*run, tmp_path / "first")
    changes = {
        "references": ("publisher>", "note>"),
        "roles": ("header/affiliation\theader", "header/paragraph\theader"),
    }
    printed_options = []
    for name, change in changes.items():
        samples = corpus("train", "samples", name, tmp_path / "first").stdout
        (file := tmp_path / f"{name}.txt").write_text(samples.replace(*change))
        printed = corpus("train", name, file, "-o", tmp_path / f"my {name}").stdout
        assert "precision" in printed
        printed_options += shlex.split(printed.partition("To use it, add:")[2])
    before = rows_of(tmp_path / "first")["0.pdf"]
    assert "Redoing 5 documents" in corpus(*run, tmp_path / "first", *printed_options).stderr
    after = rows_of(tmp_path / "first")["0.pdf"]
    assert [(bool(row["header"]["affiliations"]), row["references"][0]["publisher"]) for row in (before, after)] == [
        (True, "Olschki"),
        (False, None),
    ]
    assert after["header"]["authors"] == before["header"]["authors"]
