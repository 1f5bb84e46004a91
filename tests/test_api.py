import subprocess
import sys
import zipfile

import pyarrow as pa
import pytest

import corpus
from tests.support import ENGLISH, EXAMPLES, ROOT, rows_of, table_of

PYTHON_EXAMPLES = ROOT / "examples" / "python"
STAGE_TEMPLATE = """
import pyarrow as pa
class Count:
    columns = {"%s": pa.int64()}
    def __init__(self, times=1):
        self.times = times
    def __call__(self, document):
        return {"letters": %s}
"""


def run_python(*arguments):
    completed = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=200)
    assert completed.returncode == 0, completed.stderr
    return completed.stdout


def test_the_tour_runs(tmp_path):
    output = run_python(PYTHON_EXAMPLES / "tour.py", tmp_path)
    assert output.count("words a sentence") == 3
    assert "Noun chunks: ['" in output
    assert table_of(tmp_path).schema.field("long_words").type == pa.list_(pa.string())


def test_the_processor_works_in_a_ray_data_pipeline():
    script = f"with local_ray(2): runpy.run_path({str(PYTHON_EXAMPLES / 'ray_data.py')!r})"
    output = run_python("-c", f"import runpy\nfrom actors.local import local_ray\n{script}", EXAMPLES)
    assert output.count("'status': 'ok'") == 3


def test_process_gives_the_same_row_as_a_run(mixed):
    stored = corpus.open(mixed)["biblioteche.pdf"]
    processed = corpus.process(stored.source, config="legal", settings={"scholarly.enabled": True})
    assert processed.row.to_pylist() == stored.row.to_pylist()


def test_bytes_are_processed_without_ray():
    script = f"import corpus, sys; print(corpus.process({ENGLISH.encode()!r}).tokens[1].lemma, 'ray' in sys.modules)"
    assert run_python("-c", script) == "committee False\n"


def test_an_error_in_one_document_is_raised_with_its_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", ENGLISH)
    for path, message in ((tmp_path / "a.zip", "a.zip holds other"), (tmp_path / "gone", "gone no longer exists")):
        with pytest.raises(corpus.DocumentError, match=message):
            corpus.process(path, config="structure")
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
    (inputs := tmp_path / "inputs").mkdir()
    for name, text in (("a.txt", "One."), ("b.txt", "Three."), ("empty.txt", "")):
        (inputs / name).write_text(text)
    (settings := tmp_path / "settings.toml").write_text(
        'annotate.enabled = false\nstages = [{ use = "count.py:Count", options = { times = 10 } }]'
    )

    def run_stage(column, expression):
        (tmp_path / "count.py").write_text(STAGE_TEMPLATE % (column, expression))
        corpus.run(inputs, tmp_path / "out", config=settings)
        return {name: row["letters"] or row["error"]["message"] for name, row in rows_of(tmp_path / "out").items()}

    assert run_stage("letters", "self.times * len(document.text)") == {
        "a.txt": 50, "b.txt": 70, "empty.txt": "empty.txt is empty (0 bytes)."
    }  # fmt: skip
    changed = run_stage("letters", "2 // (len(document.text) - 5)")
    assert changed["b.txt"] == 1
    assert "a.txt failed in the stage Count: ZeroDivisionError" in changed["a.txt"]
    assert "(count.py, line 8)" in changed["a.txt"]
    assert b"letters" in corpus.open(tmp_path / "out")["b.txt"].export("csv", "documents")
    for column, message in (("words", "other custom columns: it has letters"), ("language", "name is taken")):
        with pytest.raises(corpus.UsageError, match=message):
            run_stage(column, "1")
