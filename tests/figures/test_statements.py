"""Which tables and columns are the primary statements, and whose they are."""

import io

import openpyxl
import pytest

from tests.figures.reports import BALANCE, CASH_FLOW, INCOME, REPORT, figures_of, process_file, process_text
from tests.support import ENGLISH, Sheet

INCOME_TITLE = "# Income statement for the year ended 31 December 2023"
EXPECTED = figures_of(process_text(REPORT))
PROSE = f"{ENGLISH * 50}\n" * 4
OTHER_NUMBERS = str.maketrans("14", "87")
TITLE = "Acme Tools, Inc. Consolidated"


def other_numbers(text):
    """Change the numbers, but not the dates."""
    return "\n".join(line if "December" in line else line.translate(OTHER_NUMBERS) for line in text.split("\n"))


def marked(document):
    return [block.statement for block in document.blocks if block.cells]


@pytest.mark.parametrize(
    "title",
    [
        "Unaudited Pro Forma Condensed Consolidated",
        "Condensed Consolidating",
        "Summarized",
        "Retail segment",
        "Effect on the Consolidated",
    ],
)
def test_other_tables_with_the_same_rows_give_no_figures(title):
    decoy = other_numbers(REPORT).replace(TITLE, title)
    document = process_text(decoy + REPORT)
    assert figures_of(document) == EXPECTED
    assert marked(document) == [None, None, None, "income", "balance", "cash_flow"]
    assert all(figure.ambiguous for figure in process_text(decoy).figures)


@pytest.mark.parametrize("title", ["Company", "Parent Company", "Acme Tools, Inc."])
@pytest.mark.parametrize("gap", ["", PROSE], ids=["adjacent", "apart"])
def test_the_group_wins_over_the_parent(title, gap):
    parent = other_numbers(REPORT).replace(TITLE, title)
    assert figures_of(process_text(parent + gap + REPORT)) == EXPECTED
    assert figures_of(process_text(REPORT + gap + parent)) == EXPECTED


def test_the_parent_does_not_fill_a_gap_in_the_group():
    found = figures_of(process_text(INCOME + CASH_FLOW + BALANCE.replace(TITLE, "Company")))
    assert "revenue" in found
    assert "total_assets" not in found


def test_a_single_company_needs_no_consolidated_statements():
    assert figures_of(process_text(REPORT.replace(TITLE, "Company"))) == EXPECTED


def test_the_audited_statements_win_over_those_in_the_review():
    review = other_numbers(REPORT).replace("See accompanying notes.", "")
    assert figures_of(process_text(review + PROSE + REPORT)) == EXPECTED


def test_the_registrant_wins_over_another_company():
    cover = "ACME TOOLS, INC.\n(Exact name of registrant as specified in its charter)\n"
    document = process_text(cover + other_numbers(REPORT).replace("Acme Tools, Inc.", "Venture LLC") + REPORT)
    assert figures_of(document) == EXPECTED
    assert {figure.company for figure in document.figures} == {"ACME TOOLS, INC."}


def test_an_extract_in_a_note_does_not_replace_missing_statements():
    extract = INCOME[: INCOME.index("Cost of sales")] + "Operating income | 220 | 190"
    assert figures_of(process_text(extract))["revenue"] == "1200000000"
    assert process_text(f"# Notes to the Financial Statements\n{extract}").figures == []


def test_a_note_gives_no_figures():
    note = "# Notes to the Consolidated Financial Statements\n" + other_numbers(INCOME).replace("202", "201")
    assert {figure.period_end[:3] for figure in process_text(REPORT + note).figures} == {"202"}


@pytest.mark.parametrize(
    "header",
    [
        "Company 2023 | Group 2023 | Company 2022",
        "2023 Before exceptional items | 2023 Total | 2023 Exceptional items",
        "2023 Underlying | 2023 Total | 2022 As adjusted",
        "2023 Pro forma | 2023 | 2022",
        "2023 As previously reported | 2023 As restated | 2023 Adjustments",
        "2023 of which related parties | 2023 | Change",
    ],
)
def test_the_column_for_the_whole_group_is_chosen(header):
    text = f"{INCOME_TITLE}\n£ | {header}\nRevenue | 70 | 90 | 20\nCosts | 7 | 9 | 2"
    assert figures_of(process_text(text)) == {"revenue": "90"}


def test_columns_that_cannot_be_told_apart_give_no_figure():
    text = f"{INCOME_TITLE}\n£ | North 2023 | South 2023\nRevenue | 70 | 90"
    assert process_text(f"{text}\nCosts | 7 | 9").figures == []


