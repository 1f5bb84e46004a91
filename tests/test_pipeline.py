"""The list of stages, batches, and what is kept of a bug."""

import subprocess
import sys
from dataclasses import fields

import pytest

import corpus as api
from corpus import pipeline
from corpus.config import Config, load_config
from corpus.errors import DocumentError
from corpus.model.document import Document
from corpus.resources.records import Resources
from corpus.runs.observer import Observer
from corpus.runs.resources import collect_resources
from corpus.runs.single import standalone_processor, task_from_bytes
from corpus.stages.base import Stage, Switch
from corpus.store.rows import deserialise_rows
from tests.mixed import mixed_documents
from tests.support import ENGLISH, GERMAN, ITALIAN, SPANISH, STRUCTURE, corpus, rows_of

BUGGY_STAGE = """
import ctypes, pyarrow
def helper(text):
    print("looking at", text.strip())
    if "crash" in text:
        ctypes.string_at(0)
    return 1 // ("raise" not in text)
class Buggy:
    columns = {"one": pyarrow.int64()}
    def __call__(self, document):
        return {"one": helper(document.text)}
"""


def test_each_step_names_real_fields_and_settings_and_comes_after_what_it_requires():
    config, filled = load_config("legal"), set()
    for step in (step_type(config, Resources()) for step_type in pipeline.all_steps()):
        assert set(step.requires) <= filled
        assert set(step.fills) <= {field.name for field in fields(Document)}
        filled.update(step.fills)
        if step.switch:
            assert not type(step)(load_config("legal", {step.switch.key: step.switch.off}), Resources()).is_enabled


def test_a_stage_in_the_list_is_run_timed_offered_and_cleared(monkeypatch):
    class Count(Stage):
        name, fills, switch = "count", ("pages",), Switch("check.enabled")

        def process(self, document, context):
            document.pages = 7
            if "fail" in document.source:
                raise DocumentError("corrupt", "cannot be counted.")

    monkeypatch.setattr(pipeline, "AFTER_ANNOTATION", (*pipeline.AFTER_ANNOTATION, Count))
    processor = standalone_processor(Config(), Resources(), None)
    tasks = [task_from_bytes(name, ENGLISH.encode()) for name in ("fail.txt", "good.txt")]
    batch = processor.process(tasks, lambda allowance=0: None).result
    rows = deserialise_rows(batch.rows).to_pylist()
    assert [(row["status"], row["pages"], len(row["blocks"])) for row in rows] == [("failed", None, 0), ("ok", 7, 1)]
    assert "count" in batch.seconds
    assert "count" in pipeline.switches()


def test_a_row_does_not_depend_on_its_batch(tmp_path):
    (gazetteer := tmp_path / "terms.txt").write_text("committee\nDienstag\n")
    config = load_config("legal", {"scholarly.enabled": True, "annotate.gazetteers": [str(gazetteer)]})
    texts = [ENGLISH, GERMAN, GERMAN.replace("Dienstag", "Montag"), "", SPANISH, "1,2\n3,4", f"{ITALIAN}\n\n{ENGLISH}"]
    files = mixed_documents() | {f"{number}.txt": text.encode() for number, text in enumerate(texts)}
    tasks = [task_from_bytes(name, data) for name, data in files.items()]
    processor = standalone_processor(config, collect_resources(config, Observer()), None)

    def rows(batch):
        return deserialise_rows(processor.process(batch, lambda allowance=0: None).result.rows).to_pylist()

    assert rows(tasks) == [row for task in tasks for row in rows([task])]


def test_a_bug_keeps_its_whole_traceback_and_fails_only_its_document(tmp_path):
    (inputs := tmp_path / "in").mkdir()
    for name in ("before", "crash", "raise", "then"):
        (inputs / f"{name}.txt").write_text(f"Word {name}")
    (tmp_path / "buggy.py").write_text(BUGGY_STAGE)
    stage, out, log = f'--set=stages=["{tmp_path}/buggy.py:Buggy"]', tmp_path / "out", tmp_path / "log"
    assert "with its traceback" in corpus("run", inputs, "-o", out, *STRUCTURE, stage, "--log", log, expect=3).stdout
    rows = rows_of(out)
    assert [(row["error"] or {}).get("kind") for row in rows.values()] == [None, "crash", "stage", None]
    for name, line in (("crash.txt", 6), ("raise.txt", 7)):
        (warning,) = rows[name]["warnings"]
        assert "traceback is in the document's warnings" in rows[name]["error"]["message"]
        for text in (warning["message"], log.read_text(), corpus("status", out, "--all").stdout):
            assert f'buggy.py", line {line}' in text
            assert 'File "corpus/stages/custom.py"' in text
    assert "looking at Word before" in log.read_text()


def test_process_sees_an_edited_gazetteer_or_stage(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    stage = "import pyarrow\nclass S:\n    columns = {'%s': pyarrow.int8()}\n    __call__ = lambda *_: {'%s': %d}"
    settings = {
        "annotate.gazetteers": [str(tmp_path / "terms.txt")],
        "stages": [f"{tmp_path}/in_file.py:S", "in_module:S"],
    }
    for number, term in enumerate(["committee", "report"]):
        (tmp_path / "terms.txt").write_text(term)
        for name in ("in_file", "in_module"):
            (tmp_path / f"{name}.py").write_text(stage % (name, name, number))
        document = api.process(ENGLISH.encode(), settings=settings)
        assert [entity.text for entity in document.entities if entity.origin == "gazetteer"] == [term]
        assert (document["in_file"], document["in_module"]) == (number, number)


def test_process_raises_a_skipped_input_as_skipped():
    with pytest.raises(api.NotADocumentError) as raised:
        api.process(b"GIF89a" + bytes(100), config="structure")
    assert (raised.value.status, raised.value.kind) == ("skipped", "unsupported")


def test_a_worker_starts_without_importing_pandas():
    script = "import sys, corpus.runs.processor; print(sorted({'pandas', 'spacy', 'ray'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
