import pytest

from corpus.stages.layout.bidi import to_logical_order
from tests.support import Sheet, raw_pdf, structure_of, texts_of


@pytest.fixture(params=["pdfium", "pdfminer"])
def engine(request):
    return request.param


def read_texts(content, engine, resources=b"", **settings):
    return texts_of(raw_pdf(b"BT /F 10 Tf 100 400 Td %s ET" % content, resources), read__pdf_engine=engine, **settings)


def test_a_gap_is_a_space_and_kerning_is_not(engine):
    assert read_texts(b"[(W) 80 (ide) -250 (g) -40 (ap)] TJ", engine) == ["Wide gap"]


def test_a_larger_word_gap_setting_joins_words(engine):
    assert read_texts(b"[(Wide) -250 (gap)] TJ", engine, layout__word_gap=0.3) == ["Widegap"]


def test_letter_spacing_does_not_split_words(engine):
    assert read_texts(b"3 Tc (ANNUAL REPORT) Tj", engine) == ["ANNUAL REPORT"]


def test_ligatures_become_letters(engine):
    assert read_texts(b"(\256ne \257our) Tj", engine) == ["fine flour"]


def test_accents_drawn_as_separate_glyphs_are_composed(engine):
    assert read_texts(b"[(citta) 440 (\301) -400 (Arag) -110 (\302) 440 (on)] TJ", engine) == ["città Aragón"]


def test_bold_faked_by_overprinting_gives_each_letter_once(engine):
    each_twice = b"".join(
        b"[(%c) %d (%c)] TJ " % (letter, width - 30, letter)
        for letter, width in zip(b"ball", (556, 556, 222, 222), strict=True)
    )
    assert read_texts(each_twice, engine) == ["ball"]
    assert read_texts(b"(a tall wall) Tj 0.3 0 Td (a tall wall) Tj", engine) == ["a tall wall"]


def test_a_drop_cap_belongs_to_its_word(engine):
    sheet = Sheet().text(50, 312, "O", size=28).text(73, 300, "nce there was a king who", "had three daughters and a")
    assert texts_of(sheet.text(50, 324, "very small kingdom to share.").pdf(), read__pdf_engine=engine) == [
        "Once there was a king who had three daughters and a very small kingdom to share."
    ]


def test_rotated_text_is_read_and_its_box_is_on_the_displayed_page(engine):
    data = raw_pdf(b"BT /F 10 Tf 0 1 -1 0 100 400 Tm (Going up) Tj ET")
    (block,) = structure_of(data, read__pdf_engine=engine).blocks
    assert block.text == "Going up"
    assert block.boxes[0][1:5] == pytest.approx((92, 359, 102, 400), abs=1)


def test_right_to_left_text_is_put_in_reading_order():
    assert to_logical_order("2024 תנשב Corpus 2 תא ונינב") == "בנינו את Corpus 2 בשנת 2024"
    assert to_logical_order("The word םולש means peace") == "The word שלום means peace"
