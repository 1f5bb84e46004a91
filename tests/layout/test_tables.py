import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import ENGLISH, HEIGHT, Sheet, structure_of

FRUIT = [["Fruit", "2023", "2024"], ["Apples", "12", "15"], ["Pears", "", "9"], ["Plums", "31", "28"]]
EDGES = (50, 200, 300, 400)


def draw_table(sheet, rows, top=200, edges=EDGES, rules="", pitch=18):
    """Draw a table. In `rules`, h draws all horizontal rules, b only the three of a book table, and v the verticals."""
    for number, row in enumerate(rows):
        for left, text in zip(edges, row, strict=False):
            sheet.text(left + 4, top + pitch * number + 13, text)
    bottom = len(rows)
    ruled_rows = ()
    if "h" in rules:
        ruled_rows = range(bottom + 1)
    elif "b" in rules:
        ruled_rows = (0, 1, bottom)
    for number in ruled_rows:
        sheet.canvas.line(edges[0], HEIGHT - top - pitch * number, edges[-1], HEIGHT - top - pitch * number)
    if "v" in rules:
        for x in edges:
            sheet.canvas.line(x, HEIGHT - top, x, HEIGHT - top - pitch * bottom)
    return sheet


def read_tables(sheet, **settings):
    return [block for block in structure_of(sheet.pdf(), **settings).blocks if block.kind == "table"]


def cell_texts(table):
    return [line.split("\t") for line in table.text.split("\n")]


@pytest.mark.parametrize("engine", ["pdfium", "pdfminer"])
@pytest.mark.parametrize("rules", ["hv", "h", "b", "v", ""])
def test_a_table_has_the_same_cells_with_or_without_rules(rules, engine):
    (table,) = read_tables(draw_table(Sheet(), FRUIT, rules=rules), read__pdf_engine=engine)
    assert cell_texts(table) == FRUIT
    assert [cell.is_header for cell in table.cells] == [True] * 3 + [False] * 9
    assert all(cell.page == cell.boxes[0].page == 1 for cell in table.cells)
    assert table.cells[4].boxes[0].left == pytest.approx(204)


def test_a_striped_statement_keeps_its_header_symbols_and_wrapped_labels():
    sheet = Sheet()
    sheet.canvas.setFillColorRGB(0.8, 0.9, 1)
    for top, height in ((231, 14), (259, 26)):
        sheet.canvas.rect(50, HEIGHT - top - height, 450, height, stroke=0, fill=1)
    sheet.canvas.setFillColorRGB(0, 0, 0)
    sheet.text(355, 210, "Year ended 30 June").text(340, 224, "2024").text(440, 224, "2023")
    sheet.text(54, 242, "Revenue").text(310, 242, "$").text(335, 242, "1,200").text(410, 242, "$").text(
        435, 242, "1,100"
    )
    sheet.text(54, 256, "Costs").text(339, 256, "(800").text(370, 256, ")").text(437, 256, "(750)")
    sheet.text(54, 270, "Profit before tax and the share of").text(60, 281, "associates").text(343, 281, "400")
    (table,) = read_tables(sheet.text(443, 281, "350"))
    assert cell_texts(table) == [
        ["", "Year ended 30 June"],
        ["2024", "2023"],
        ["Revenue", "$ 1,200", "$ 1,100"],
        ["Costs", "(800)", "(750)"],
        ["Profit before tax and the share of associates", "400", "350"],
    ]
    assert [(cell.row_span, cell.column_span) for cell in table.cells[:2]] == [(2, 1), (1, 2)]


def test_a_missing_rule_makes_a_cell_span():
    sheet = draw_table(Sheet(), [["Kind", "Name", "Count"], ["Fruit", "Apple", "3"], ["", "Pear", "4"]], rules="v")
    for number, left in enumerate((50, 50, 200, 50)):
        sheet.canvas.line(left, HEIGHT - 200 - 18 * number, 400, HEIGHT - 200 - 18 * number)
    (table,) = read_tables(sheet)
    assert [(cell.text, cell.row_span) for cell in table.cells if cell.column == 0] == [("Kind", 1), ("Fruit", 2)]


def test_columns_a_word_space_apart_are_two_cells():
    sheet = Sheet().text(50, 200, "Item", "Nails", "Bolts", "Nuts", pitch=1.5)
    sheet.text(200, 200, "Old", "11,200 13,400", "10,900 12,100", "17,300 16,800", pitch=1.5).text(243, 200, "New")
    assert cell_texts(read_tables(sheet)[0])[:2] == [["Item", "Old", "New"], ["Nails", "11,200", "13,400"]]


@pytest.mark.parametrize("header", [FRUIT[:1], []])
def test_a_table_that_continues_on_the_next_page_is_one_table(header):
    more = [["Figs", "4", "5"], ["Limes", "70", "2"], ["Dates", "8", "11"]]
    sheet = draw_table(Sheet(), FRUIT, top=640, rules="hv").text(300, 780, "1").page()
    (table,) = read_tables(draw_table(sheet, header + more, top=90, rules="hv").text(300, 780, "2"))
    assert cell_texts(table) == FRUIT + more
    assert [(cell.row, cell.page) for cell in table.cells[9:13]] == [(3, 1)] * 3 + [(4, 2)]
    assert table.text[table.boxes[1].start : table.boxes[1].end].startswith("Figs")


