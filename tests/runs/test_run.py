"""Tests `corpus run` as a user calls it. Every input gets one row, and a rerun does only the remaining work."""

import os
import shlex
import shutil
import zlib
from pathlib import Path

from actors.protocol import Failure
from corpus.config import Config
from corpus.resources.records import Resources
from corpus.runs.inputs import Input
from corpus.runs.processor import DocumentProcessor
from corpus.runs.tasks import DocumentTask
from corpus.store.rows import deserialise_rows, to_document
from corpus.util.location import Location
from tests.support import (
    ENGLISH,
    EXAMPLES,
    SPANISH,
    STRUCTURE,
    Sheet,
    corpus,
    raw_pdf,
    rows_of,
    stream,
    table_of,
    write_texts,
)  # fmt: skip


def error_kind(row):
    return row["error"]["kind"] if row["error"] else None


def test_every_input_gets_one_row_with_its_status_and_error(tmp_path):
    (inputs := tmp_path / "inputs").mkdir()
    good = Sheet().text(50, 300, ENGLISH).pdf()
    files = {
        "good.pdf": good,
        "cut.pdf": good[:500],
        "empty.pdf": b"",
        "locked.pdf": Sheet(encrypt="sesame").text(50, 300, ENGLISH).pdf(),
        "image.gif": b"GIF89a" + bytes(100),
        "new\nline [é].txt": ENGLISH.encode(),
        os.fsdecode(b"latin-\xe9.txt"): ENGLISH.encode(),
    }
    for name, data in files.items():
        (inputs / name).write_bytes(data)
    (inputs / "gone.pdf").symlink_to("nowhere")
    (inputs / "loop.pdf").symlink_to("loop.pdf")
    os.mkfifo(inputs / "pipe")
    run = ["run", inputs, "-o", tmp_path / "out", *STRUCTURE]
    assert "locked.pdf needs a password" in corpus(*run, expect=3).stdout
    rows = rows_of(tmp_path / "out")
    assert {name: (row["status"], error_kind(row)) for name, row in rows.items()} == {
        "good.pdf": ("ok", None),
        "cut.pdf": ("failed", "truncated"),
        "empty.pdf": ("failed", "empty"),
        "locked.pdf": ("failed", "password"),
        "image.gif": ("skipped", "unsupported"),
        "new\nline [é].txt": ("ok", None),
        "latin-\\xe9.txt": ("ok", None),
        "gone.pdf": ("failed", "vanished"),
        "loop.pdf": ("failed", "unreadable"),
        "pipe": ("skipped", "unsupported"),
    }
    status = corpus("status", tmp_path / "out").stdout
    assert all(part in status for part in ("10: 3 ok, 5 failed, 2 skipped", "en 3", "cut.pdf is a truncated", "layout"))
    assert "Nothing to do" in corpus(*run, expect=3).stdout
    corpus(*run, "--retry-failed", expect=3, env=os.environ | {"CORPUS_PDF_PASSWORD": "sesame"})
    assert rows_of(tmp_path / "out")["locked.pdf"]["blocks"][0]["text"] == ENGLISH


def test_a_pdf_that_hangs_or_exhausts_memory_does_not_affect_other_documents(tmp_path):
    inputs = write_texts(tmp_path / "inputs", 3, 5)
    slow_content = b"BT /F 9 Tf 9 9 Td (a) Tj ET " + b"q Q " * 10**7
    slow_page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Contents[%s]>>" % (b"4 0 R " * 5)
    (inputs / "hang.pdf").write_bytes(
        raw_pdf(stream(zlib.compress(slow_content), b"/Filter/FlateDecode"), objects=[slow_page]).replace(
            b"[3 0", b"[5 0"
        )
    )
    (inputs / "bomb.pdf").write_bytes(raw_pdf(stream(zlib.compress(b" " * 900_000_000, 1), b"/Filter/FlateDecode")))
    limits = ["--set", "limits.stall_seconds=3", "--set", "limits.memory_mb=700", "--pdf-engine", "pdfminer"]
    corpus("run", inputs, "-o", tmp_path / "out", "--sequential", *STRUCTURE, *limits, expect=3)
    kinds = [error_kind(row) for row in rows_of(tmp_path / "out").values()]
    assert kinds == [None, None, None, "memory", "timeout"]


def test_a_crash_becomes_a_failed_row(tmp_path):
    processor = DocumentProcessor(Config(), Resources(), Location(str(tmp_path)))
    task = DocumentTask(Input(Location("/in/a.pdf"), 9, 9), 1)
    document = to_document(
        deserialise_rows(processor.handle_failure(task, Failure("crash", "crashed its worker.")).result.rows)
    )
    assert (document.status, document.error) == ("failed", ("crash", "a.pdf crashed its worker.", None))


def test_a_rerun_processes_new_and_changed_files_and_keeps_the_rest(tmp_path):
    inputs, out = write_texts(tmp_path / "inputs", 4, 5), tmp_path / "out"
    corpus("run", inputs, "-o", out, *STRUCTURE)
    before = rows_of(out)
    (inputs / "001.txt").write_text(SPANISH)
    (inputs / "002.txt").unlink()
    (inputs / "new.txt").write_text(ENGLISH)
    assert "Processing 2 documents" in corpus("run", inputs, "-o", out, *STRUCTURE).stderr
    after = rows_of(out)
    assert (after.pop("001.txt")["language"], after.pop("new.txt")["language"]) == ("es", "en")
    assert after == {name: before[name] for name in ("000.txt", "002.txt", "003.txt")}


def test_a_rerun_with_different_settings_is_refused_and_names_them(tmp_path):
    run = ["run", EXAMPLES, "-o", tmp_path, *STRUCTURE]
    corpus(*run)
    message = corpus(*run, "--pdf-engine", "pdfminer", expect=2).stderr
    assert 'read.pdf_engine was "pdfium", now "pdfminer"' in message
    assert "Nothing to do" in corpus(*run, *shlex.split(message.partition(" or add ")[2].rstrip(".\n"))).stdout
    assert "Nothing to do" in corpus(*run, "--set", "limits.pages=99", "--workers", 2).stdout


def test_rows_do_not_depend_on_the_workers_and_ray_is_silent(tmp_path):
    inputs = write_texts(tmp_path / "inputs", 30, 100)
    shutil.copytree(EXAMPLES, inputs, dirs_exist_ok=True)
    for module in ("corpus", "actors", "numpy"):  # A user's scripts in the current folder must not be imported.
        Path(tmp_path, f"{module}.py").write_text("raise SystemExit('imported')")
    corpus("run", inputs, "-o", "one", "--sequential", cwd=tmp_path)
    stderr = corpus("run", inputs, "-o", "two", "--workers", 2, "--set", "run.pack_seconds=0.1", cwd=tmp_path).stderr
    corpus("run", inputs, "-o", "default", "--set", "run.pack_seconds=0.1", cwd=tmp_path)
    assert table_of(tmp_path / "one") == table_of(tmp_path / "two") == table_of(tmp_path / "default")
    assert stderr.startswith("Processing 33 documents with 2 Ray workers.\n")
    assert all("/33 documents" in line for line in stderr.splitlines()[1:])
