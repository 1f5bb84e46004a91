import subprocess
import sys
import zipfile

import pyarrow as pa
import pytest

import corpus
from tests.support import ENGLISH, EXAMPLES, ROOT, rows_of, table_of

PYTHON = ROOT / "examples" / "python"
STAGE = """
import pyarrow as pa
class Count:
    columns = {"%s": pa.int64()}
    def __init__(self, times=1):
        self.times = times
    def __call__(self, document):
        return {"letters": %s}
"""


def python(*arguments):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_tour_runs(tmp_path):
    shown = python(PYTHON / "tour.py", tmp_path)
    assert shown.count("words a sentence") == 3
    assert "Noun chunks: ['" in shown
    assert table_of(tmp_path).schema.field("long_words").type == pa.list_(pa.string())


def test_the_processor_works_in_a_pipeline_of_ray_data():
    script = f"with local_ray(2): runpy.run_path({str(PYTHON / 'ray_data.py')!r})"
    shown = python("-c", f"import runpy\nfrom actors.local import local_ray\n{script}", EXAMPLES)
    assert shown.count("'status': 'ok'") == 3


def test_one_document_gets_the_row_that_a_run_gives_it(mixed):
    stored = corpus.open(mixed)["biblioteche.pdf"]
    alone = corpus.process(stored.source, config="legal", settings={"scholarly.enabled": True})
    assert alone.row.to_pylist() == stored.row.to_pylist()


def test_bytes_are_processed_without_ray():
    script = f"import corpus, sys; print(corpus.process({ENGLISH.encode()!r}).tokens[1].lemma, 'ray' in sys.modules)"
    assert python("-c", script) == "committee False\n"


def test_trouble_with_one_document_is_raised_with_its_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", ENGLISH)
    for given, message in ((tmp_path / "a.zip", "a.zip holds other"), (tmp_path / "gone", "gone no longer exists")):
        with pytest.raises(corpus.DocumentError, match=message):
            corpus.process(given, config="structure")
    with pytest.raises(corpus.UsageError, match="does not exist"):
        corpus.run(tmp_path / "gone", tmp_path / "out", config="structure")


def test_the_processor_gives_a_row_for_a_broken_document():
    rows = corpus.Processor("structure")({"path": ["a.pdf", "b.txt"], "bytes": [b"%PDF-1.4", ENGLISH.encode()]})
    assert rows["status"].to_pylist() == ["failed", "ok"]


def test_a_dataset_is_filtered_indexed_and_flattened(mixed):
    dataset = corpus.open(mixed, source="acme", language="en")
    assert len(dataset) == 2
    assert "biblioteche.pdf" not in dataset
    assert dataset.table("tokens").num_rows == sum(len(doc) for doc in dataset.to_spacy())
    assert dataset["report.html"].title == "Annual report"
    assert corpus.open(mixed, source="nothing").table("cells").num_rows == 0
    (form,) = corpus.open(mixed, source="developer").table("forms").to_pylist()
    fields = corpus.open(mixed)["developer.txt"].fields
    assert form["buyer.name"] == " | ".join(field.value for field in fields if field.name == "buyer.name")


def test_a_stage_adds_its_columns_and_a_change_to_it_redoes_the_rows(tmp_path):
    (heap := tmp_path / "heap").mkdir()
    for name, text in (("a.txt", "One."), ("b.txt", "Three."), ("empty.txt", "")):
        (heap / name).write_text(text)
    (settings := tmp_path / "own.toml").write_text(
        'annotate.enabled = false\nstages = [{ use = "count.py:Count", options = { times = 10 } }]'
    )

    def letters(column, expression):
        (tmp_path / "count.py").write_text(STAGE % (column, expression))
        corpus.run(heap, tmp_path / "out", config=settings)
        return {name: row["letters"] or row["error"]["message"] for name, row in rows_of(tmp_path / "out").items()}

    assert letters("letters", "self.times * len(document.text)") == {
        "a.txt": 50, "b.txt": 70, "empty.txt": "empty.txt is empty (0 bytes)."
    }  # fmt: skip
    changed = letters("letters", "2 // (len(document.text) - 5)")
    assert changed["b.txt"] == 1
    assert "a.txt failed in the stage Count: ZeroDivisionError" in changed["a.txt"]
    assert "(count.py, line 8)" in changed["a.txt"]
    assert b"letters" in corpus.open(tmp_path / "out")["b.txt"].export("csv", "documents")
    for column, message in (("words", "other custom columns: it has letters"), ("language", "name is taken")):
        with pytest.raises(corpus.UsageError, match=message):
            letters(column, "1")