def test_a_table_with_a_different_header_on_the_next_page_stays_separate():
    sheet = draw_table(Sheet(), FRUIT, top=640, rules="hv").page()
    assert len(read_tables(draw_table(sheet, [["Tree", "Height", "Age"], *FRUIT[1:]], top=90, rules="hv"))) == 2


def test_a_table_of_contents_is_not_a_table():
    entries = [["Introduction", "1"], ["The harbour", "4"], ["Its ships", "19"], ["Conclusions", "40"]]
    assert read_tables(draw_table(Sheet(), entries, edges=(50, 450))) == []


def test_a_chart_is_a_figure_that_holds_its_labels():
    sheet = draw_table(Sheet(), [[""] * 3] * 5, rules="hv", pitch=30)
    for number, height in enumerate((40, 90, 130, 70)):
        sheet.canvas.rect(70 + 80 * number, HEIGHT - 350, 30, height, stroke=0, fill=1)
        sheet.text(75 + 80 * number, 362, str(2020 + number)).text(78 + 80 * number, 346 - height, str(height))
    figure, caption = structure_of(sheet.text(50, 390, "Figure 1. Tonnes landed each year").pdf()).blocks
    assert (figure.kind, caption.kind, caption.caption_of) == ("figure", "caption", 0)
    assert "2021" in figure.text


@given(
    st.lists(
        st.lists(st.sampled_from(["", "7", "1,250", "(3)", "Some text", "$"]), min_size=3, max_size=3),
        min_size=2,
        max_size=7,
    ),
    st.sampled_from(["hv", "h", "b", "v", ""]),
)
def test_cells_tile_the_grid_and_no_word_is_lost(rows, rules):
    blocks = structure_of(draw_table(Sheet().text(50, 130, "Before."), rows, rules=rules).pdf()).blocks
    printed = "Before." + "".join(text for row in rows for text in row)
    assert sorted("".join("".join(block.text for block in blocks).split())) == sorted(printed.replace(" ", ""))
    for cells in filter(None, (block.cells for block in blocks)):
        positions = [
            (cell.row + i, cell.column + j)
            for cell in cells
            for i in range(cell.row_span)
            for j in range(cell.column_span)
        ]
        height, width = (max(position[axis] for position in positions) + 1 for axis in (0, 1))
        assert sorted(positions) == [(row, column) for row in range(height) for column in range(width)]


def test_a_header_above_the_grid_belongs_to_the_table():
    sheet = draw_table(draw_table(Sheet(), FRUIT[:1], top=182), FRUIT[1:], rules="hv")
    assert [cell_texts(table) for table in read_tables(sheet)] == [FRUIT]


def draw_turned(sheet, x, y, text):
    sheet.canvas.saveState()
    sheet.canvas.translate(x, HEIGHT - y)
    sheet.canvas.rotate(90)
    sheet.text(0, HEIGHT, text).canvas.restoreState()


@pytest.mark.parametrize("corner", ["Fruit", ""])
def test_turned_headers_are_in_their_cells(corner):
    sheet = draw_table(Sheet(), [[corner], *FRUIT[1:]], rules="b")
    for x, text in zip(EDGES[1:], ["Sold last year", "Sold this year"], strict=False):
        draw_turned(sheet, x + 14, 215, text)
    (table,) = read_tables(sheet)
    assert cell_texts(table) == [[corner, "Sold last year", "Sold this year"], *FRUIT[1:]]
    assert table.cells[1].boxes[0][1:5] == pytest.approx((206, 153, 216, 215), abs=2)


def test_a_sideways_table_on_an_upright_page_is_a_table():
    sheet = Sheet().text(50, 100, *[ENGLISH] * 4)
    sheet.canvas.transform(0, 1, -1, 0, 700, 50)
    assert list(map(cell_texts, read_tables(draw_table(sheet, FRUIT, rules="hv")))) == [FRUIT]


def test_a_table_of_one_column_continues_on_the_next_page():
    rows = [[name] for name in ("Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo")]
    sheet = draw_table(Sheet(), rows[:5], top=600, edges=(50, 200), rules="hv").page()
    document = structure_of(draw_table(sheet, rows[5:], edges=(50, 200), rules="hv").pdf())
    assert [cell_texts(block) for block in document.blocks] == [rows]
    assert not document.warnings


def test_a_page_in_another_unit_gives_the_same_table():
    sheet = Sheet()
    sheet.canvas.setPageSize((60, 80))
    sheet.canvas.scale(0.1, 0.1)
    (table,) = read_tables(draw_table(sheet, FRUIT, rules="hv"))
    assert cell_texts(table) == FRUIT
    assert table.cells[0].boxes[0][1:3] == pytest.approx((5.4, 20.5), abs=0.1)


@pytest.mark.parametrize(("x", "is_header"), [(250, True), (54, False), (155, False)])
def test_a_bold_line_above_a_table_is_in_its_header_only_if_it_is_over_the_values(x, is_header):
    sheet = Sheet().text(x, 196, "Harvest Season", font="Helvetica-Bold", size=12)
    (table,) = read_tables(draw_table(sheet, FRUIT, edges=(50, 250, 320, 400)))
    assert ("Harvest Season" in table.text) == is_header
