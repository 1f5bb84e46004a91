"""The quick counts must refuse a file that is well past a limit, and never one that is within it."""

import csv
import gzip
import io
import random
import tarfile
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from corpus.errors import DocumentError
from corpus.stages.read import containers, delimited, formats, member_count, sheets, text, text_count
from corpus.stages.read.markup.block_builder import BlockBuilder
from tests.support import structure_of

PIECES = [
    "word", "Two words.", "hy-\nphen", "\n", "\n\n", "   ", "\n- item", "\nTitle\n=====\n", "e\u0301", "\u200b", "\xad",
    "\x1b[31m", "\u1112\u1161\u11ab", "Слово", "漢字", "😀", ",", '"', '","', '""', ',"a,b\nc,d"', "\n• dot", "&amp;",
    "<p>", "<script>a b c d</script>", "<i hidden>a b c d</i>", "<!-- a b c d -->", "<td>", "[a](https://example.org)",
]  # fmt: skip


def forbid(monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail("The file was read before it was refused."))


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "a.csv"])
def test_a_text_exactly_at_the_limit_on_characters_is_read(name):
    rng = random.Random(0)
    for _ in range(40):
        start = "<p>Some é text" if name == "a.html" else "Some é text"
        data = (start + "".join(rng.choices(rng.sample(PIECES, 3), k=30))).encode("utf-8-sig")
        blocks = structure_of(data, name).blocks
        assert structure_of(data, name, limits__characters=sum(len(block.text) for block in blocks)).blocks == blocks


@pytest.mark.parametrize(
    ("name", "line"),
    [("a.txt", "{}\n"), ("a.md", "{}\n\n"), ("a.html", "<p>{}<script>x</script></p>"), ("a.csv", 'a,"{}"\n')],
)
def test_a_long_text_is_refused_before_it_is_read(monkeypatch, name, line):
    for owner, function in ((text, "_split_chunk"), (BlockBuilder, "read"), (delimited, "grid_to_blocks")):
        forbid(monkeypatch, owner, function)
    sentence = "The ship left the harbour before the storm came."
    with pytest.raises(DocumentError, match=r"limits\.characters"):
        structure_of((line.format(sentence) * 100).encode(), name, limits__characters=95 * len(sentence))


def test_the_quick_count_of_fields_is_never_too_high(monkeypatch):
    monkeypatch.setattr(text_count, "CHUNK_LENGTH", 7)
    rng = random.Random(0)
    for _ in range(3000):
        table = "".join(rng.choices(["a", ",", ",", '"', '"', " ", "\n"], k=30))
        rows = csv.reader(io.StringIO(table), skipinitialspace=True)
        text_count.check_field_count(table, ",", sum(bool(field.strip()) for row in rows for field in row))


def test_a_csv_file_with_too_many_cells_is_refused_before_it_is_read(monkeypatch):
    data = b'1,"a, ""b""\nc",d\n' * 100
    assert len(structure_of(data, "a.csv", limits__cells=300).blocks[0].cells) == 300
    forbid(monkeypatch, delimited, "grid_to_blocks")
    with pytest.raises(DocumentError, match=r"limits\.cells"):
        structure_of(data, "a.csv", limits__cells=299)


@pytest.mark.parametrize("ignored", [None, " "])
def test_a_sheet_with_too_many_cells_is_refused_before_it_is_parsed(monkeypatch, ignored):
    book = openpyxl.Workbook()
    for number in range(100):
        book.active.append([number, "a text", 1.5, ignored])
    book.save(file := io.BytesIO())
    assert len(structure_of(file.getvalue(), limits__cells=300).blocks[1].cells) == 300
    forbid(monkeypatch, sheets, "grid_to_blocks")
    with pytest.raises(DocumentError, match=r"limits\.cells"):
        structure_of(file.getvalue(), limits__cells=299 if ignored is None else 99)


def make_tar():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for number in range(60):
            info = tarfile.TarInfo("long name " * number + "é")
            info.type, info.size = (tarfile.REGTYPE, 40 * number) if number < 50 else (tarfile.DIRTYPE, 0)
            archive.addfile(info, io.BytesIO(bytes(info.size)))
    return file.getvalue()


def make_parquet():
    pq.write_table(pa.table({"text": ["A text."] * 50}), file := io.BytesIO())
    return file.getvalue()


JSONL = b'{"text": "A text.\\n{"}\r\n\n' * 50


@pytest.mark.parametrize(
    "data",
    [JSONL, gzip.compress(JSONL), make_tar(), gzip.compress(make_tar()), make_parquet()],
    ids=["jsonl", "jsonl.gz", "tar", "tar.gz", "parquet"],
)
def test_the_quick_count_of_members_agrees_with_unpacking(data):
    mime = containers.detect_container_format(file := io.BytesIO(data), "test")
    answers = [containers.has_too_many_members(file, mime, limit, 10**9, lambda: None) for limit in (49, 50)]
    assert answers == [True, False]
    assert len(list(containers.iter_members(file, mime, "test", None, 10**9, True))) == 50


def test_a_damaged_container_is_not_counted_as_too_large():
    assert not containers.has_too_many_members(io.BytesIO(gzip.compress(JSONL)[:30]), formats.GZIP, 1, 10**9, print)


def test_the_folders_of_a_zip_file_are_not_members(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 10)  # Above this, a ZIP64 file is written.
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for number in range(60):
            archive.writestr(f"{number}.txt" if number < 50 else f"{number}/", "")
    assert member_count.count_zip_members(file, 20) == 50
