import pytest

from corpus.places import boxes_of
from tests.layout.test_tables import FRUIT, draw_table
from tests.support import HEIGHT, Sheet, raw_pdf, stream, structure_of, texts_of

BOLD = "Helvetica-Bold"
TEXT = [
    "The harbour was dredged in the spring, and the larger ships came in",
    "during the summer, so that the quays were busier than they had been",
    "for many years before.",
]


def read_blocks(sheet, **settings):
    return structure_of(sheet.pdf(), **settings).blocks


def draw_sections(*headings, **style):
    sheet = Sheet()
    for number, heading in enumerate(headings):
        sheet.text(50, 160 + 80 * number, heading, **style).text(50, 180 + 80 * number, *TEXT)
    return sheet


def test_numbering_sets_heading_levels_and_each_block_has_its_section():
    sheet = draw_sections("A. Ships", "1. Ferries", "2. Tankers", "B. Quays", font=BOLD).text(
        50, 110, "The Harbour", size=20
    )
    title, *rest = read_blocks(sheet)
    assert (title.kind, title.section) == ("title", [])
    assert [block.level for block in rest if block.kind == "heading"] == [1, 2, 2, 1]
    assert [block.section for block in rest[4:]] == [["A. Ships"], ["A. Ships", "2. Tankers"], [], ["B. Quays"]]


def test_font_size_sets_heading_levels():
    sheet = Sheet()
    for number, size in enumerate((16, 13, 13, 16)):
        sheet.text(50, 160 + 80 * number, "Of ships", size=size).text(50, 180 + 80 * number, *TEXT)
    assert [block.level for block in read_blocks(sheet) if block.kind == "heading"] == [1, 2, 2, 1]


@pytest.mark.parametrize("engine", ["pdfium", "pdfminer"])
def test_the_outline_identifies_headings_that_look_like_body_text(engine):
    sheet = draw_sections("ships and boats", "small ferries")
    for level, title in enumerate(("Ships and boats", "Small ferries")):
        sheet.canvas.bookmarkPage(title)
        sheet.canvas.addOutlineEntry(title, title, level)
    assert [block.level for block in read_blocks(sheet, read__pdf_engine=engine)] == [1, None, 2, None]


def test_tags_identify_headings_that_look_like_body_text():
    body = b" T* ".join(b"(%s) Tj" % line.encode() for line in TEXT)
    content = b"BT /F 10 Tf 12 TL 50 600 Td /H1 <</MCID 0>> BDC (Of the ships) Tj EMC 0 -24 Td %s ET" % body
    tree = [b"<</Type/StructTreeRoot/K[6 0 R]/ParentTree<</Nums[0[6 0 R]]>>>>", b"<</S/H1/P 5 0 R/Pg 3 0 R/K 0>>"]
    tagged = raw_pdf(
        content, objects=tree, page=b"/StructParents 0", root=b"/MarkInfo<</Marked true>>/StructTreeRoot 5 0 R"
    )
    assert [structure_of(data).blocks[0].kind for data in (raw_pdf(content), tagged)] == ["paragraph", "heading"]


def test_nested_list_items_get_their_levels():
    sheet = (
        Sheet()
        .text(50, 150, *TEXT)
        .text(60, 200, "1. Ferries may enter:")
        .text(80, 214, "a) by day", "b) by night", pitch=1.4)
    )
    sheet.text(60, 242, "2. Tankers").text(95, 256, "oil").canvas.circle(85, HEIGHT - 253, 1.5, fill=1)
    assert [(block.kind, block.level, block.text) for block in read_blocks(sheet)[1:]] == [
        ("list_item", level, text)
        for level, text in (
            (1, "1. Ferries may enter:"),
            (2, "a) by day"),
            (2, "b) by night"),
            (1, "2. Tankers"),
            (2, "oil"),
        )
    ]


