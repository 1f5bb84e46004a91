import time
from datetime import date
from decimal import Decimal
from itertools import pairwise

import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, format_percent
from hypothesis import example, given
from hypothesis import strategies as st
from num2words import num2words

from corpus.stages.check.values import is_valid_value
from tests.support import describe_values, values_in

LANGUAGES = st.sampled_from(["en", "es", "it"])


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "$1.1b", "money 1100000000 USD"),
        ("en", "3.2 × 10⁶", "number 3200000"),
        ("en", "4.5 x 10⁻³ kg", "quantity 0.0045 kg"),
        ("en", "10^5 litres", "quantity 100000 l"),
        ("es", "2,5·10^(−2) kg", "quantity 0.025 kg"),
        ("en", "$4.7million", "money 4700000 USD"),
        ("en", "6.3p", "money 0.063 GBP"),
        ("en", "€66,000,000", "money 66000000 EUR"),
        ("en", "$(0.16)", "money -0.16 USD"),
        ("en", "−£8m", "money -8000000 GBP"),
        ("en", "thirteen dollars and forty-five cents", "money 13.45 USD"),
        ("en", "200 francs", "money 200 ?"),
        ("en", "$l8,3O0.OO", "money 18300 USD ?"),
        ("en", "5.2%", "percent 0.052"),
        ("en", "-2perc", "percent -0.02"),
        ("en", "25 basis points", "percent 0.0025"),
        ("en", "two and a half million", "number 2500000"),
        ("en", "1,23,456", "number 123456"),
        ("en", "3 mg/kg", "quantity 3 mg/kg"),
        ("en", "190,000 square metres", "quantity 190000 m2"),
        ("en", "12th March 2015", "date 2015-03-12"),
        ("en", "March 2015", "date 2015-03"),
        ("en", "June 30", "date --06-30"),
        ("en", "Good Friday 2021", "date 2021-04-02"),
        ("en", "half past seven in the evening", "time 19:30:00"),
        ("en", "12:15 a.m.", "time 00:15:00"),
        ("en", "thirty (30) business days", "duration P30D working"),
        ("en", "thirty (60) days", "duration P30D ?"),
        ("en", "2 hours 30 minutes", "duration PT2H30M"),
        ("es", "ciento veintiséis metros sesenta y tres decímetros cuadrados", "quantity 126.63 m2"),
        ("es", "dos hectáreas, tres áreas y cinco centiáreas", "quantity 2.0305 ha"),
        ("es", "diez de febrero de dos mil veinticinco", "date 2025-02-10"),
        ("es", "mil ochocientos setenta y dos", "number 1872"),
        ("es", "12 euros con 30 céntimos", "money 12.3 EUR"),
        ("es", "USD 40 millones", "money 40000000 USD"),
        ("es", "1,17 mil millones de euros", "money 1170000000 EUR"),
        ("es", "dos enteros y treinta y cinco centésimas por ciento", "percent 0.0235"),
        ("es", "8 menos cuarto de la tarde", "time 19:45:00"),
        ("es", "2019-03-04", "date 2019-03-04"),
        ("it", "lunedì 4 marzo 2019", "date 2019-03-04"),
        ("it", "euro 1.250,50", "money 1250.5 EUR"),
        ("it", "centottantatremila", "number 183000"),
        ("it", "due anni e mezzo", "duration P2.5Y"),
        ("de", "2019-03-04", "date 2019-03-04"),
    ],
)
def test_a_value_has_its_span_its_number_and_its_unit(language, text, expected):
    assert describe_values(f"xx {text}, yy", language) == [expected]
    assert values_in(f"xx {text}, yy", language)[0].text == text


@pytest.mark.parametrize(
    "text",
    [
        "See Section 5.2 and Articles 3, 4 and 7 of the treaty.",
        "Call (408) 996-1010, +34 600 123 456 or 555-0100 today.",
        "as shown before [3, 12-14] for COVID-19 in Form 10-K",
        "under Regulation 2016/679 at https://example.org/a/12?b=3",
        "no one can say that the twenty-first session had a second look",
        "The server is 192.168.1.2, and the account 00123.",
        "about two thirds of them",
        "either 2^16 or √2",
        "Introduction .......... 14",
    ],
)
def test_names_and_codes_are_not_amounts(text):
    assert describe_values(text) == []


def test_a_language_without_a_data_file_gets_no_amounts():
    assert describe_values("Der Umsatz betrug 5 Millionen Euro.", "de") == []


def test_the_ends_of_a_range_share_scale_and_unit():
    assert describe_values("of $2.1 to $2.3 billion") == ["money 2100000000 USD", "money 2300000000 USD"]
    assert describe_values("by 5-10 km") == ["quantity 5 km", "quantity 10 km"]
    assert describe_values("from $900 to $1.2 billion") == ["money 900 USD", "money 1200000000 USD"]
    assert describe_values("in 2019 $5 was paid") == ["date 2019", "money 5 USD"]


