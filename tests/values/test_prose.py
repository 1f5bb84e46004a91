"""Tests the ways in which real documents write amounts and dates, and the numbers in them that are not values."""

from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

import corpus
from corpus.model.document import Block
from corpus.values.conventions import DocumentConventions
from corpus.values.lexicon import load_lexicon
from corpus.values.text import values_in_block
from tests.support import describe_values

LANGUAGES = st.sampled_from(["en", "es", "it"])


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("es", "una renta de 12,000 EUROS al año", ["money 12000 EUR"]),
        ("es", "una fianza de €2,400", ["money 2400 EUR"]),
        ("es", "son 14,425 euros", ["money 14425 EUR ?"]),
        ("es", "de 1,500 a 2,000 euros", ["money 1500 EUR", "money 2000 EUR"]),
        ("es", "son 12,000 euros por 1,250 m2", ["money 12000 EUR", "quantity 1250 m2"]),
        ("es", "son 12,000 euros y 1.500 euros", ["money 12000 EUR", "money 1500 EUR"]),
        ("es", "sube un 2,5 % hasta 1,459 €/litro", ["percent 0.025", "money 1.459 EUR"]),
        ("es", "al tipo de 166,386 pesetas por euro", ["money 166.386 ESP ?"]),
        ("es", "son 1,250 millones de euros", ["money 1250000 EUR"]),
        ("es", "son 12,500 KWD", ["money 12.5 KWD"]),
        ("it", "un canone di euro 9,600", ["money 9600 EUR"]),
        ("en", "a fee of EUR 12.500", ["money 12500 EUR"]),
        ("en", "paid $1.125 per share", ["money 1.125 USD"]),
        ("en", "a fee of $1.500", ["money 1500 USD ?"]),
        ("en", "closed at $2.375", ["money 2.375 USD ?"]),
        ("en", "of $1.200 to $1.300 billion", ["money 1200000000 USD", "money 1300000000 USD"]),
    ],
)
def test_three_digits_after_the_separator_of_money_are_thousands_except_in_a_unit_price(language, text, expected):
    assert describe_values(text, language) == expected


@given(LANGUAGES, st.integers(10, 9999), st.sampled_from(",."), st.sampled_from(["{} EUR", "€{}", "{} euro"]))
def test_round_amounts_of_money_are_read_with_either_separator(language, hundreds, separator, form):
    text = form.format(f"{100 * hundreds:,}".replace(",", separator))
    assert describe_values(f"xx {text} yy", language) == [f"money {100 * hundreds} EUR"]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "on May 4, 5 and 7, 2022", ["2022-05-04", "2022-05-05", "2022-05-07"]),
        ("en", "from the 12th to the 14th of June", ["--06-12", "--06-14"]),
        ("en", "on September 6-8.", ["--09-06", "--09-08"]),
        ("en", "from 28 May to 2 June 2023", ["2023-05-28", "2023-06-02"]),
        ("en", "May 28 - June 2, 2023", ["2023-05-28", "2023-06-02"]),
        ("en", "28 December to 3 January 2024", ["--12-28", "2024-01-03"]),
        ("en", "held 5-7/06/2023, on 25/06/2023", ["2023-06-05", "2023-06-07", "2023-06-25"]),
        ("en", "see Note 3 and 5 May 2020", ["2020-05-05"]),
        ("en", "on May 4 and 5 people came", ["--05-04", "number 5"]),
        ("es", "los días 3, 4 y 5 de mayo de 2021", ["2021-05-03", "2021-05-04", "2021-05-05"]),
        ("es", "eran 20 a 31 de diciembre de 2022", ["number 20", "2022-12-31"]),
        ("it", "dall'8 al 10 aprile 2022", ["2022-04-08", "2022-04-10"]),
        ("it", "erano 12 al 31 dicembre 2022", ["number 12", "2022-12-31"]),
        ("en", "in FY99, FY 2023 and fiscal year '23", ["1999 ?", "2023", "2023"]),
    ],
)
def test_dates_get_the_parts_that_they_share_or_abbreviate(language, text, expected):
    assert [value.removeprefix("date ") for value in describe_values(text, language)] == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("es", "de 726 y 164 millones de euros", ["money 726000000 EUR", "money 164000000 EUR"]),
        ("es", "de 247 y -249 millones de euros", ["money 247000000 EUR", "money -249000000 EUR"]),
        ("es", "de 326 millones y 284 millones de euros", ["money 326000000 EUR", "money 284000000 EUR"]),
        ("es", "en 2023 y 5 millones de euros", ["date 2023", "money 5000000 EUR"]),
        ("es", "son 500 miles de euros, de 2 miles de millones", ["money 500000 EUR", "number 2000000000"]),
        ("es", "a la finca 1 y 65.000 € a otra", ["money 65000 EUR"]),
        ("en", "on Windows 10 and 25% elsewhere", ["percent 0.25"]),
        ("it", "pari a 500 migliaia di euro", ["money 500000 EUR"]),
        ("en", "with 600,000 and 2 million users", ["number 600000", "number 2000000"]),
        ("en", "with 5, 10, and 15 mg", ["quantity 5 mg ?", "quantity 10 mg", "quantity 15 mg"]),
        ("en", "the three- and nine-month periods", ["duration P3M", "duration P9M"]),
        ("en", "for two or three decades", ["duration P20Y", "duration P30Y"]),
        ("en", "she was 22 and 3 years later", ["number 22", "duration P3Y"]),
        ("en", "it sold 5 and $3 was paid", ["number 5", "money 3 USD"]),
        ("en", "of ten thousand ($10,000) dollars", ["money 10000 USD"]),
    ],
)
def test_a_list_shares_the_scale_and_unit_of_its_last_amount(language, text, expected):
    assert describe_values(text, language) == expected


