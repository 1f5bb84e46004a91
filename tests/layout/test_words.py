import pytest

from corpus.stages.layout.bidi import to_logical_order
from tests.support import Sheet, raw_pdf, stream, structure_of, texts_of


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


def mapped_font(name, **characters):
    """Return the resources and objects for a font /F whose letters stand for other characters."""
    pairs = "".join(f"<{ord(key):02x}><{text.encode('utf-16-be').hex()}>" for key, text in characters.items())
    cmap = f"begincmap 1 begincodespacerange<00><ff>endcodespacerange {len(characters)} beginbfchar{pairs}endbfchar"
    entries = b"/BaseFont/%s/FontDescriptor<</FontName/%s>>/FirstChar 97/Widths[%s]" % (name, name, b"500 " * 26)
    font = b"/Font<</F<</Type/Font/Subtype/Type1/ToUnicode 5 0 R%s>>>>" % entries
    return font, [stream(f"{cmap} endcmap".encode())]


def test_a_space_that_the_next_letter_covers_after_a_ligature_is_no_space(engine):
    assert read_texts(b"[(the \\256 ) 278 (rst sta\\256 left)] TJ", engine) == ["the first stafi left"]


def test_runs_that_complete_each_other_are_merged(engine):
    assert read_texts(b"[(cost 1) -278 (9 m)] TJ 27.23 0 Td (.) Tj", engine) == ["cost 1.9 m"]
    assert read_texts(b"[(44) -278 (67 north)] TJ 0 0 Td (44.67 north) Tj", engine) == ["44.67 north"]


def test_a_narrow_space_that_is_drawn_separately_is_kept(engine):
    assert read_texts(b"(two) Tj 15.56 0 Td ( ) Tj 0.6 0 Td (words) Tj", engine) == ["two words"]


def test_the_overhang_of_an_italic_f_does_not_hide_a_space():
    font = b"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Times-Italic>>>>"
    assert read_texts(b"(of) Tj 9.6 0 Td (Labour) Tj", "pdfium", font) == ["of Labour"]


def test_raised_text_is_an_exponent_or_a_separate_mark(engine):
    raised = b"(%s) Tj /F 6 Tf 4 Ts (%s) Tj /F 10 Tf 0 Ts "
    content = b"".join(raised % pair for pair in [(b"4.5 x 10", b"-3"), (b" said Huang", b"a"), (b" on the 1", b"st")])
    assert read_texts(content, engine) == ["4.5 x 10⁻³ said Huang a on the 1st"]


def test_slanted_labels_do_not_fuse(engine):
    labels = b"".join(b".7 .7 -.7 .7 %d 400 Tm (%d.50) Tj " % (100 + 16 * k, k) for k in range(3))
    assert " ".join(read_texts(labels, engine)).split() == ["0.50", "1.50", "2.50"]


def test_the_private_codes_of_the_symbol_font_become_its_signs(engine):
    font, objects = mapped_font(b"SymbolMT", m="\uf06d", l="\uf0a3")
    data = raw_pdf(b"BT /F 10 Tf 100 400 Td (lm) Tj ET", font, objects)
    assert texts_of(data, read__pdf_engine=engine)[0].replace("µ", "μ") == "≤μ"


@pytest.mark.parametrize(("drawn", "word"), [(b"abcd", "ولاية"), (b"afghe", "مدنين")])
def test_arabic_letters_and_ligatures_keep_their_order(engine, drawn, word):
    letters = {"a": word[-1], "b": "ي", "c": "لا", "d": "و", "e": "م", "f": "ي", "g": "ن", "h": "د"}
    font, objects = mapped_font(b"Helvetica", **letters)
    data = raw_pdf(b"BT /F 10 Tf 100 400 Td (%s) Tj ET" % drawn, font, objects)
    assert texts_of(data, read__pdf_engine=engine) == [word]


def test_the_unnamed_signs_of_tex_do_not_become_letters():
    font = b"/BaseFont/CMEX10/FontDescriptor<</FontName/CMEX10/Flags 4>>/FirstChar 88/Widths[900]"
    resources = b"/Font<</F<</Type/Font/Subtype/Type1%s/Encoding<</Differences[88/summationdisplay]>>>>>>" % font
    assert read_texts(b"(X) Tj", "pdfium", resources) == ["∑"]


def test_spaced_digits_stay_one_number_and_tight_words_stay_apart(engine):
    assert read_texts(b"1.7 Tc (434) Tj 0 Tc ( boats) Tj", engine) == ["434 boats"]
    assert read_texts(b"[(compared ) 160 (with) -118 (those)] TJ", engine) == ["compared with those"]