def test_a_footnote_and_its_mark_stay_out_of_words_and_numbers():
    content = b"""BT /F 10 Tf 12 TL 50 600 Td (The harbour was dredged in the spring, for 250) Tj /F 6 Tf 4 Ts (1) Tj
    /F 10 Tf 0 Ts ( euros a m) Tj /F 6 Tf 4 Ts (2) Tj /F 10 Tf 0 Ts T* (of its floor, and all was well.) Tj
    0 -450 Td /F 5 Tf 3 Ts (1) Tj /F 8 Tf 0 Ts (Before tax.) Tj ET"""
    text, note = structure_of(raw_pdf(content)).blocks
    assert "for 250 ¹ euros a m² of" in text.text
    assert (note.kind, note.text) == ("footnote", "¹ Before tax.")


def test_a_caption_is_linked_to_its_table_and_a_mention_is_not_a_caption():
    sheet = Sheet().text(50, 120, "Table 1 shows the fruit.").text(50, 190, "Table 1: Fruit landed")
    found = read_blocks(draw_table(sheet, FRUIT, rules="hv"))
    assert [(block.kind, block.caption_of) for block in found] == [("paragraph", None), ("caption", 2), ("table", None)]


def test_a_sentence_continues_after_a_caption():
    sheet = Sheet().text(50, 660, *TEXT[:2]).page().text(50, 200, "Figure 2. The north quay").text(50, 260, TEXT[2])
    assert texts_of(sheet.pdf()) == [" ".join(TEXT), "Figure 2. The north quay"]


def test_code_keeps_its_lines_and_an_equation_is_marked():
    sheet = Sheet().text(50, 150, *TEXT).text(50, 210, "for ship in harbour:", "print(ship)", font="Courier")
    _, code, equation = read_blocks(sheet.text(200, 270, "y = 2x + f(t)"))
    assert (code.kind, code.text, equation.kind) == ("code", "for ship in harbour:\nprint(ship)", "equation")


def test_the_header_and_page_number_of_a_single_page_are_found():
    sheet = Sheet().text(50, 40, "Harbour Review", size=8).text(50, 120, *TEXT).text(300, 770, "17")
    assert [block.kind for block in read_blocks(sheet)] == ["page_header", "paragraph", "page_footer"]


def test_line_numbers_watermarks_and_stamps_stay_out_of_sentences():
    sheet = Sheet()
    for number in range(18):
        sheet.text(25, 150 + 12 * number, str(number + 1)).text(50, 150 + 12 * number, TEXT[number % 3])
    sheet.canvas.rotate(45)
    sheet.text(450, 600, "DRAFT", size=60).canvas.rotate(45)
    assert texts_of(sheet.text(300, 1380, "Received on 3 May").pdf()) == [" ".join(TEXT)] * 6


def test_spaced_capitals_are_joined_and_filler_dashes_are_removed():
    lines = [
        "------ C O M P A R E C E N ------",
        "Don Pedro Ruiz, vecino de Madrid,",
        "mayor de edad. ------------------",
    ]
    sheet = (
        Sheet().text(90, 200, lines[0], font="Courier-Bold").text(90, 224, *lines[1:] * 2, font="Courier", pitch=2.4)
    )
    assert [(block.kind, block.text) for block in read_blocks(sheet)] == [
        ("heading", "COMPARECEN"),
        *[("paragraph", "Don Pedro Ruiz, vecino de Madrid, mayor de edad.")] * 2,
    ]


@pytest.mark.parametrize("engine", ["pdfium", "pdfminer"])
def test_form_values_are_read_at_the_position_of_their_fields(engine):
    sheet = Sheet().text(50, 300, "Name:").text(70, 350, "I agree")
    sheet.canvas.acroForm.textfield(value="Ada Ruiz", x=85, y=HEIGHT - 305, height=16)
    sheet.canvas.acroForm.checkbox(checked=True, x=50, y=HEIGHT - 353, size=12)
    assert texts_of(sheet.pdf(), read__pdf_engine=engine) == ["Name: Ada Ruiz", "☒ I agree"]