def test_separators_follow_the_language_and_then_the_document():
    assert describe_values("it is 1,250") == describe_values("son 1.250", "es") == ["number 1250"]
    assert describe_values("it is 1.250") == describe_values("son 1,250", "es") == ["number 1.25"]
    assert describe_values("son 1,250 de 3,400,000.50", "es")[0] == "number 1250"
    assert describe_values("son 1,250 de 3,400,000 o 2.500.000", "es")[0] == "number 1.25 ?"


def test_day_and_month_follow_the_language_and_then_the_document():
    assert describe_values("el 03/04/2021", "es") == ["date 2021-04-03"]
    assert describe_values("on 03/04/2021") == ["date 2021-03-04 ?"]
    assert describe_values("on 03/04/2021 and 25/04/2021")[0] == "date 2021-04-03"
    assert describe_values("on 03/04/2021 and 9 May 2021")[0] == "date 2021-04-03"
    assert describe_values("on 31/02/2021") == []


def test_a_dollar_is_the_one_that_the_document_declares():
    assert describe_values("All amounts are in Canadian dollars. It cost $5, or US$4.") == [
        "money 5 CAD",
        "money 4 USD",
    ]
    assert describe_values("It cost $5. We also hold Canadian dollars and US dollars.") == ["money 5 USD"]


@pytest.mark.parametrize(
    ("text", "language", "values"),
    [
        ("millecentodue euro", "it", ["money 1102 EUR"]),
        ("One Million, Twenty-Five Thousand, Five Hundred Dollars", "en", ["money 1025500 USD"]),
        ("ten thousand, five of whom", "en", ["number 10000", "number 5"]),
        ("two million, three million", "en", ["number 2000000", "number 3000000"]),
    ],
)
def test_a_number_continues_after_a_scale_word_only_with_a_smaller_term(text, language, values):
    assert [description.removesuffix(" ambiguous") for description in describe_values(text, language)] == values


@given(LANGUAGES, st.integers(2, 10**13))
@example("it", 1_000_001)
def test_number_words_round_trip(language, number):
    # num2words misspells "diciotto".
    words = num2words(number, lang=language).replace(",", "").replace("dicotto", "diciotto")
    assert describe_values(f"{words} kg", language) == [f"quantity {number} kg"]


@given(LANGUAGES, st.decimals(-(10**12), 10**12, places=2), st.sampled_from(["EUR", "GBP", "CHF"]))
def test_formatted_amounts_round_trip(language, number, code):
    for text, kind, unit in (
        (format_currency(number, code, locale=language), "money", code),
        (format_percent(number, locale=language), "percent", None),
        (f"{format_decimal(number, locale=language)} km", "quantity", "km"),
    ):
        (value,) = values_in(f"xx {text} yy", language)
        assert (value.kind, Decimal(value.value), value.unit) == (kind, number, unit), text


@given(LANGUAGES, st.dates(date(1700, 1, 1), date(2150, 1, 1)), st.sampled_from(["medium", "long", "full"]))
def test_formatted_dates_round_trip(language, day, style):
    assert describe_values(f"xx {format_date(day, style, locale=language)} yy", language) == [f"date {day}"]


_FRAGMENTS = "$ € ( ) - – / : . , % 0 1 12 31 2020 1,250 1.5 ½ ² ٣ 999999999999999999999999"
_FRAGMENTS += " a one half and y un mil million to per may de las alle m p h pm day cento"
_FRAGMENTS += " × 10 e ⁻ ⁶ ^ FY ' al euros 12,000 4.20 NHS Page of"


@given(
    LANGUAGES, st.lists(st.tuples(st.sampled_from(_FRAGMENTS.split()), st.sampled_from(["", " ", " "])), max_size=120)
)
def test_any_text_gives_valid_values_in_order(language, parts):
    values = values_in("".join(fragment + gap for fragment, gap in parts), language)
    assert all(is_valid_value(value.kind, value.value, value.unit) for value in values)
    assert all(a.end <= b.start for a, b in pairwise(values))


@pytest.mark.parametrize(
    "fragment",
    ["1", "1,", "1-", "1 ", "$", "$l", "one ", "mil y ", "[1, ", "1 to ", "(", "cento", "1:", "a ", "1) ", "1, "],
)
def test_no_text_makes_matching_superlinear(fragment):
    def measure_seconds(count):
        start = time.process_time()
        for language in ("en", "es", "it"):
            values_in(fragment * count, language)
        return time.process_time() - start

    measure_seconds(1)
    assert measure_seconds(3200) < 24 * measure_seconds(400) + 0.2  # Quadratic time would make it 64 times as slow.
