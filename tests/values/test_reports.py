"""Tables that are read together with the rest of their report."""

import pytest

from corpus.config import ValueSettings
from corpus.model.document import Block, Document
from corpus.stages.check.checks import check
from corpus.stages.values.document import find_values
from corpus.util.timing import StageTimer
from tests.support import table_block

PROSE = "The company sells tools in many countries, and its results depend on the building trade. " * 3
INCOME = """
In millions | Year ended June 30, 2023 | Year ended June 30, 2022
Revenue | $ 52,104 | $ 48,377
Net income | 6,215 | 5,902
"""
WEEKS = """
In millions | Year ended January 28, 2023 | Year ended January 29, 2022
Revenue | $ 52,104 | $ 48,377
"""


def report(*parts, language="en"):
    """Each part is a block, a table with | between its cells, or a paragraph."""
    blocks = [
        part if isinstance(part, Block) else table_block(part) if "|" in part else Block("paragraph", part)
        for part in parts
    ]
    for block in blocks:
        block.language = language
    document = Document("report", mime="text/plain", language=language, blocks=blocks)
    find_values(document, ValueSettings(statements=True), StageTimer())
    return document


def last_table(*parts, language="en"):
    return {cell.text: cell for cell in report(*parts, language=language).blocks[-1].cells if cell.value}


def periods(*parts, language="en"):
    cells = last_table(*parts, language=language)
    return {text: (cell.period_end, cell.period_months) for text, cell in cells.items()}


def amounts(*parts):
    return {text: (cell.value, cell.unit, cell.reason) for text, cell in last_table(*parts).items()}


def test_a_declared_scale_holds_for_later_tables_but_not_for_prices_shares_or_counts():
    table = (
        "| 2023\nLease cost | $ 412\nRent | 17\nEarnings per share | $ 1.25\nNumber of employees | 830\nTax rate | 21 %"
    )
    assert amounts("(Dollars in millions, except per share amounts)", PROSE, PROSE, table) == {
        "$ 412": ("412000000", "USD", None),
        "17": ("17000000", "USD", None),
        "$ 1.25": ("1.25", "USD", None),
        "830": ("830", None, None),
        "21 %": ("0.21", None, None),
    }


def test_a_declared_scale_holds_for_the_prose_until_the_next_part():
    text = "We had a $57 tax benefit, paid $1.2 billion, and declared $2 per share. The price was $31.50."
    heading = Block("heading", "Item 9. Other information")
    values = report("All amounts are in millions unless otherwise noted.", text, heading, "The fee is $40.").values
    assert [(value.value, value.ambiguous) for value in values if value.kind == "money"] == [
        (number, False) for number in ("57000000", "1200000000", "2", "31.5", "40")
    ]


@pytest.mark.parametrize(
    ("note", "text", "is_ambiguous"),
    [
        ("(Tabular amounts in millions)", "The fee was $57.", False),
        ("(Dollars in millions)", "The fee was $57. Sales rose by $4 million, and costs by $3 million.", True),
    ],
)
def test_prose_that_does_not_use_the_declared_scale_is_left_as_printed(note, text, is_ambiguous):
    assert (value := report(note, text).values[0]).value == "57"
    assert value.ambiguous == is_ambiguous


def test_the_scale_of_one_table_is_not_a_declaration():
    cells = amounts("(In millions)", "| 2023\nSales | $ 12\nCosts | 9", PROSE, "| 2023\nAudit fees | $ 415\nTax | 20")
    assert cells["$ 415"] == ("415", "USD", "scale")


def test_repeated_figures_settle_the_scale_and_the_period():
    cells = last_table(INCOME, PROSE, "| Current | Earlier\nRevenue | 52,104 | 48,377\nNet income | 6,215 | 5,902")
    cell = cells["5,902"]
    assert (cell.value, cell.unit, cell.ambiguous) == ("5902000000", "USD", False)
    assert (cell.period_end, cell.period_months, cell.column_label) == ("2022-06-30", 12, "Earlier")


def test_numbers_too_large_for_the_usual_scale_are_written_in_full():
    assert amounts(INCOME, PROSE, "| 2023\nSalary | $ 1,250,000")["$ 1,250,000"] == ("1250000", "USD", None)


def test_a_currency_in_a_label_does_not_change_that_of_the_table():
    cells = amounts("$ in millions | 2023\nDollar notes | $ 500\nNotes in euros | 320\nEuro-denominated notes | 75")
    assert {unit for _, unit, _ in cells.values()} == {"USD"}


def test_a_word_for_things_in_a_row_or_a_period_does_not_make_a_count():
    table = "In millions | Years ended June 30, 2023\nOnline | $ 500\nPhysical stores | 320\nTotal sales | 820"
    assert amounts(table)["320"] == ("320000000", "USD", None)


@pytest.mark.parametrize(
    ("statement", "header", "label", "expected"),
    [
        (INCOME, "2022", "Interest expense", ("2022-06-30", 12)),
        (INCOME, "Fiscal 2019", "Interest expense", ("2019-06-30", 12)),
        (INCOME, "2022", "Trade receivables", ("2022-06-30", None)),
        (INCOME, "Second quarter 2023", "Sales", ("2022-12-31", 3)),
        (INCOME, "2025", "Sales", ("2025", None)),
        (WEEKS, "2022", "Sales", ("2022-01-29", 12)),
        (WEEKS, "Fiscal 2020", "Sales", ("2020", 12)),
    ],
)
def test_the_fiscal_calendar_completes_a_year(statement, header, label, expected):
    assert periods(statement, "Our fiscal 2023 was good.", PROSE, f"| {header}\n{label} | 7")["7"] == expected


