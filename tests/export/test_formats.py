import json
import zipfile

import openpyxl
import pyarrow as pa
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

import corpus as api
from corpus.export import xlsx
from corpus.export.formats import NAMES
from corpus.export.names import file_names
from corpus.export.schemas import json_schema, xsd
from tests.export import readers
from tests.support import ENGLISH, STRUCTURE, Sheet, corpus, table_of


@pytest.mark.parametrize("name", NAMES)
def test_another_library_reads_it_all_back(mixed, tmp_path, name):
    api.open(mixed).export(name, tmp_path)
    getattr(readers, f"read_{name}")(table_of(mixed).to_pylist(), tmp_path)


def test_the_published_schemas_are_current():
    assert (readers.SCHEMAS / "document.schema.json").read_text() == json_schema()
    assert (readers.SCHEMAS / "document.xsd").read_text() == xsd()


def test_the_command_filters_and_its_processes_give_the_same_files(mixed, tmp_path):
    done = corpus("export", mixed, "-f", "conllu", "-o", tmp_path / "one", "--language", "IT", "--source", "acme")
    assert done.stdout.startswith("1 document in 1 file")
    assert "Left out: 1 " in corpus("export", mixed, "-f", "conllu", "-o", tmp_path / "all", "--workers", 2).stdout
    (one,) = (tmp_path / "one").rglob("*.conllu")
    assert one.read_bytes() == (tmp_path / "all" / one.relative_to(tmp_path / "one")).read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "docx"}, "no format 'docx'"),
        ({"format": "csv", "tables": ["words"]}, "no table 'words'"),
        ({"format": "xml", "tables": ["cells"]}, "whole documents"),
        ({"format": "jsonld", "group_by": "company"}, "none has 'company'"),
    ],
)
def test_a_wrong_export_says_why_and_writes_nothing(mixed, tmp_path, options, message):
    with pytest.raises(api.UsageError, match=message):
        api.open(mixed).export(folder=tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_an_export_cannot_go_among_the_parts(mixed):
    with pytest.raises(api.UsageError, match="own files"):
        api.open(mixed).export("parquet", mixed / "documents")


def test_tokens_are_not_exported_from_a_dataset_without_them(tmp_path):
    (tmp_path / "a.txt").write_text(ENGLISH)
    corpus("run", tmp_path / "a.txt", "-o", tmp_path / "out", *STRUCTURE)
    assert (
        "needs the stage `annotate`" in corpus("export", tmp_path / "out", "-f", "vrt", "-o", tmp_path, expect=2).stderr
    )


def test_a_folder_is_one_collection(mixed, tmp_path):
    api.open(mixed).export("jsonld", tmp_path, group_by="folder")
    graph, schema = rdflib.Graph().parse(tmp_path / "acme.jsonld"), rdflib.Namespace("https://schema.org/")
    (collection,) = graph.subjects(rdflib.RDF.type, schema.Collection)
    assert str(graph.value(collection, schema.name)) == "acme"
    names = sorted(str(part).rpartition("acme/")[2] for part in graph.objects(collection, schema.hasPart))
    assert names == ["news/biblioteche.pdf", "reports/report.html", "reports/report.txt"]


def test_json_has_numbers_nested_tables_and_the_indices_of_sentences(mixed):
    whole = json.loads(api.open(mixed)["report.html"].export("json"))
    assert [block["table"] for block in whole["blocks"] if block["cells"]] == [
        {"revenue": {"2023": 37507000, "2022": 30100000}, "loss": {"2023": -8000, "2022": -12000}}
    ]
    assert 1100000000 in [value["value"] for value in whole["values"]]
    places = [(own["section"], own["paragraph"], own["sentence"], own["cluster"]) for own in whole["sentences"]]
    assert places[:3] == [(1, 0, 0, "loosely_structured"), (1, 1, 1, "unstructured"), (1, 1, 2, "unstructured")]


def test_a_sentence_has_the_page_that_it_starts_on():
    lines = ["The committee met on Tuesday and agreed to publish the report of the"] * 3
    sheet = (
        Sheet()
        .text(50, 700, *lines)
        .page()
        .text(50, 60, "harbour before the end of the year. Nobody spoke against it.")
    )
    document = api.process(sheet.pdf())
    assert [(sentence.block, sentence.page) for sentence in document.sentences][-2:] == [(0, 1), (0, 2)]
    assert document.table("tokens")["page"].to_pylist()[::-1].index(1) == 13


def test_a_workbook_has_numbers_and_no_formula(mixed, tmp_path):
    api.open(mixed).export("xlsx", tmp_path, tables=["cells", "blocks"])
    header, *rows = openpyxl.load_workbook(tmp_path / "cells.xlsx").active.values
    cells = [dict(zip(header, row, strict=True)) for row in rows]
    revenue = [(own["period_end"][:4], own["value"], own["unit"]) for own in cells if own["row_label"] == "Revenue"]
    assert revenue == [("2023", 37507000, "GBP"), ("2022", 30100000, "GBP")]
    blocks = [cell for row in openpyxl.load_workbook(tmp_path / "blocks.xlsx").active for cell in row]
    assert [cell.data_type for cell in blocks if str(cell.value).startswith("=SUM")] == ["s"]


def test_what_a_sheet_or_a_cell_cannot_hold_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 3)
    texts = ["a", "b" * 40_000, " c_x0041_", "1234567890123456789", "e"]
    table = pa.table({"value": texts})
    with open(tmp_path / "t.xlsx", "wb") as file:
        xlsx.write_workbook(file, "t", table[:0], [xlsx.rows_of("t", table[:3]), xlsx.rows_of("t", table[3:])])
    book = readers.CalamineWorkbook.from_path(tmp_path / "t.xlsx")
    assert book.sheet_names == ["t", "t 2", "t 3"]
    assert ["".join(row) for name in book.sheet_names for row in book.get_sheet_by_name(name).to_python()[1:]] == texts
    assert zipfile.ZipFile(tmp_path / "t.xlsx").testzip() is None


@given(
    st.lists(st.lists(st.sampled_from(["a", "A", ".", "/", "!/", "..", ".pdf", ".xml", "\n", "é" * 90]), min_size=1))
)
def test_names_stay_apart_and_inside(steps):
    names = file_names(sorted({f"/in/{''.join(own)}x" for own in steps} | {"/in/x.xml/x"}), "xml").values()
    folded = [name.lower() for name in names]
    assert len(set(folded)) == len(folded)
    assert not any(other.startswith(f"{name}/") for name in folded for other in folded)
    assert all(step not in ("", ".", "..") and len(step.encode()) < 240 for name in names for step in name.split("/"))
