import datetime as dt
import io

import openpyxl
import pytest

from tests.read.documents import make_odf
from tests.support import ENGLISH, structure_of

TABLE = "Name\tSum\nAnna, Bo\t1,5\nCarl\t2"


def make_workbook(*rows, merge=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if merge:
        book.active.merge_cells(merge)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_numbers_and_dates_stay_typed_in_any_language():
    data = make_workbook(["Importe", "Fecha"], [1.25, dt.date(2021, 4, 3)], [1e21, dt.datetime(2021, 4, 3, 9, 30)])
    for values in (False, True):
        cells = structure_of(data, language="es", values__enabled=values).blocks[1].cells[2:]
        assert [(cell.kind, cell.value) for cell in cells] == [
            ("number", "1.25"),
            ("date", "2021-04-03"),
            ("number", "1" + "0" * 21),
            ("date", "2021-04-03T09:30:00"),
        ]


def test_a_sheet_title_gives_its_table_a_scale_and_a_currency():
    rows = [None, "In millions of euros"], [], [None, None, "Year"], [None, None, 2022, 2023], [None, "Sales", 1.5, 2]
    data = make_workbook([], *rows, [None, "Margin %", 0.052, 0.06], merge="C4:D4")
    _, title, table = structure_of(data, values__enabled=True).blocks
    assert (title.text, table.page, table.cells[1].column_span) == ("In millions of euros", 1, 2)
    found = [(c.row_label, c.period_end, c.value, c.unit) for c in table.cells if c.column == 1 and not c.is_header]
    assert found == [("Sales", "2022", "1500000", "EUR"), ("Margin %", "2022", "0.052", None)]


def test_tables_beside_and_below_each_other_stay_apart():
    data = make_workbook(["a", "b"], [1, 2, None, "c", "d"], [3, 4, None, 5, 6], [], ["e", "f"], [7, 8])
    assert [block.text for block in structure_of(data).blocks[1:]] == ["a\tb\n1\t2\n3\t4", "c\td\n5\t6", "e\tf\n7\t8"]


def test_merged_cells_in_ods_keep_their_spans():
    def row(*cells):
        cell = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{''.join(cell.format(*values) for values in cells)}</table:table-row>"

    rows = row(("", "a"), ('table:number-columns-spanned="2"', "b")) + row(("", "c"), ("", "d"), ("", "e"))
    table = structure_of(make_odf("spreadsheet", f'<table:table table:name="S">{rows}</table:table>')).blocks[1]
    assert [cell.column_span for cell in table.cells] == [1, 2, 1, 1, 1]


@pytest.mark.parametrize(
    "text",
    [
        'Name,Sum\n"Anna, Bo","1,5"\nCarl,2\n',
        "Name;Sum\r\nAnna, Bo;1,5\r\nCarl;2",
        "Name\tSum\nAnna, Bo\t1,5\nCarl\t2\n",
        "sep=;\nName;Sum;\n;;\nAnna, Bo;1,5;\n\nCarl;2;\n",
        "Report of May\n\nName|Sum\nAnna, Bo|1,5\nCarl|2\n",
    ],
)
def test_csv_variants_give_the_same_table(text):
    assert structure_of(text.encode(), "a.csv").blocks[-1].text == TABLE


def test_csv_is_distinguished_from_prose_without_an_extension():
    assert structure_of(b"a;b;c\n1;2;3\n4;5;6\n").mime == "text/csv"
    assert structure_of(f"Well, {ENGLISH}\n".encode() * 5).mime == "text/plain"
