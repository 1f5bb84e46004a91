"""Tests the rows, columns and cells that an area gets. The area is the whole page, so detection plays no part."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.config import LayoutSettings
from corpus.stages.layout.blocks import build_blocks
from corpus.stages.layout.isolation import RuleGuard
from corpus.stages.layout.page_layout import PageLayout
from corpus.stages.layout.tables.area import TableArea
from corpus.stages.layout.tables.numbers import has_year, is_number
from corpus.stages.layout.tables.structure import build_tables
from corpus.stages.read.pdf.pdfium import PdfiumFile
from corpus.util.timing import StageTimer
from tests.support import HEIGHT, WIDTH, Sheet

LEFT, RIGHT = 50, 550
ENDS = (340, 410, 480, 550)  # the right edges of the columns of numbers


class TableSheet(Sheet):
    """Draws a table from top to bottom. Each method first moves down by `gap` points."""

    y = 100

    def row(self, label, *values, gap=12, indent=0, ends=ENDS, font="Helvetica"):
        self.y += gap
        self.text(LEFT + indent, self.y, label, font=font)
        for end, value in zip(ends, values, strict=False):
            self.canvas.drawRightString(end, HEIGHT - self.y, value)
        return self

    def centred(self, texts, gap=12):
        self.y += gap
        self.canvas.setFont("Helvetica", 10)
        for x, text in texts.items():
            self.canvas.drawCentredString(x, HEIGHT - self.y, text)
        return self

    def rules(self, *ranges):
        for left, right in ranges or [(LEFT, RIGHT)]:
            self.canvas.line(left, HEIGHT - self.y - 3, right, HEIGHT - self.y - 3)
        return self


def read(sheet, is_grid=False, header_texts=None):
    """Return each table as rows, and the phrases that no table uses.

    A row starts with # if it is in the header. A cell ends with < for each further column, and ^ for each further row.
    """
    file = PdfiumFile(sheet.pdf(), "")
    layout = PageLayout(file.page(1), LayoutSettings())
    file.close()
    texts = [layout.text[start:end] for start, end in layout.phrases[["start", "end"]].tolist()]
    scores = None if header_texts is None else np.array([float(text in header_texts) for text in texts])
    candidates = build_tables(layout, TableArea(np.arange(len(texts)), LEFT, RIGHT, is_grid, scores))
    warnings, tables = [], []
    for block in build_blocks(candidates, StageTimer(), RuleGuard(warnings)):
        rows = {}
        for cell in block.cells:
            marks = "<" * (cell.column_span - 1) + "^" * (cell.row_span - 1)
            rows.setdefault((cell.row, cell.is_header), []).append(cell.text + marks)
        tables.append(["#" * is_header + "|".join(cells) for (_, is_header), cells in rows.items()])
    assert not warnings
    used = [index for candidate in candidates for index in candidate.phrases]
    assert len(used) == len(set(used))
    return tables, [text for index, text in enumerate(texts) if index not in used]


def rows_of(sheet, **options):
    (table,), unused = read(sheet, **options)
    assert not unused
    return table


def sales(sheet):
    return sheet.row("Sales", "1,200", "1,100", gap=14).row("Costs", "(800)", "(750)").row("Profit", "400", "350")


SALES = ["Sales|1,200|1,100", "Costs|(800)|(750)", "Profit|400|350"]


def test_stacked_tables_each_have_their_own_header_and_columns():
    sheet = sales(TableSheet().row("", "2024", "2023"))
    sheet.row("The debts of the group fall due in the following years, at their nominal amounts:", gap=24)
    sheet.row("", "Loans", "Bonds", "Total", gap=20, ends=(300, 380, 460))
    sheet.row("Next year", "10", "20", "30", ends=(300, 380, 460)).row("Later", "5", "6", "11", ends=(300, 380, 460))
    tables, unused = read(sheet)
    assert tables == [["#|2024|2023", *SALES], ["#|Loans|Bonds|Total", "Next year|10|20|30", "Later|5|6|11"]]
    assert len(unused) == 1


def test_a_repeated_header_starts_another_table():
    sheet = TableSheet()
    for year in ("2024", "2023"):
        sales(sheet.centred({360: f"Year ended 30 June {year}"}, gap=18).row("", "North", "South"))
    assert read(sheet)[0] == [[f"#^|Year ended 30 June {year}<", "#North|South", *SALES] for year in (2024, 2023)]


def test_rows_of_words_or_years_do_not_start_another_table():
    sheet = sales(TableSheet().row("", "2024", "2023")).row("Term", "6 years", "9 years").row("Due", "2030", "2032")
    assert rows_of(sheet.row("Rate", "4.0%", "3.4%"))[-3:] == [
        "Term|6 years|9 years",
        "Due|2030|2032",
        "Rate|4.0%|3.4%",
    ]


def test_a_title_and_a_note_go_back_to_the_text():
    sheet = sales(TableSheet().row("Table 2. Results").row("", "2024", "2023", gap=16)).row("Source: the accounts.")
    assert read(sheet) == ([["#|2024|2023", *SALES]], ["Table 2. Results", "Source: the accounts."])


def test_ruled_rows_without_values_stay_in_the_table():
    sheet = TableSheet().row("Day", "Rain", "Wind").rules()
    for day in ("Monday", "Tuesday", "Friday"):
        sheet.row(day, gap=16).rules()
    assert rows_of(sheet) == ["#Day|Rain|Wind", "Monday||", "Tuesday||", "Friday||"]


def test_an_area_without_two_columns_has_no_table():
    assert read(TableSheet().row("One line").row("and another").row("and a third"))[0] == []


@pytest.mark.parametrize("is_ruled", [True, False])
def test_a_wrapped_header_spans_its_years(is_ruled):
    sheet = TableSheet().centred({362: "Three Months Ended", 502: "Six Months Ended"})
    sheet.centred({362: "April 30,", 502: "April 30,"})
    if is_ruled:
        sheet.rules((300, 412), (440, 550))
    sheet.row("", "2024", "2023", "2024", "2023", gap=14).row("(Amounts in millions)")
    sheet.row("Sales", "1,200", "1,100", "2,300", "2,150").row("Costs", "800", "750", "1,500", "1,400")
    assert rows_of(sheet) == [
        "#(Amounts in millions)^|Three Months Ended April 30,<|Six Months Ended April 30,<",
        "#2024|2023|2024|2023",
        "Sales|1,200|1,100|2,300|2,150",
        "Costs|800|750|1,500|1,400",
    ]


@pytest.mark.parametrize("is_ruled", [True, False])
def test_a_header_has_three_tiers(is_ruled):
    sheet = TableSheet().centred({432: "Tonnes landed"})
    if is_ruled:
        sheet.rules((300, 550))
    sheet.centred({362: "North", 502: "South"}, gap=14)
    if is_ruled:
        sheet.rules((300, 412), (440, 550))
    sheet.row("Port", "Cod", "Hake", "Cod", "Hake", gap=14)
    sheet.row("Vigo", "1,200", "1,100", "2,300", "2,150").row("Brest", "800", "750", "1,500", "1,400")
    assert rows_of(sheet)[:3] == ["#Port^^|Tonnes landed<<<", "#North<|South<", "#Cod|Hake|Cod|Hake"]


def test_a_wrapped_header_of_one_column_spans_nothing():
    sheet = TableSheet().row("", "", "Average", "", "Average").row("", "Shares", "price", "Shares", "price")
    sheet.row("Granted", "120", "3.50", "110", "3.10").row("Vested", "80", "2.75", "75", "2.60")
    assert rows_of(sheet)[0] == "#|Shares|Average price|Shares|Average price"


def test_a_centred_unit_applies_to_all_columns():
    sheet = TableSheet().row("", "2024", "2023", "2022").centred({398: "(in thousands)"})
    sheet.row("Sales", "1,200", "1,100", "1,050").row("Costs", "800", "750", "700")
    assert rows_of(sheet)[:2] == ["#^|2024|2023|2022", "#(in thousands)<<"]


def test_a_unit_with_digits_is_in_the_header():
    assert rows_of(sales(TableSheet().row("", "2024", "2023").row("", "£000", "£000"))) == [
        "#|2024 £000|2023 £000",
        *SALES,
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ("Net income attributable to", "Harbour Holdings"),
        ("Share of the profit of joint ventures", "and associates"),
        ("Gain on the sale of the Northern Harbour Terminal", "Company"),
    ],
)
@pytest.mark.parametrize("figures_line", [0, 1])
def test_a_wrapped_label_is_one_cell_wherever_its_figures_stand(lines, figures_line):
    sheet = sales(TableSheet().row("", "2024", "2023"))
    for k, line in enumerate(lines):
        sheet.row(line, *(("70", "60") if k == figures_line else ()), indent=8 * k)
    assert rows_of(sheet.row("Tax", "9", "8"))[4:] == [" ".join(lines) + "|70|60", "Tax|9|8"]


def test_a_long_subheading_is_not_the_start_of_a_label():
    sheet = sales(TableSheet().row("", "2024", "2023")).row("Selling and administrative expenses")
    sheet.row("Wages", "70", "60", indent=8).row("Rent", "9", "8", indent=8)
    assert rows_of(sheet)[4:] == ["Selling and administrative expenses||", "Wages|70|60", "Rent|9|8"]


def test_a_label_that_reaches_its_first_figure_does_not_take_it():
    sheet = sales(TableSheet().row("", "2024", "2023"))
    label = "Profit of the year before tax and other charges on all income"
    sheet.row("", "1,250", "1,150").canvas.drawRightString(ENDS[0] - 28, HEIGHT - sheet.y, label)
    assert rows_of(sheet)[-1] == label + "|1,250|1,150"


@pytest.mark.parametrize("leader", ["." * 50, " ." * 25, "   ." * 12, "…" * 14, " " + "·" * 40])
def test_leaders_are_not_text(leader):
    sheet = TableSheet().row("", "2024", "2023")
    for label, *values in (row.split("|") for row in SALES):
        sheet.row(label + leader, *values)
    assert rows_of(sheet) == ["#|2024|2023", *SALES]


def test_leaders_separate_the_cells_of_a_typed_table():
    lines = ["Item        2024     2023", "-" * 25, "Sales......1,200....1,100", "Costs......(800)....(750)"]
    assert rows_of(Sheet().text(LEFT, 100, *lines, font="Courier")) == ["#Item|2024|2023", *SALES[:2]]


def test_dots_that_stand_for_a_missing_value_stay():
    assert rows_of(sales(TableSheet().row("", "2024", "2023")).row("Tax", "..", "..."))[-1] == "Tax|..|..."


PARAGRAPHS = [
    [["Risk"], ["Effect"], ["Response"]],
    [
        ["Storms in the", "North Sea"],
        ["Ships stay in port for several", "days, and the market in", "Bergen gets no fish."],
        ["We keep a frozen stock that", "lasts for two weeks."],
    ],
    [["Fuel prices"], ["Each trip costs more than the", "catch can earn."], ["We buy a year ahead."]],
    [["Quotas"], ["The season ends early."], ["We lease quota from other", "fleets when it is cheap.", "Crews rest."]],
]


@pytest.mark.parametrize("row_gap", [0, 6, 14])
def test_a_table_without_rules_may_have_paragraphs_as_cells(row_gap):
    sheet, y = Sheet(), 100
    for row in PARAGRAPHS:
        for x, lines in zip((LEFT, 160, 340), row, strict=True):
            sheet.text(x, y, *lines)
        y += 12 * max(map(len, row)) + row_gap
    header, *body = ("|".join(map(" ".join, row)) for row in PARAGRAPHS)
    assert rows_of(sheet) == ["#" + header, *body]


def test_a_rule_beside_a_wrapped_cell_separates_the_rows_of_the_other_columns():
    sheet = TableSheet().rules().row("Goal", "Kind", "Tonnes", gap=16).rules()
    sheet.text(LEFT + 3, 130, "Land more fish in", "each of the ports", "than last year", size=8)
    sheet.row("", "Target", "90", gap=16).rules((280, RIGHT)).row("", "Actual", "75", gap=18).rules()
    for x in (LEFT - 2, 280, 350, RIGHT):
        sheet.canvas.line(x, HEIGHT - 103, x, HEIGHT - 153)
    expected = ["#Goal|Kind|Tonnes", "Land more fish in each of the ports than last year^|Target|90", "Actual|75"]
    assert rows_of(sheet, is_grid=True) == expected


def test_header_scores_decide_where_the_page_gives_no_evidence():
    def draw():
        return TableSheet().row("Ann", "Vigo").row("Bob", "Brest").row("Cy", "Cork")

    assert rows_of(draw())[0] == "#Ann|Vigo"
    assert rows_of(draw(), header_texts=[])[0] == "Ann|Vigo"


def test_header_scores_never_put_a_row_of_figures_in_the_header():
    sheet = sales(TableSheet().row("", "2024", "2023"))
    assert rows_of(sheet, header_texts=["2024", "2023", "Sales", "1,200", "1,100"]) == ["#|2024|2023", *SALES]


@pytest.mark.parametrize(
    ("text", "kind"),
    [(text, "number") for text in ("(1,200)", "US$ 3.5", "12 %", "1.8E-06", "—", "0.2019", "$2019", "4.5m", "1,000")]
    + [(text, "year") for text in ("2019", "June 30, 2019", "31.12.2019", "31.12.19", "FY2019", "2019/20")]
    + [(text, "word") for text in ("£000", "4Q23", "Level 1", "6 years", "%", "$")],
)
def test_a_cell_is_a_number_a_year_or_a_word(text, kind):
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32).copy()
    assert ("year" if has_year(codes) else "number" if is_number(codes) else "word") == kind


TEXTS = ["7", "1,250", "(3)", "2024", "$", "Net", "and more", "(in millions)", "A longer text over columns", "Note:"]


@given(
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 12), st.sampled_from(TEXTS)), min_size=2, max_size=40),
    st.lists(st.tuples(st.booleans(), st.integers(0, 12), st.integers(0, 12), st.integers(0, 12)), max_size=12),
    st.booleans(),
)
def test_any_area_gives_cells_that_tile_a_grid_and_hold_its_phrases(texts, rules, is_grid):
    sheet = Sheet()
    for column, line, text in texts:
        sheet.text(LEFT + 55 * column, 100 + 9 * line, text, size=8)
    for is_vertical, position, *ends in rules:
        points = [(position, end) if is_vertical else (end, position) for end in ends]
        sheet.canvas.line(*(value for x, y in points for value in (LEFT - 3 + 55 * x, HEIGHT - 93 - 9 * y)))
    file = PdfiumFile(sheet.pdf(), "")
    layout = PageLayout(file.page(1), LayoutSettings())
    file.close()
    for table in build_tables(layout, TableArea(np.arange(len(layout.phrases)), LEFT, WIDTH, is_grid)):
        cells = table.cells.records
        coverage = np.zeros((cells["end_row"].max(), len(table.borders) + 1), int)
        for cell in cells:
            coverage[cell["row"] : cell["end_row"], cell["column"] : cell["end_column"]] += 1
        assert (coverage == 1).all()
        assert cells[["row", "column"]].tolist() == sorted(cells[["row", "column"]].tolist())
        printed = "".join(layout.text[a:b] for a, b in layout.phrases[["start", "end"]][table.phrases].tolist())
        assert sorted("".join(table.cells.lines).replace(" ", "")) == sorted(printed.replace(" ", ""))


def test_a_wrapped_label_in_a_ruled_band_stays_with_its_own_figures():
    sheet = TableSheet().row("", "2024", "2023").rules()
    for row in SALES:
        sheet.row(*row.split("|"), gap=14).rules()
    sheet.row("Total", "90", "80", gap=14).row("Less: Northern Harbour").row("terminal fees", "9", "8").rules()
    assert rows_of(sheet)[-2:] == ["Total|90|80", "Less: Northern Harbour terminal fees|9|8"]


def test_a_centred_title_is_not_a_tier_of_the_header():
    sheet = sales(TableSheet().centred({360: "Operating data"}).row("", "2024", "2023", gap=28))
    assert read(sheet) == ([["#|2024|2023", *SALES]], ["Operating data"])


def test_figures_may_be_centred_on_the_two_lines_of_their_label():
    sheet = sales(TableSheet().row("", "2024", "2023")).row("Tax", "5", "4", gap=24).row("Fees", "3", "2", gap=24)
    sheet.row("Rent", "1", "1", gap=24).row("Less: Northern Harbour", gap=14).row("", "9", "8", gap=6)
    rows = rows_of(sheet.row("terminal fees", gap=6))
    assert rows[-2:] == ["Rent|1|1", "Less: Northern Harbour terminal fees|9|8"]