@pytest.mark.parametrize(
    "between",
    ["Liabilities and equity", "# Consolidated Balance Sheets (continued)\n| December 31, 2023 | December 31, 2022"],
)
def test_a_statement_continues_in_the_next_table(between):
    document = process_text(REPORT.replace("Accounts payable", f"{between}\nAccounts payable"))
    assert figures_of(document) == EXPECTED
    assert marked(document) == ["income", "balance", "balance", "cash_flow"]


def test_a_table_in_a_footnote_does_not_continue_the_statement():
    footnote = (
        "Variable interest entities:\n| December 31, 2023 | December 31, 2022\nCash | $ 3 | $ 2\nTotal assets | 9 | 8"
    )
    document = process_text(BALANCE.replace("See accompanying notes.", footnote))
    assert marked(document) == ["balance", None]


def test_the_two_sides_of_a_balance_sheet_may_stand_side_by_side():
    text = """
# Balance sheet at 31 December 2023
Assets | 2023 | 2022 | Liabilities | 2023 | 2022
Buildings | €70 | €60 | Payables | €55 | €45
Cash | 20 | 10 | Total equity | 35 | 25
Total assets | 90 | 70 | Total equity and liabilities | 90 | 70
"""
    assert figures_of(process_text(text)) == {"cash": "20", "total_assets": "90", "total_equity": "35"}


def test_a_complete_statement_without_a_title_is_doubtful_unless_it_stands_among_the_others():
    untitled = BALANCE.replace(f"# {TITLE} Balance Sheets", "")
    assert figures_of(process_text(INCOME + untitled + CASH_FLOW)) == EXPECTED
    assert figures_of(process_text(untitled))["total_assets"] == "2000000000?"


@pytest.mark.parametrize(
    ("line", "company"),
    [
        ("HARBOUR RESORTS AND SUBSIDIARIES", "HARBOUR RESORTS"),
        ("Smith & Jones Co., Ltd. Annual Report 2023", "Smith & Jones Co., Ltd."),
        ("12 The Bank of Harbour Corporation", "The Bank of Harbour Corporation"),
        ("Aguas del Norte, S.A. y sociedades dependientes", "Aguas del Norte, S.A."),
        ("(Unaudited) Acme (Holdings) Limited", "Acme (Holdings) Limited"),
        ("Officine Rossi S.p.A.", "Officine Rossi S.p.A."),
        ("Approved by the Company", None),
    ],
)
def test_the_name_of_the_company(line, company):
    document = process_text(f"{line}\n" + CASH_FLOW.replace("Acme Tools, Inc. ", ""))
    assert {figure.company for figure in document.figures} == {company}


def test_a_pdf_gives_the_page_of_each_figure():
    sheet = Sheet()
    for statement in (INCOME, BALANCE, CASH_FLOW):
        for number, line in enumerate(statement.strip().split("\n")):
            label, *numbers = line.removeprefix("# ").split("|")
            sheet.text(30, 90 + 15 * number, label, font="Helvetica-Bold" if line[0] == "#" else "Helvetica", size=8)
            sheet.canvas.setFont("Helvetica", 8)
            for right, text in zip((430, 570), numbers, strict=False):
                sheet.canvas.drawRightString(right, 800 - 90 - 15 * number, text.strip())
        sheet.page()
    document = process_file(sheet.pdf(), "report.pdf")
    assert figures_of(document) == EXPECTED
    pages = {figure.item: figure.page for figure in document.figures}
    assert (pages["revenue"], pages["cash"], pages["operating_cash_flow"]) == (1, 2, 3)


@pytest.mark.parametrize("on_one_sheet", [False, True])
def test_a_workbook(on_one_sheet):
    workbook = openpyxl.Workbook()
    for statement in (INCOME, BALANCE, CASH_FLOW):
        sheet = workbook.active if on_one_sheet else workbook.create_sheet()
        for line in statement.strip().replace("In millions", "In millions of US dollars").split("\n"):
            label, *texts = (text.strip() for text in line.removeprefix("# ").split("|"))
            numbers = [text.translate(str.maketrans("(", "-", "$ ,)")) for text in texts]
            sheet.append([label, *(texts if not label or "" in texts else map(float, numbers))])
    workbook.save(file := io.BytesIO())
    assert figures_of(process_file(file.getvalue(), "report.xlsx")) == EXPECTED


def test_the_stage_can_be_switched_off():
    document = process_text(REPORT, figures__enabled=False)
    assert (document.figures, marked(document)) == ([], [None] * 3)