_DAY_RANGES = [
    ("en", "{first}–{last} {month} {year}"),
    ("en", "{month} {first}-{last}, {year}"),
    ("en", "between {first} and {last} {month} {year}"),
    ("es", "del {first} al {last} de {month} de {year}"),
    ("es", "entre el {first} y el {last} de {month} de {year}"),
    ("it", "dal {first} al {last} {month} {year}"),
    ("it", "{first}-{last} {month} {year}"),
]


@given(st.sampled_from(_DAY_RANGES), st.dates(date(1900, 1, 1), date(2099, 1, 1)), st.data())
def test_both_ends_of_a_day_range_are_full_dates(form, day, data):
    language, template = form
    last = day.replace(day=max(day.day, 2))
    first = day.replace(day=data.draw(st.integers(1, last.day - 1)))
    text = template.format(first=first.day, last=last.day, month=format_date(day, "MMMM", language), year=day.year)
    assert describe_values(f"xx {text} yy", language) == [f"date {first}", f"date {last}"]


@given(
    st.sampled_from([("en", "${}-", "USD"), ("es", "{}- EUR", "EUR"), ("it", "{} €-", "EUR"), ("it", "{}-€", "EUR")]),
    st.integers(1, 10**9),
)
def test_a_minus_sign_after_a_ledger_amount_negates_it(form, cents):
    language, template, code = form
    amount = Decimal(cents) / 100
    digits = f"{amount:,.2f}" if language == "en" else f"{amount:,.2f}".translate(str.maketrans(",.", ".,"))
    assert describe_values(f"xx {template.format(digits)} yy", language) == [f"money {-amount:f} {code}"]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "costs $5.00- $7.50", ["money 5 USD", "money 7.5 USD"]),
        ("en", "with 0.25- and 0.50-inch bolts", ["quantity 0.25 in", "quantity 0.5 in"]),
        ("en", "were $1.50-, $2.50- and so on", ["money -1.5 USD", "money -2.5 USD"]),
        ("en", "paid $500- which was late", ["money 500 USD ?"]),
        ("es", "la suma de 1.000,00------", ["number 1000"]),
        ("it", "la somma di 1.000,- €", ["money 1000 EUR"]),
    ],
)
def test_other_dashes_after_an_amount_are_not_signs(language, text, expected):
    assert describe_values(text, language) == expected