@pytest.mark.parametrize("engine", ["pdfium", "pdfminer"])
@pytest.mark.parametrize("wrapper", [b"/Span <</ActualText (fi)>> BDC %s EMC", b"%s"])
def test_a_ligature_without_a_unicode_mapping_is_restored(engine, wrapper):
    unicode_map = stream(b"1 begincodespacerange<00><ff>endcodespacerange 1 beginbfchar <ae><0000> endbfchar")
    font = b"/Font<</F<</Subtype/Type1/BaseFont/Own/ToUnicode 5 0 R/FirstChar 0/Widths[%s]>>>>" % (b"500 " * 256)
    content = b"BT /F 10 Tf 50 400 Td (All of the bene) Tj %s (ts were paid to the workers.) Tj ET" % (
        wrapper % b"(\256) Tj"
    )
    assert texts_of(raw_pdf(content, font, [unicode_map]), read__pdf_engine=engine) == [
        "All of the benefits were paid to the workers."
    ]


def test_the_dictionary_decides_whether_a_line_end_hyphen_stays():
    lines = [
        "The workers of the harbour were all well-",
        "known to the people of the town, and over-",
        "looked by no one at all.",
    ]
    assert texts_of(Sheet().text(50, 300, *lines).pdf()) == [
        "The workers of the harbour were all well-known to the people of the town, and overlooked by no one at all."
    ]


def test_the_line_gap_and_column_gap_settings_change_the_blocks():
    data = Sheet().text(50, 200, *TEXT, pitch=2).pdf()
    assert (len(texts_of(data)), len(texts_of(data, layout__line_gap=1.5))) == (1, 3)
    data = draw_table(Sheet(), FRUIT).pdf()
    assert [structure_of(data, **gap).blocks[0].kind for gap in ({}, {"layout__column_gap": 20})] == [
        "table",
        "paragraph",
    ]


def test_a_word_can_be_located_on_its_page():
    sheet = Sheet().text(50, 200, *TEXT)
    left = 50 + sheet.canvas.stringWidth("during the summer, so that the ")
    (block,) = read_blocks(sheet)
    start = block.text.index("quays")
    (box,) = boxes_of(block.text, block.boxes, start, start + 5)
    assert (box.page, box.left, box.bottom) == (1, pytest.approx(left, abs=0.5), pytest.approx(214))


def test_an_old_page_number_in_the_middle_of_a_page_is_furniture():
    sheet = Sheet().text(50, 200, *TEXT[:2]).text(200, 260, "-12-").text(50, 300, TEXT[2])
    assert texts_of(sheet.pdf()) == [" ".join(TEXT)]


def test_headings_numbered_like_their_pages_are_not_page_headers():
    sheet = Sheet()
    for number in (1, 2, 3):
        sheet.text(50, 100, f"Chapter {number}", size=16).text(50, 140, *TEXT).page()
    assert [block.kind for block in read_blocks(sheet)] == ["heading", "paragraph"] * 3


def test_prose_in_a_monospace_font_is_not_code():
    sheet = (
        Sheet().text(50, 150, *TEXT * 3).text(50, 400, "Under Section 4(a), Buyer pays $____ a day.", font="Courier")
    )
    assert {block.kind for block in read_blocks(sheet)} == {"paragraph"}


def test_a_page_header_whose_text_is_on_only_one_page_is_furniture():
    sheet = Sheet()
    for head in ["Of the ships"] * 4 + ["Of the quays"]:
        sheet.text(50, 60, head, size=12).text(50, 120, *TEXT).page()
    assert [block.kind for block in read_blocks(sheet)] == ["page_header", "paragraph"] * 5


def test_clause_headings_at_the_top_of_each_page_stay_in_the_text():
    sheet, titles = Sheet(), ["1. Definitions", "2. Term", "3. Payment", "4. Notices", "5. Governing Law"]
    for number, title in enumerate(titles):
        sheet.text(50, 80, title, font=BOLD).text(50, 100, *TEXT[number % 2 :]).page()
    assert [block.text for block in read_blocks(sheet) if block.kind == "heading"] == titles


def test_the_title_of_a_financial_statement_is_a_heading():
    rows = [["", "2023", "2022"], ["Revenue", "1,250", "1,100"], ["Costs", "(900)", "(850)"], ["Profit", "350", "250"]]
    sheet = Sheet().text(50, 100, *TEXT).text(170, 170, "CONSOLIDATED STATEMENTS OF INCOME", font=BOLD)
    assert [block.kind for block in read_blocks(draw_table(sheet, rows))] == ["paragraph", "heading", "table"]