def test_a_fiscal_year_may_be_named_after_the_year_in_which_it_began():
    assert periods(WEEKS, PROSE, "| 2022 | 2021\nSales | 7 | 6") == {"7": ("2023-01-28", 12), "6": ("2022-01-29", 12)}


def test_a_roll_forward_has_its_periods_in_the_rows():
    table = """
    | Cost
    At 1 January 2022 | 100
    Additions | 20
    At 31 December 2022 | 120
    Disposals | (5)
    Balance at 30 June 2023 | 115
    """
    assert list(periods(table.strip()).values()) == [
        ("2021-12-31", None),
        ("2022-12-31", 12),
        ("2022-12-31", None),
        ("2023-06-30", 6),
        ("2023-06-30", None),
    ]


def test_an_opening_balance_is_dated_at_the_end_of_the_period_before():
    table = "| Six months ended June 30, 2023\nCash, beginning of period | 10\nSales | 4\nCash, end of period | 14"
    assert list(periods(table).values()) == [("2022-12-31", None), ("2023-06-30", 6), ("2023-06-30", None)]


@pytest.mark.parametrize(
    "table",
    ["| Leases\n2024 | $ 5\n2025 | 6\nThereafter | 7", "| 2024 | 2025 | Thereafter\nLeases | $ 5 | 6 | 7"],
)
def test_the_years_of_a_maturity_schedule_are_not_periods(table):
    assert set(periods(INCOME, "Payments due as of June 30, 2023 are:", table).values()) == {("2023-06-30", None)}


def test_a_heading_in_the_rows_gives_its_year_to_the_quarters():
    table = "Quarter ended | September 30 | June 30\nFiscal 2023 | |\nSales | 5 | 6\nFiscal 2022 | |\nSales | 3 | 4"
    cells = periods(INCOME, PROSE, table)
    assert [cells[text] for text in "563"] == [("2022-09-30", 3), ("2023-06-30", 3), ("2021-09-30", 3)]


@pytest.mark.parametrize(
    ("above", "header", "expected"),
    [
        ("Five-Year Summary", "2021", ("2021", None)),
        ("Table S1. Samples", "2021", ("2021", None)),
        ("Sales of 3M", "2021", ("2021", None)),
        ("Year ended February 29, 2020", "2019", ("2019-02-28", 12)),
        ("Sales", "FY99", ("1999", 12)),
        ("Sales", "1 April 2021 to 30 June 2022", ("2022-06-30", 15)),
        ("As of March 31, 2021", "Less than 1 year", ("2021-03-31", None)),
    ],
)
def test_only_the_length_of_a_period_gives_months(above, header, expected):
    assert periods(above, f"| {header}\nA | 7")["7"] == expected


def test_a_title_does_not_date_columns_that_lost_their_header():
    assert set(periods("As at 31 March 2021", "Debtors | 1,200 | 900\nCash | 300 | 250").values()) == {(None, None)}


def test_a_title_inside_the_header_does_not_replace_the_years():
    table = "| As at 31 March 2021 <\n| 2021 | 2020\n| £ | £\nDebtors | 1,200 | 900"
    assert periods(table) == {"1,200": ("2021-03-31", None), "900": ("2020-03-31", None)}


def test_a_header_that_was_set_apart_covers_columns_of_items_and_of_sums():
    table = "Debtors | 4 | 1,200 | | 900 |\nCash | | 300 | | 250 |\nNet assets | | | 1,500 | | 1,150"
    cells = periods("31-12-2024 31-12-2023", table)
    assert {text: end[:4] for text, (end, _) in cells.items()} == {
        **dict.fromkeys(("1,200", "300", "1,500"), "2024"),
        **dict.fromkeys(("900", "250", "1,150"), "2023"),
    }


def test_a_table_without_a_year_is_for_the_year_of_the_report():
    statement = "| 31/12/2024 | 31/12/2023\nRicavi | € 1.200.000 | € 900.000"
    table = "| Esercizio corrente | Esercizio precedente\nDebiti verso banche | 41.000 | 38.000"
    cells = periods(statement, "Dettaglio dei debiti", table, language="it")
    assert cells == {"41.000": ("2024-12-31", None), "38.000": ("2023-12-31", None)}


def test_a_wrong_total_marks_its_column_and_a_breakdown_does_not():
    wrong = "£m | 2023 | 2022\nCash | 1,200 | 900\nStock | 300 | 250\nGrand total | 1,600 | 1,150"
    breakdown = "£m | 2023\nAudit | 950\nOther | 240\nTax advice | 200\nReviews | 40\nTotal | 1,190"
    check([document := report(wrong, breakdown)])
    assert [warning.kind for warning in document.warnings] == ["total_mismatch"]
    marked = [(cell.text, cell.reason) for block in document.blocks for cell in block.cells if cell.ambiguous]
    assert marked == [(text, "total_mismatch") for text in ("1,200", "300", "1,600")]
