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
from corpus.export.formats import FORMAT_NAMES
from corpus.export.names import assign_file_names
from corpus.export.schemas import build_json_schema, build_xsd
from tests.export import readers
from tests.support import ENGLISH, STRUCTURE, Sheet, corpus, table_of


@pytest.mark.parametrize("name", FORMAT_NAMES)
def test_an_independent_library_reads_each_format_back(mixed, tmp_path, name):
    api.open(mixed).export(name, tmp_path)
    getattr(readers, f"read_{name}")(table_of(mixed).to_pylist(), tmp_path)


def test_the_published_schemas_are_current():
    assert (readers.SCHEMAS / "document.schema.json").read_text() == build_json_schema()
    assert (readers.SCHEMAS / "document.xsd").read_text() == build_xsd()


def test_filters_and_worker_processes_do_not_change_the_exported_files(mixed, tmp_path):
    result = corpus("export", mixed, "-f", "conllu", "-o", tmp_path / "one", "--language", "IT", "--source", "acme")
    assert result.stdout.startswith("1 document in 1 file")
    assert "Left out: 1 " in corpus("export", mixed, "-f", "conllu", "-o", tmp_path / "all", "--workers", 2).stdout
    (filtered_file,) = (tmp_path / "one").rglob("*.conllu")
    assert filtered_file.read_bytes() == (tmp_path / "all" / filtered_file.relative_to(tmp_path / "one")).read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "docx"}, "no format 'docx'"),
        ({"format": "csv", "tables": ["words"]}, "no table 'words'"),
        ({"format": "xml", "tables": ["cells"]}, "whole documents"),
        ({"format": "jsonld", "group_by": "company"}, "metadata key 'company'"),
    ],
)
def test_invalid_options_raise_an_error_and_write_nothing(mixed, tmp_path, options, message):
    with pytest.raises(api.UsageError, match=message):
        api.open(mixed).export(folder=tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_exporting_into_the_folder_of_parts_is_rejected(mixed):
    with pytest.raises(api.UsageError, match="own files"):
        api.open(mixed).export("parquet", mixed / "documents")


def test_tokens_are_not_exported_from_a_dataset_without_them(tmp_path):
    (tmp_path / "a.txt").write_text(ENGLISH)
    corpus("run", tmp_path / "a.txt", "-o", tmp_path / "out", *STRUCTURE)
    assert (
        "needs the stage `annotate`" in corpus("export", tmp_path / "out", "-f", "vrt", "-o", tmp_path, expect=2).stderr
    )


def test_grouping_by_folder_makes_one_collection_per_folder(mixed, tmp_path):
    api.open(mixed).export("jsonld", tmp_path, group_by="folder")
    graph, schema = rdflib.Graph().parse(tmp_path / "acme.jsonld"), rdflib.Namespace("https://schema.org/")
    (collection,) = graph.subjects(rdflib.RDF.type, schema.Collection)
    assert str(graph.value(collection, schema.name)) == "acme"
    names = sorted(str(part).rpartition("acme/")[2] for part in graph.objects(collection, schema.hasPart))
    assert names == ["news/biblioteche.pdf", "reports/report.html", "reports/report.txt"]


def test_json_has_numbers_nested_tables_and_the_indices_of_sentences(mixed):
    document = json.loads(api.open(mixed)["report.html"].export("json"))
    assert [block["table"] for block in document["blocks"] if block["cells"]] == [
        {"revenue": {"2023": 37507000, "2022": 30100000}, "loss": {"2023": -8000, "2022": -12000}}
    ]
    assert 1100000000 in [value["value"] for value in document["values"]]
    keys = ("section", "paragraph", "sentence", "cluster")
    positions = [tuple(sentence[key] for key in keys) for sentence in document["sentences"]]
    assert positions[:3] == [(1, 0, 0, "loosely_structured"), (1, 1, 1, "unstructured"), (1, 1, 2, "unstructured")]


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
    revenue = [
        (cell["period_end"][:4], cell["value"], cell["unit"]) for cell in cells if cell["row_label"] == "Revenue"
    ]
    assert revenue == [("2023", 37507000, "GBP"), ("2022", 30100000, "GBP")]
    blocks = [cell for row in openpyxl.load_workbook(tmp_path / "blocks.xlsx").active for cell in row]
    assert [cell.data_type for cell in blocks if str(cell.value).startswith("=SUM")] == ["s"]


def test_overflow_continues_in_further_sheets_and_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_SHEET_ROWS", 3)
    texts = ["a", "b" * 40_000, " c_x0041_", "1234567890123456789", "e"]
    table = pa.table({"value": texts})
    with open(tmp_path / "t.xlsx", "wb") as file:
        xlsx.write_workbook(file, "t", table[:0], [xlsx.format_rows("t", table[:3]), xlsx.format_rows("t", table[3:])])
    book = readers.CalamineWorkbook.from_path(tmp_path / "t.xlsx")
    assert book.sheet_names == ["t", "t 2", "t 3"]
    assert ["".join(row) for name in book.sheet_names for row in book.get_sheet_by_name(name).to_python()[1:]] == texts
    assert zipfile.ZipFile(tmp_path / "t.xlsx").testzip() is None


@given(
    st.lists(st.lists(st.sampled_from(["a", "A", ".", "/", "!/", "..", ".pdf", ".xml", "\n", "é" * 90]), min_size=1))
)
def test_file_names_are_unique_and_stay_inside_the_folder(paths):
    names = assign_file_names(sorted({f"/in/{''.join(pieces)}x" for pieces in paths} | {"/in/x.xml/x"}), "xml").values()
    folded = [name.lower() for name in names]
    assert len(set(folded)) == len(folded)
    assert not any(other.startswith(f"{name}/") for name in folded for other in folded)
    assert all(
        component not in ("", ".", "..") and len(component.encode()) < 240
        for name in names
        for component in name.split("/")
    )
