from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.config import LayoutSettings
from corpus.stages.layout.model.mirror import mirror_page
from corpus.stages.layout.page_layout import PageLayout, decode_text
from corpus.stages.read.pdf.pdfium import PdfiumFile
from tests.support import Sheet, structure_of, texts_of

FULL_LINE = "the quick brown fox jumps over the lazy dog"


def column_lines(name, lines=5):
    return [f"{name} quick brown fox jumps over the lazy dog", *[FULL_LINE] * (lines - 2), "and it ends."]


def first_words(sheet):
    return [text.split()[0] for text in texts_of(sheet.pdf())]


def test_a_title_over_two_columns_comes_first_and_then_each_column():
    sheet = Sheet().text(310, 150, *column_lines("Third")).text(310, 230, *column_lines("Fourth"))
    sheet.text(50, 230, *column_lines("Second")).text(50, 150, *column_lines("First"))
    sheet.text(100, 110, "Title that runs across both of the columns", size=20)
    assert first_words(sheet) == ["Title", "First", "Second", "Third", "Fourth"]


def test_columns_drawn_one_row_at_a_time_are_read_column_by_column():
    sheet = Sheet()
    for row, lines in enumerate(
        zip(column_lines("Left", 8), column_lines("Middle", 8), column_lines("Right", 8), strict=True)
    ):
        for x, line in zip((30, 215, 400), lines, strict=True):
            sheet.text(x, 200 + 10 * row, line, size=8)
    assert texts_of(sheet.pdf()) == [" ".join(column_lines(name, 8)) for name in ("Left", "Middle", "Right")]


def test_an_indent_starts_a_paragraph():
    sheet = (
        Sheet()
        .text(50, 200, "The" + FULL_LINE[3:], FULL_LINE, FULL_LINE[:-1] + ".")
        .text(65, 236, "Next" + FULL_LINE[3:-4])
    )
    assert first_words(sheet.text(50, 248, FULL_LINE, "and ends.")) == ["The", "Next"]


def test_double_spacing_is_one_paragraph():
    assert first_words(Sheet().text(50, 200, *column_lines("One"), *column_lines("Two"), pitch=2.3)) == ["One", "Two"]


def test_a_loosely_justified_line_stays_in_its_paragraph():
    sheet = (
        Sheet().text(50, 200, FULL_LINE).text(50, 212, "extraordinarily wide gaps", wordSpace=42).text(50, 224, "end.")
    )
    assert texts_of(sheet.pdf()) == [f"{FULL_LINE} extraordinarily wide gaps end."]


def test_a_sentence_interrupted_by_furniture_and_a_footnote_is_one_paragraph():
    sheet = (
        Sheet()
        .text(50, 40, "Annual report")
        .text(50, 680, "The" + FULL_LINE[3:], FULL_LINE, FULL_LINE[:-5] + " respon-")
    )
    sheet.text(50, 730, "1 A note in small type.", size=7).text(300, 780, "7").page()
    sheet.text(50, 40, "Annual report").text(50, 100, "sibility is all ours.").text(300, 780, "8")
    blocks = structure_of(sheet.pdf()).blocks
    assert [(block.kind, block.text) for block in blocks if block.zone == "furniture"] == [
        ("page_header", "Annual report"), ("page_footer", "7"), ("page_header", "Annual report"), ("page_footer", "8"),
    ]  # fmt: skip
    paragraph = blocks[1]
    assert paragraph.text.endswith("responsibility is all ours.")
    assert [box.page for box in paragraph.boxes] == [1, 1, 1, 2]
    assert paragraph.text[paragraph.boxes[-1].start : paragraph.boxes[-1].end] == "sibility is all ours."


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("respon-", "sibility", "responsibility"),
        ("Peni-", "sola", "Penisola"),
        ("post-", "war", "post-war"),
        ("B2-", "agonist", "B2-agonist"),
        ("1990-", "1995", "1990-1995"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("pre-", "and post-tax", "pre- and post-tax"),
        ("thous-", "and times", "thousand times"),
        ("two-", "to five-year", "two- to five-year"),
        ("https://example.org/long-", "term", "https://example.org/long-term"),
    ],
)
def test_a_line_end_hyphen_stays_only_if_it_belongs_to_the_word(end, start, joined):
    sheet = Sheet().text(50, 300, f"In the post-war years, pre- and post-tax, it was {end}", f"{start} again.")
    assert texts_of(sheet.pdf()) == [f"In the post-war years, pre- and post-tax, it was {joined} again."]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Los cuidados que recibieron los pacientes en los periodos pre-", "y postoperatorio fueron los mismos."),
        ("Die Firma hat seit vielen Jahren eine Abteilung für den Ein-", "sowie Verkauf von gebrauchten Booten."),
        ("Het bedrijf heeft al vele jaren een eigen afdeling voor de in-", "en verkoop van gebruikte boten."),
    ],
)
def test_a_suspended_hyphen_stays_in_any_language(first, second):
    assert texts_of(Sheet().text(50, 300, first, second).pdf()) == [f"{first} {second}"]


def test_a_german_compound_loses_its_line_end_hyphen():
    lines = ["Der Hafen und die Verwaltung haben sich im Sommer mit der Hafen-", "verwaltung der Stadt geeinigt."]
    assert "der Hafenverwaltung der" in texts_of(Sheet().text(50, 300, *lines).pdf())[0]


def test_a_compound_of_short_words_keeps_its_line_end_hyphen():
    lines = [
        "The two ships have a respon-",
        "sibility, a responsibility to give way on the two-",
        "way route, face-",
        "to-face.",
    ]
    assert "the two-way route, face-to-face." in texts_of(Sheet().text(50, 300, *lines).pdf())[0]


def test_a_sentence_continues_after_the_notes_at_the_foot_of_a_first_page():
    sheet = Sheet().text(50, 600, "The" + FULL_LINE[3:], FULL_LINE, FULL_LINE)
    sheet.text(50, 670, "Corresponding author: Ada Ruiz.").text(50, 700, "Copyright 2020 by the authors.").page()
    assert texts_of(sheet.text(50, 100, "and sleeps.").pdf())[0].endswith("lazy dog and sleeps.")


@given(
    st.lists(
        st.tuples(st.integers(0, 9), st.integers(0, 59), st.sampled_from([6, 8, 10])),
        min_size=1,
        unique_by=lambda word: word[:2],
    )
)
def test_scattered_words_are_each_kept_once(words):
    sheet = Sheet()
    for x, y, size in words:
        sheet.text(30 + 55 * x, 40 + 12 * y, f"w{x}x{y}", size=size)
    blocks = structure_of(sheet.pdf()).blocks
    assert sorted(word for block in blocks for word in block.text.split()) == sorted(f"w{x}x{y}" for x, y, _ in words)


def test_a_mirrored_page_has_the_same_phrases_with_their_text_reversed():
    with closing(PdfiumFile(Sheet().text(50, 200, "ab cd").text(300, 200, "ef").pdf(), "")) as pdf:
        layout = PageLayout(pdf.page(1), LayoutSettings())
    view = mirror_page(layout)
    assert [decode_text(view.codes[start:end].copy()) for start, end in view.phrases[["start", "end"]]] == [
        "dc ba",
        "fe",
    ]
    assert view.phrases["next"].tolist() == [-1, 0]
    assert view.phrases["right"].tolist() == pytest.approx([layout.width - 50, layout.width - 300])
    assert np.array_equal(mirror_page(view).phrases["first_word"], layout.phrases["first_word"])
