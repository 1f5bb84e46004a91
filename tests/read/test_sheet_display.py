import datetime as dt
import io
import struct
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from corpus.runs.loader import _without_values
from corpus.stages.read.grid import displayed_text
from corpus.stages.read.workbook.number_formats import compile_format
from tests.read.documents import make_odf, make_zip
from tests.support import _with_values, structure_of

RELATIONSHIPS = '<Relationships><Relationship Id="{}" Type="x/{}" Target="{}"/>{}</Relationships>'


def make_book(*rows):
    """A cell may be a pair of a value and its format."""
    book = openpyxl.Workbook()
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            value, code = value if isinstance(value, tuple) else (value, "General")
            book.active.cell(row, column, value).number_format = code
    return book


def to_parts(book):
    book.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as package:
        return {name: package.read(name).decode() for name in package.namelist()}


def read_book(book, **settings):
    return structure_of(make_zip(to_parts(book)), **settings)


@pytest.mark.parametrize(
    ("code", "value", "text"),
    [
        ("00000", 2134, "02134"),
        ("#,##0,", 8120000, "8,120"),
        ('0.0,,"M"', 8120000, "8.1M"),
        ("0.0%", 0.052, "5.2%"),
        ("0.00", 1.005, "1.01"),
        ("0", -0.2, "0"),
        ("[$€-407]#,##0.00", -1234.5, "-€1,234.50"),
        ('_($* #,##0_);[Red]_($* (#,##0);_($* "-"??_)', -1234, "$ (1,234)"),
        ('#,##0;(#,##0);"-"', 0, "-"),
        ("[<=9999999]###-####;(###) ###-####", 2125550100, "(212) 555-0100"),
        ("#,###.##", 1234567.5, "1,234,567.5"),
        ("# ?/?", 1.75, "1 3/4"),
        ("0.00E+00", 0.00012345, "1.23E-04"),
        ('General" kg"', 2.5, "2.5 kg"),
        ('"No. "@', "7a", "No. 7a"),
        (";;;", 5, ""),
        ("d mmm yy h:mm AM/PM", dt.datetime(2021, 4, 3, 15, 5), "3 Apr 21 3:05 PM"),
        ("[$-410]d mmmm yyyy", dt.date(2021, 4, 3), "3 aprile 2021"),
        ("[h]:mm:ss.0", dt.timedelta(hours=30, seconds=1.25), "30:00:01.3"),
    ],
)
def test_a_format_gives_the_displayed_text(code, value, text):
    assert displayed_text(compile_format(code)(value)) == text


@given(st.text('0#?,.%;"\\_*[]$-<=1/@ Eeymdhsx', max_size=12), st.floats(-1e30, 1e30) | st.datetimes())
@example("0E+0E+0", 1.0)
def test_any_format_code_gives_a_text(code, value):
    assert isinstance(displayed_text(compile_format(code)(value)), str)


@pytest.mark.parametrize(
    ("title", "cell", "text", "value"),
    [
        ("In thousands of dollars", (8120400, "#,##0,"), "8,120", "8120400"),
        ("In thousands of dollars", (8120.4, "#,##0"), "8,120", "8120400"),
        ("In thousands of dollars", (400, "#,##0,"), "0", "400"),
        ("Results", (8120400, "#,##0,"), "8,120", "8120400"),
        ("Results", (8120400, '$0.0,,"M"'), "$8.1M", "8120400"),
        ("Results", (0.05234, "0.0%"), "5.2%", "0.05234"),
        ("Results", (5.2, '0.0"%"'), "5.2%", "0.052"),
        ("Results", (-1234.56, "[$€]#,##0;([$€]#,##0)"), "(€1,235)", "-1234.56"),
        ("Results", (dt.date(2021, 4, 3), "d/m/yy"), "3/4/21", "2021-04-03"),
    ],
)
def test_a_formatted_cell_keeps_its_exact_value_also_when_its_row_is_processed_again(title, cell, text, value):
    book = make_book([title], ["Item", "Amount"], ["Sales", cell], ["Costs", cell])
    blocks = read_book(book, language="en", values__enabled=True).blocks
    assert (blocks[-1].cells[3].text, blocks[-1].cells[3].value) == (text, value)
    blocks[-1].cells = list(map(_without_values, blocks[-1].cells))
    assert _with_values(blocks, "en").blocks[-1].cells[3].value == value


def test_hidden_and_struck_content_is_left_out_with_a_warning():
    price = CellRichText([TextBlock(InlineFont(strike=True), "£40"), "55"])
    book = make_book(["a", "secret", "b"], ["c", 1, price], ["gone", 2, 3], ["old", 4, "#N/A"])
    book.active.column_dimensions["B"].hidden = book.active.row_dimensions[3].hidden = True
    book.active["A4"].font = Font(strike=True)
    book.create_sheet("Work").sheet_state = "hidden"
    book["Work"]["A1"] = "scratch"
    document = read_book(book)
    assert [block.text for block in document.blocks] == ["Sheet", "a\tb\nc\t55\n\t#N/A"]
    messages = " ".join(warning.message for warning in document.warnings)
    assert all(place in messages for place in ("row 3", "column B", "“Work”", "“£40” in C2", "“old” in A4"))


