import json

import pytest

from corpus.values.nested import nested
from tests.support import Sheet, corpus, table_from

HALF_YEAR = """
£'000 | 6 Months Ended, 31 August 2014 | 6 Months Ended, 31 August 2013
Revenue | 37,507 | 34,381
Cost of Sales | (27, 606) | (25,313)
"""
STATEMENT = """
| Three Months Ended June 30, < | Six Months Ended June 30, <
| 2023 | 2022 | 2023 | 2022
Net sales | $ 3,243 | $ 3,615 | $ 6,421 | $ 7,295
Other income (1) | — | | (8) | −5
Gross margin | 41.7 % | 40.1 % | 40.0 % | 39.5 %
Earnings per share: | | | |
Basic | $ 0.33 | $ 0.67 | $ 0.54 | $ 1.36
Weighted-average shares: | | | |
Basic | 848 | 843 | 846 | 843
"""


def column_values(table, column_index):
    return {
        (*(cell.row_path or ()), cell.row_label): (cell.value, cell.unit)
        for cell in table.cells
        if cell.column == column_index and cell.value
    }


def test_a_table_is_nested_by_row_and_period():
    assert nested(table_from(HALF_YEAR).cells) == {
        "revenue": {"2014-08": 37507000, "2013-08": 34381000},
        "cost_of_sales": {"2014-08": -27606000, "2013-08": -25313000},
    }


def test_periods_that_end_together_have_their_length_in_the_key():
    tree = nested(table_from(STATEMENT, above="(In millions)").cells)
    assert list(tree["net_sales"]) == ["2023-06/3m", "2022-06/3m", "2023-06/6m", "2022-06/6m"]
    assert tree["earnings_per_share"]["basic"]["2022-06/6m"] == 1.36


def test_each_row_takes_its_own_scale_and_unit():
    table = table_from(STATEMENT, above="(In millions, except per share data)")
    assert column_values(table, 1) == {
        ("Net sales",): ("3243000000", "USD"),
        ("Other income",): ("0", "USD"),
        ("Gross margin",): ("0.417", None),
        ("Earnings per share:", "Basic"): ("0.33", "USD"),
        ("Weighted-average shares:", "Basic"): ("848000000", "shares"),
    }
    assert ("Other income",) not in column_values(table, 2)
    assert column_values(table, 4)["Other income",] == ("-5000000", "USD")
    assert {(cell.period_end, cell.period_months) for cell in table.cells if cell.column == 4 and cell.value} == {
        ("2022-06-30", 6)
    }


@pytest.mark.parametrize(
    ("note", "shares"),
    [
        ("(In millions, except number of shares which are reflected in thousands and per share amounts)", "848000"),
        ("(in thousands, except share and per share data)", "848"),
        ("Dollars and shares in millions", "848000000"),
    ],
)
def test_shares_may_have_a_scale_of_their_own(note, shares):
    assert column_values(table_from(STATEMENT, above=note), 1)["Weighted-average shares:", "Basic"][0] == shares


@pytest.mark.parametrize(
    ("language", "header", "cell_text", "expected"),
    [
        ("en", "£ million", "(8)", ("-8000000", "GBP")),
        ("en", "€m", "–8.5", ("-8500000", "EUR")),
        ("en", "USD 000s", "8", ("8000", "USD")),
        ("en", "Weight (kg)", "8", ("8", "kg")),
        ("es", "miles de euros", "1.250", ("1250000", "EUR")),
        ("es", "Miles de millones de euros", "1,5", ("1500000000", "EUR")),
        ("it", "(Euro/000)", "-1.250", ("-1250000", "EUR")),
    ],
)
def test_scale_and_currency_come_from_the_header(language, header, cell_text, expected):
    assert column_values(table_from(f"| {header}\nA | {cell_text}\nB | 7", language), 1)["A",] == expected


def test_an_amount_in_the_line_above_does_not_set_the_scale():
    table = table_from("| 2023\nFees | 12\nRent | 7", above="We paid $75 million to millions of users, among others:")
    assert column_values(table, 1)["Fees",] == ("12", None)


def test_a_percent_sign_in_the_first_row_applies_to_its_column():
    table = table_from("$ million | 2023 | Change\nSales | 50 | 14 %\nProfit | 8 | (3)")
    assert column_values(table, 2)["Profit",] == ("-0.03", None)
    assert {cell.period_end for cell in table.cells if cell.column == 2} == {None}


def test_a_column_of_note_numbers_gets_no_values():
    table = table_from("£m | Note | FY23\nRevenue | 4 | 120\nTax | 9 | (7)")
    assert nested(table.cells) == {"revenue": {"2023": 120000000}, "tax": {"2023": -7000000}}


def test_a_quarter_does_not_take_the_end_date_of_its_year():
    table = table_from("| Year ended December 31, 2019 <\n| First Quarter | Second Quarter\nSales | 5 | 6")
    assert {(cell.period_end, cell.period_months) for cell in table.cells if cell.value} == {("2019", 3)}
    assert sorted(nested(table.cells)["sales"].values()) == [5, 6]


def test_the_tables_command_prints_a_pdf_statement_as_json(tmp_path):
    sheet = Sheet().text(72, 90, "The results of the group were as follows (in thousands of euros):")
    rows = [(0, "", "2023", "2022"), (0, "Current assets", "", ""), (12, "Cash", "1,200", "900")]
    rows += [(12, "Inventories", "300", "250"), (0, "Goodwill", "5,000", "5,000")]
    for row_index, (indent, *cells) in enumerate(rows):
        for x, text in zip((72 + indent, 300, 400), cells, strict=True):
            sheet.text(x, 120 + 14 * row_index, text)
    (tmp_path / "report.pdf").write_bytes(sheet.pdf())
    corpus("run", tmp_path / "report.pdf", "-o", tmp_path / "out", "--config=financial", "--set=annotate.enabled=false")
    line = json.loads(corpus("tables", tmp_path / "out").stdout)
    assert (line["page"], line["units"]) == (1, ["EUR"])
    assert line["table"] == {
        "current_assets": {"cash": {"2023": 1200000, "2022": 900000}, "inventories": {"2023": 300000, "2022": 250000}},
        "goodwill": {"2023": 5000000, "2022": 5000000},
    }
    assert "% structured" in corpus("status", tmp_path / "out").stdout


def test_the_day_of_an_event_above_a_table_is_not_its_period():
    def period_ends(above):
        return [cell.period_end for cell in table_from("|2023|2022\nSales|5|6", above=above).cells if cell.value]

    assert period_ends("The factory was sold on 12 March 2023.") == ["2023", "2022"]
    assert period_ends("These are the figures as of 31 March 2023.") == ["2023-03-31", "2022-03-31"]
