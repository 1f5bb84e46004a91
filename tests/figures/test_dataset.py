"""Key figures in a run, in its exports, and with the user's label files."""

import json

import openpyxl
import pytest

import corpus as api
from corpus.errors import UsageError
from tests.figures.reports import REPORT, figures_of, process_text, to_html
from tests.support import corpus

OPTIONS = ["--config", "financial", "--sequential", "--set", "annotate.enabled=false", "--set", "language=en"]
FORMULA = "=HYPERLINK(A1)"
INVENTORY = '[items.inventory]\nstatement = "balance"\nlabels = ["[total] {inventories|stocks}"]\n'


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    (inputs := folder / "in").mkdir()
    (inputs / "acme.html").write_bytes(to_html(REPORT))
    cover = f"{FORMULA}\n(Exact name of registrant as specified in its charter)\n"
    misread = REPORT.replace("Acme Tools, Inc. Con", "Con").replace("assets | $ 2,000", "assets | $ 2,600")
    (inputs / "other.html").write_bytes(to_html(cover + misread))
    (inputs / "letter.txt").write_text("This is not a report.")
    corpus("run", inputs, "-o", folder / "out", *OPTIONS)
    return folder / "out"


def test_the_sheet_has_a_row_for_each_company_and_period(out, tmp_path):
    api.open(out).export("xlsx", tmp_path, tables=["figures"])
    header, *rows = openpyxl.load_workbook(tmp_path / "figures.xlsx").active.iter_rows()
    names = [cell.value for cell in header]
    assert names[:7] == ["Company", "Period end", "Months", "Currency", "Revenue", "Page", "Gross profit"]
    assert [[cell.value for cell in row[:5]] for row in rows[2:]] == [
        ["Acme Tools, Inc.", "2023-12-31", 12, "USD", 1_200_000_000],
        ["Acme Tools, Inc.", "2022-12-31", 12, "USD", 1_100_000_000],
    ]
    doubtful, certain = (dict(zip(names, row, strict=True)) for row in (rows[0], rows[2]))
    assert (doubtful["Company"].value, doubtful["Company"].data_type) == (FORMULA, "s")
    assert [row["Total assets"].fill.fill_type for row in (doubtful, certain)] == ["solid", None]
    assert doubtful["To check"].value == "Cash, Total assets: The rows of a total do not add up."
    assert [certain[name].value for name in ("EPS diluted", "To check", "File")] == [1.35, None, "acme.html"]


def test_the_sheet_of_a_dataset_without_figures_has_only_its_header(out, tmp_path):
    api.open(out, source="letter").export("xlsx", tmp_path, tables=["figures"])
    assert openpyxl.load_workbook(tmp_path / "figures.xlsx").active.max_row == 1


def test_python_sql_and_json_have_the_figures(out, tmp_path):
    dataset = api.open(out)
    assert figures_of(dataset["acme.html"]) == figures_of(process_text(REPORT))
    assert dataset["letter.txt"].figures == []
    assert dataset.table("blocks")["statement"].drop_null().to_pylist().count("balance") == 2
    query = "select sum(number) from figures where item = 'total_assets' and not ambiguous"
    assert float(corpus("search", out, "--csv", "--sql", query).stdout.split()[-1]) == 5_600_000_000
    dataset.export("json", tmp_path)
    assert json.loads((tmp_path / "acme.json").read_text())["figures"][0]["value"] == 1_200_000_000


def test_an_edit_to_a_label_file_redoes_the_rows(tmp_path):
    (tmp_path / "acme.html").write_bytes(to_html(REPORT.replace("Net sales", "Fares & tolls, net")))
    labels, found = tmp_path / "labels.toml", []
    for text in (INVENTORY, INVENTORY + '[items.revenue]\nlabels = ["Fares & tolls, net"]'):
        labels.write_text(text)
        corpus("run", tmp_path / "acme.html", "-o", tmp_path / "out", *OPTIONS, f'--set=figures.labels=["{labels}"]')
        figures = figures_of(api.open(tmp_path / "out")["acme.html"])
        found.append((figures["inventory"], figures.get("revenue")))
    assert found == [("1690000000", None), ("1690000000", "1200000000")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[items", "is not TOML"),
        ('[items.revenue]\nlabels = ["[total sales"]', r"items.revenue.labels: \] is missing"),
        ('[items.revenue]\nlabels = ["sales | [net]"]', "needs a word"),
        ('[items.revenue]\nlabel = ["sales"]', "items.revenue.label: "),
        ('[items.goodwill]\nlabels = ["goodwill"]', "needs `statement`"),
        (None, "must be readable"),
    ],
)
def test_a_mistake_in_a_label_file_is_explained(text, message, tmp_path):
    if text:
        (tmp_path / "labels.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        process_text("No table.", figures__labels=[str(tmp_path / "labels.toml")])
