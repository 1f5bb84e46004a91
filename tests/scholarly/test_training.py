import subprocess
import sys

import pytest
import spacy

from corpus.config import load_config
from corpus.errors import UsageError
from corpus.model.document import Document
from corpus.pipeline import Pipeline
from corpus.runs.extras import extra_models
from corpus.train.entities import train_entities
from corpus.util.timing import StageTimer
from tests.scholarly.test_articles import ENTRIES, article
from tests.support import ROOT, STRUCTURE, corpus, rows_of

EXAMPLE = ROOT / "examples" / "archaeology"


def annotation(models, text, language="en", **settings):
    config = load_config("default", {"language": language} | {f"annotate.{key}": own for key, own in settings.items()})
    Pipeline(config, models | extra_models(config)).process(document := Document("test"), text.encode(), StageTimer())
    return document.annotation


def listed(found):
    return [
        (own["text"], own["label"], own["id"]) for own in found.entities.to_pylist() if own["origin"] == "gazetteer"
    ]


@pytest.fixture(autouse=True)
def own_gazetteers(tmp_path, monkeypatch):
    monkeypatch.setattr("corpus.runs.extras.cache_folder", lambda: tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        "Villa,SITE,1\nVilla d’Este,SITE,2\nSant'Agata,TOWN,\n",
        "My places\n\nID;Label;Name\r\n1;SITE;Villa\r\n2;SITE; Villa  d'Este\r\n;;\r\n;TOWN;Sant’Agata",
        "Villa\tSITE\t1\nVilla d'Este\tSITE\t2\n# a comment\nSant'Agata\tTOWN\n",
    ],
)
def test_the_longest_entry_wins_however_the_list_is_saved(models, tmp_path, content):
    (file := tmp_path / "places.csv").write_text(content, "utf-16")
    found = annotation(
        models, "Da Villa d'Este a Sant’Agata c'è una Villa, una villa e un Villaggio.", "it", gazetteers=[str(file)]
    )
    assert listed(found) == [("Villa d'Este", "SITE", "2"), ("Sant’Agata", "TOWN", None), ("Villa", "SITE", "1")]
    assert found.tokens["entity"].to_pylist()[:5] == ["O", "B-SITE", "I-SITE", "I-SITE", "O"]


def test_a_plain_list_matches_by_lemma_or_folded_when_asked(models, tmp_path):
    (file := tmp_path / "finds.txt").write_text("oil lamp\ncafé\napart\n")
    text = "Two oil lamps lay in a part of the CAFE."
    assert listed(annotation(models, text, gazetteers=[str(file)])) == []
    loose = {"path": str(file), "lemma": True, "fold": True}
    assert listed(annotation(models, text, gazetteers=[loose])) == [
        ("oil lamps", "FINDS", None),
        ("CAFE", "FINDS", None),
    ]


def test_a_faulty_list_is_named_before_the_run(tmp_path):
    (file := tmp_path / "a.csv").write_text("Ostia,SITE\nRoma,\n")
    with pytest.raises(UsageError, match=r"a\.csv, row 2: 'Roma' has no label"):
        extra_models(load_config("default", {"annotate.gazetteers": [str(file)]}))


@pytest.mark.parametrize(
    ("language", "text", "chunks"),
    [
        ("en", "The team has not yet dug in the field.", "B-NP I-NP B-VP I-VP I-VP I-VP B-PP B-NP I-NP O"),
        ("it", "La squadra non ha scavato con la pala.", "B-NP I-NP B-VP I-VP I-VP B-PP B-NP I-NP O"),
        ("es", "El equipo ha excavado en el campo.", "B-NP I-NP B-VP I-VP B-PP B-NP I-NP O"),
    ],
)
def test_chunks_are_of_nouns_verbs_and_prepositions(models, language, text, chunks):
    assert annotation(models, text, language).tokens["chunk"].to_pylist() == chunks.split()


def test_the_archaeology_example_gets_its_own_entities_on_the_fast_engine(tmp_path):
    (labelled := tmp_path / "a.iob").write_bytes(
        subprocess.check_output([sys.executable, EXAMPLE / "make_labelled.py"])
    )
    assert train_entities([labelled], "en", tmp_path / "model", 6, lambda *_: None).f1 > 0.9
    settings = "--config", EXAMPLE / "settings.toml", f"--set=annotate.entities.en={tmp_path / 'model'}"
    corpus("run", EXAMPLE / "report.txt", "-o", tmp_path / "out", *settings)
    row = rows_of(tmp_path / "out")["report.txt"]
    assert {use["engine"] for use in row["models"]} == {"arrays"}
    found = {(own["text"], own["label"], own["origin"]) for own in row["entities"]}
    assert found >= {("oil lamps", "FIND", "gazetteer"), ("SU 214", "LAYER", "domain"), ("Two", "CARDINAL", "model")}
    docs = spacy.load(tmp_path / "model").pipe(block["text"] for block in row["blocks"])
    assert {own for own in found if own[2] == "domain"} == {
        (e.text, e.label_, "domain") for doc in docs for e in doc.ents
    }


def test_a_wrong_tag_is_named_with_its_line(tmp_path):
    (file := tmp_path / "a.iob").write_text("SU B-LAYER\n12 LAYER\n")
    with pytest.raises(UsageError, match="line 2"):
        train_entities([file], "en", tmp_path / "model", 1, print)


def test_corrected_samples_train_the_models_of_references_and_roles(tmp_path):
    (heap := tmp_path / "in").mkdir()
    for k in range(5):
        (heap / f"{k}.pdf").write_bytes(
            article([entry.replace("(20", f"(19{k}").replace("4).", ").").replace("11).", "1).") for entry in ENTRIES])
        )
    run = "run", heap, *STRUCTURE, "--set=scholarly.enabled=true", "-o"
    corpus(*run, tmp_path / "first")
    changes = {
        "references": ("publisher>", "note>"),
        "roles": ("header/affiliation\theader", "header/paragraph\theader"),
    }
    for name, change in changes.items():
        samples = corpus("train", "samples", name, tmp_path / "first").stdout
        (file := tmp_path / f"{name}.txt").write_text(samples.replace(*change))
        assert "held back: precision" in corpus("train", name, file, "-o", tmp_path / name).stdout
    corpus(*run, tmp_path / "second", *(f"--set=scholarly.{name}={tmp_path / name}" for name in changes))
    before, after = (rows_of(tmp_path / out)["0.pdf"] for out in ("first", "second"))
    assert [(bool(row["header"]["affiliations"]), row["references"][0]["publisher"]) for row in (before, after)] == [
        (True, "Olschki"),
        (False, None),
    ]
    assert after["header"]["authors"] == before["header"]["authors"]
