"""Tables in HTML filings."""

import json

from tests.support import corpus, structure_of

HEADER = """<div style="display:none"><ix:header>
<xbrli:context id="year"><xbrli:period>
<xbrli:startDate>2022-10-02</xbrli:startDate><xbrli:endDate>2023-09-30</xbrli:endDate></xbrli:period></xbrli:context>
<xbrli:context id="day"><xbrli:period><xbrli:instant>2022-10-01</xbrli:instant></xbrli:period></xbrli:context>
<xbrli:unit id="cad"><xbrli:measure>iso4217:CAD</xbrli:measure></xbrli:unit>
<xbrli:unit id="pure"><xbrli:measure>xbrli:pure</xbrli:measure></xbrli:unit></ix:header></div>"""


def tag(text, context="year", unit="cad", attributes='scale="6"'):
    return f'<ix:nonFraction name="a:Item" contextRef="{context}" unitRef="{unit}" {attributes}>{text}</ix:nonFraction>'


def filing(*rows):
    lines = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f"<html><body>{HEADER}<p>The results of the company were as follows.</p><table>{lines}</table></body></html>"


def cells_of(page):
    blocks = structure_of(page.encode(), "filing.html", values__enabled=True).blocks
    return [cell for block in blocks for cell in block.cells if cell.value]


def test_inline_xbrl_gives_the_scale_the_unit_and_the_period():
    page = filing(
        ("", "Amount"),
        ("Sales", "$", tag("1,250")),
        ("Costs", "(" + tag("3,5", attributes='scale="3" format="ixt:num-comma-decimal"'), ")"),
        ("Cash", tag("—", "day", attributes='format="ixt:fixed-zero"')),
        ("Rate", tag("21.5", unit="pure", attributes='scale="-2"'), "%"),
    )
    cells = cells_of(page)
    assert [(c.row_label, c.kind, c.value, c.unit, c.period_end, c.period_months) for c in cells] == [
        ("Sales", "money", "1250000000", "CAD", "2023-09-30", 12),
        ("Costs", "money", "-3500", "CAD", "2023-09-30", 12),
        ("Cash", "money", "0", "CAD", "2022-10-01", None),
        ("Rate", "percent", "0.215", None, "2023-09-30", 12),
    ]
    assert {(cell.concept, cell.ambiguous) for cell in cells} == {("a:Item", False)}


def test_a_tag_in_a_label_or_with_an_unknown_context_is_not_used():
    page = filing(("", "Amount"), (f"Shares of ${tag('1')} each", "40"), ("Loans", tag("7", "missing")))
    assert [(cell.value, cell.concept) for cell in cells_of(page)] == [("40", None), ("7", None)]


def test_tagged_values_survive_when_a_dataset_is_processed_again(tmp_path):
    (tmp_path / "filing.html").write_text(filing(("", "Amount"), ("Sales", tag("1,250")), ("Costs", tag("90"))))
    options = ("--set=annotate.enabled=false", "--sequential")
    corpus("run", tmp_path / "filing.html", "-o", tmp_path / "first", *options)
    corpus("run", tmp_path / "first", "-o", tmp_path / "second", *options)
    assert json.loads(corpus("tables", tmp_path / "second").stdout)["table"]["sales"] == {"2023-09": 1250000000}


def test_tables_of_one_row_each_are_joined_by_the_edges_of_their_figures():
    rows = [
        [(100, "BALANCE SHEET")],
        [(36, ""), (8, "Notes"), (27, "31.12.17"), (29, "31.12.16")],
        [(100, "CURRENT ASSETS")],
        [(38, "Debtors"), (2, "5"), (16, "2,200"), (28, "1,236"), (16, "")],
        [(44, "Creditors"), (12, "(700"), (1, ")"), (27, "397"), (16, "")],
        [(58, "Net assets"), (12, "1,500"), (28, "1,633"), (2, "")],
    ]
    tables = ("".join(f'<td style="width:{width}%">{text}</td>' for width, text in row) for row in rows)
    page = "<html><body>" + "".join(f"<table><tr>{cells}</tr></table>" for cells in tables) + "</body></html>"
    assert [(cell.row_label, cell.value, cell.period_end) for cell in cells_of(page)] == [
        ("Debtors", "2200", "2017-12-31"),
        ("Debtors", "1236", "2016-12-31"),
        ("Creditors", "-700", "2017-12-31"),
        ("Creditors", "397", "2016-12-31"),
        ("Net assets", "1500", "2017-12-31"),
        ("Net assets", "1633", "2016-12-31"),
    ]


def test_a_table_that_holds_a_whole_page_is_split():
    policy = "Stocks of timber and rope are measured at the lower of their cost and their expected selling price."
    rows = [
        ("Harbour Works Limited",),
        ("Notes to the accounts for the year ended 31 March 2021",),
        ("1", "Accounting policies"),
        ("", policy),
        ("", policy.replace("Stocks", "Orders")),
        ("2", "Debtors", "2021", "2020"),
        ("", "", "£", "£"),
        ("", "Trade debtors", "4,100", "3,900"),
        ("3", "Boats"),
        ("", "", "Tugs", "Total"),
        ("", "At 1 April 2020", "7,000", "7,000"),
        ("", "At 31 March 2021", "9,500", "9,500"),
    ]
    blocks = structure_of(filing(*rows).encode(), "filing.html", values__enabled=True).blocks
    assert [block.text for block in blocks if block.kind != "table"][3:5] == ["1 Accounting policies", policy]
    assert [
        [(cell.value, cell.period_end) for cell in block.cells if cell.value] for block in blocks if block.cells
    ] == [
        [("4100", "2021-03-31"), ("3900", "2020-03-31")],
        [("7000", "2020-03-31")] * 2 + [("9500", "2021-03-31")] * 2,
    ]