@pytest.mark.parametrize("result", ["<v></v>", "<v>0</v>"])
def test_a_formula_without_a_result_is_shown_with_a_warning(result):
    parts = to_parts(make_book(["a", "b"], [3, "=A2*2"]))
    sheet = parts["xl/worksheets/sheet1.xml"].replace("<v/>", "<v></v>").replace("<v />", "<v></v>")
    document = structure_of(make_zip(parts | {"xl/worksheets/sheet1.xml": sheet.replace("<v></v>", result)}))
    assert (document.blocks[1].text, document.warnings[0].kind) == ("a\tb\n3\t=A2*2", "unread_content")


def test_a_text_box_follows_the_cells_and_cells_need_no_position():
    parts = to_parts(make_book(["a", "b"], [3, (907, "00000")]))
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(' r="B2"', "")
    parts["xl/worksheets/_rels/sheet1.xml.rels"] = RELATIONSHIPS.format("r1", "drawing", "../d.xml", "")
    parts["xl/d.xml"] = "<wsDr><sp><txBody><p><r><t>Before</t></r><br/><r><t>tax</t></r></p></txBody></sp></wsDr>"
    assert [block.text for block in structure_of(make_zip(parts)).blocks[1:]] == ["a\tb\n3\t00907", "Before tax"]


def test_an_ods_cell_has_its_stored_text_and_value():
    cell = '<table:table-cell office:value-type="float" office:value="{}"><text:p>{}</text:p></table:table-cell>'
    row = "<table:table-row {}>" + cell.format(1234.5, "1.234,50") + cell.format(2000, "2.000") + "</table:table-row>"
    rows = row.format("") * 2 + row.format('table:visibility="collapse"')
    data = make_odf("spreadsheet", f'<table:table table:name="S">{rows}</table:table>')
    cells = structure_of(data, language="en", values__enabled=True).blocks[1].cells
    assert [(cell.text, cell.value) for cell in cells[2:]] == [("1.234,50", "1234.5"), ("2.000", "2000")]


def test_an_xlsb_file_has_formats_and_hidden_rows():
    def record(kind, data=b""):
        return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(data)]) + data

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def row(number, flags):
        header = record(0, struct.pack("<IIHBBBI", number, 0, 300, 0, flags, 0, 0))
        return header + b"".join(record(5, struct.pack("<IId", column, 0, 907)) for column in (0, 1))

    one = struct.pack("<I", 1)
    styles = record(615, one) + record(44, struct.pack("<H", 164) + string("00000")) + record(616)
    styles += record(617, one) + record(47, struct.pack("<HH12x", 0, 164)) + record(618)
    sheet = record(129) + record(148, struct.pack("<4I", 0, 1, 0, 1)) + record(145) + row(0, 0) + row(1, 0x10)
    book = record(156, struct.pack("<II", 0, 1) + string("r1") + string("S")) + record(144) + record(157, bytes(26))
    link = '<Relationship Id="r2" Type="x/styles" Target="styles.bin"/>'
    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": RELATIONSHIPS.format("r1", "officeDocument", "xl/workbook.bin", "").replace(
            "x/", "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
        ),
        "xl/workbook.bin": book + record(132),
        "xl/_rels/workbook.bin.rels": RELATIONSHIPS.format("r1", "worksheet", "worksheets/s.bin", link),
        "xl/styles.bin": styles,
        "xl/worksheets/s.bin": sheet + record(146) + record(130),
    }
    document = structure_of(make_zip(parts))
    assert (document.blocks[1].text, document.warnings[0].kind) == ("00907\t00907", "hidden_content")


def test_neighbouring_tables_are_parted_but_a_spacer_column_is_not():
    def texts(*rows):
        return [block.text for block in read_book(make_book(*rows)).blocks[1:]]

    assert texts(["Boat", "m", None, "Month", "mm"], ["Tern", 7, None, "May", 8]) == [
        "Boat\tm\nTern\t7",
        "Month\tmm\nMay\t8",
    ]
    assert len(texts(["Item", "Q1", None, "Q2", "Q3"], ["Sales", 7, None, 8, 9])) == 1
    assert texts(["a", "b"], ["c", "d"], [], ["Boats"], ["e", "f"], ["g", "h"]) == ["a\tb\nc\td", "Boats", "e\tf\ng\th"]


def test_an_xls_file_is_read_as_it_is_displayed():
    """The file has a hidden column B, a hidden row 3, a struck-out cell A4 and a hidden sheet."""
    document = structure_of(Path(__file__).with_name("display.xls").read_bytes())
    assert [block.text for block in document.blocks] == ["Sheet", "code\tamount\n02134\t8,120\n\t5.2%"]
    messages = " ".join(warning.message for warning in document.warnings)
    assert all(place in messages for place in ("row 3", "column B", "“Work”", "“old” in A4"))