@given(
    LANGUAGES,
    st.integers(11, 99),
    st.integers(-20, 20),
    st.sampled_from(["{m} × 10{raised}", "{m}x10^{e}", "{m}·10^({e})", "{m}E{e:+03}", "{m} × 10 {raised}"]),
)
def test_powers_of_ten_round_trip(language, tenths, exponent, form):
    mantissa = f"{tenths // 10}{'.' if language == 'en' else ','}{tenths % 10}"
    raised = str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    text = form.format(m=mantissa, e=exponent, raised=raised)
    expected = Decimal(tenths).scaleb(exponent - 1).normalize()
    assert describe_values(f"xx {text} kg", language) == [f"quantity {expected:f} kg"]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "with 5 × 106 cells", ["number 5000000 ?"]),
        ("en", "prices (2.8 pp) in a book of 245 pp", ["percent 0.028", "number 245"]),
        ("en", "over a three -year period", ["duration P3Y"]),
        ("en", "about 17.2 M&A deals", ["number 17.2"]),
        ("en", "below 3 x 10−5", ["number 0.00003"]),
        ("en", "hired 300 NHS nurses", ["number 300"]),
        ("es", "hay más de 300 ONG en el país", ["number 300"]),
        ("it", "con 50 PMI italiane", ["number 50"]),
        ("it", "sono un milione e uno.", ["number 1000001"]),
        ("it", "due milioni e uno studio", ["number 2000000"]),
        ("it", "due milioni e un anno dopo", ["number 2000000", "duration P1Y"]),
        ("it", "si chiude alle ore 15,45 del giorno", ["time 15:45:00"]),
        ("en", "keep one copy, but only one.", ["number 1", "number 1"]),
        ("en", "more than one (1%) percent", ["percent 0.01"]),
        ("en", "we enrolled 2000 patients in 2000", ["number 2000 ?", "date 2000"]),
        ("es", "no menos de 500 firmas", ["number 500"]),
        ("es", "en tres áreas de trabajo y dos cuartos oscuros", ["number 3", "number 2"]),
    ],
)
def test_the_neighbouring_words_decide_what_a_number_is(language, text, expected):
    assert describe_values(text, language) == expected


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Each party will have one."),
        ("en", "It is one of the best, the only one that is one and the same."),
        ("en", "Page 6 of 32"),
        ("en", "4.1 Charges"),
        ("en", "(10.24) Amendment of the plan"),
        ("en", "10.10.35* Form of award"),
        ("en", "a year-end audit (Tables 1 & 2)"),
        ("en", "Algorithm 1: training"),
        ("en", "Sections 5.2 [Restrictions], 6.6 (Fees) and 7 survive."),
        ("en", "a) plots, 2) maps 3) networks 4) trees"),
        ("en", "the 737 MAX fleet, under 42 USC 1983 and 18 U.S.C. § 2"),
        ("en", "at 1902 Downey Street or One Market Plaza, call 888 440 4149"),
        ("en", "the Big Four use zero-emission cars and 2-butanol"),
        ("en", "as a percentage of sales, or as a percent of cost, twice a day"),
        ("en", "see Section 2:05, case 4:19-cv-00341 and https://example.org/blog/2019/01/30/a"),
        ("es", "los artículos 1.504 del Código Civil y 11 de la Ley, apartado dos"),
        ("es", "en la calle del Puente, 60, con D.N.I. 23.019.475-V y cuenta ES03 7628 1107 7600"),
        ("it", "la letteratura del Mezzogiorno nel primo Novecento, art. 2429, co. 2"),
    ],
)
def test_labels_names_and_pronouns_are_not_values(language, text):
    assert describe_values(text, language) == []


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("paragraph", "12", []),
        ("paragraph", "Consolidated statements of income 45", []),
        ("footnote", "4 https://example.org", []),
        ("paragraph", "The number of stores is 45.", ["45"]),
    ],
)
def test_a_page_or_note_number_is_known_by_its_place_in_the_block(kind, text, expected):
    conventions = DocumentConventions(["Annual report", text], load_lexicon("en"))
    assert [value.value for value in values_in_block(1, Block(kind, text), conventions)] == expected


@pytest.mark.parametrize(
    ("number_format", "date_order", "expected"),
    [
        ("decimal_point", "month_first", ["1250", "12000", "2021-03-04", "7.5", "2021-04-25"]),
        ("decimal_comma", "day_first", ["1.25", "12", "2021-04-03", "7.5", "2021-04-25"]),
    ],
)
def test_settings_decide_the_values_that_have_two_readings(tmp_path, number_format, date_order, expected):
    path = tmp_path / "order.txt"
    path.write_text("We bought 1,250 kg for 12,000 euros on 03/04/2021, and paid 7.5 euros more on 25/04/2021.")
    settings = {"annotate.enabled": False, "values.number_format": number_format, "values.date_order": date_order}
    values = corpus.process(path, settings=settings).values
    assert [(value.value, value.ambiguous) for value in values] == [(value, False) for value in expected]
