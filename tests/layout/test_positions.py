"""A span of text is found where it is printed."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfbase.pdfmetrics import stringWidth

from corpus.model.document import Box
from corpus.places import boxes_in_block, boxes_of
from corpus.stages.layout.alignment import CHARACTER, LINE_BOX, align_lines
from corpus.store.rows import to_document, to_rows
from tests.layout.test_words import mapped_font
from tests.support import ENGLISH, HEIGHT, Sheet, raw_pdf, structure_of


def find(data, text, **settings):
    """Return the boxes of a text, after a way through the store."""
    document = to_document(to_rows([structure_of(data, **settings)], [""]))
    block = next(block for block in document.blocks if text in block.text)
    start = block.text.index(text)
    return boxes_in_block(block, start, start + len(text))


def sides(boxes):
    return [(box.left, box.right) for box in boxes]


def printed_at(x, line, text, font="Helvetica"):
    left = x + stringWidth(line[: line.index(text)], font, 10)
    return pytest.approx((left, left + stringWidth(text, font, 10)), abs=0.6)


@pytest.mark.parametrize("engine", ["pdfium", "pdfminer"])
@pytest.mark.parametrize("font", ["Courier", "Times-Roman"])
@pytest.mark.parametrize(
    "line",
    ["con D.N.I. número 12345678Z" + "-" * 50, "-" * 20 + "12345678Z, vecina de Lugo", "– Titular 12345678Z aquí"],
)
def test_filler_dashes_and_bullets_do_not_move_a_word(line, font, engine):
    word = re.search("12345678Z,?", line)[0]
    data = Sheet().text(50, 200, line, font=font).pdf()
    assert sides(find(data, word, read__pdf_engine=engine)) == [printed_at(50, line, word, font)]


def test_a_word_that_is_hyphenated_over_a_page_has_a_box_on_each():
    first, second = "and so the members of the committee agreed that the whole respon-", "sibility was theirs."
    sheet = Sheet().text(50, 600, first[:-8] + " matters", first[:-8] + " of it is", first).page().text(50, 200, second)
    boxes = find(sheet.pdf(), "responsibility")
    assert [box.page for box in boxes] == [1, 2]
    assert sides(boxes) == [printed_at(50, first, "respon"), printed_at(50, second, "sibility")]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_word_is_found_on_a_rotated_page(rotation):
    data = raw_pdf(b"BT /F 10 Tf 100 400 Td (%s) Tj ET" % ENGLISH.encode(), page=b"/Rotate %d" % rotation)
    left, right = printed_at(100, ENGLISH, "Tuesday").expected
    expected = {
        0: (left, 392, right, 402),
        90: (398, left, 408, right),
        180: (600 - right, 398, 600 - left, 408),
        270: (392, 600 - right, 402, 600 - left),
    }
    assert find(data, "Tuesday")[0][1:5] == pytest.approx(expected[rotation], abs=0.6)


@pytest.mark.parametrize(
    ("letters", "drawn", "text", "expected"),
    [
        ({"a": "א", "b": "ב", "c": "ג"}, b"(ccc) -500 (bb) -500 (ba)", "אב", (135, 145)),
        ({"a": "א", "b": "ב", "c": "ג"}, b"(ccc) -500 (bb) -500 (ba)", "בב גגג", (100, 130)),
        ({"a": "א", "b": "ב", "c": "ג"}, b"(ccc) -500 (bb) -500 (ba)", "א", (140, 145)),
        ({"a": "ﬃ", "b": "o", "c": "x"}, b"(bab) -500 (ba) -500 (cc)", "xx", (135, 145)),
        ({"a": "ﬃ", "b": "o", "c": "x"}, b"(cc) -500 (ba) -500 (cc)", "offi", (115, 125)),
        ({"a": "e\u0301", "b": "o", "c": "x"}, b"(cc) -500 (ba) -500 (cc)", "oé", (115, 125)),
        ({"a": "日", "b": "本", "c": "1"}, b"(acccccba)", "本", (130, 135)),
    ],
)
def test_reordered_and_normalised_text_keeps_its_place(letters, drawn, text, expected):
    data = raw_pdf(b"BT /F 10 Tf 100 400 Td [%s] TJ ET" % drawn, *mapped_font(b"Helvetica", **letters))
    assert sides(find(data, text)) == [pytest.approx(expected, abs=1)]


def test_a_span_of_a_table_is_found_in_its_cell():
    sheet, rows = Sheet(), [("Item", "Price"), ("Green apples", "12"), ("Little ripe figs", "7")]
    sheet.canvas.grid([50, 200, 300], [HEIGHT - 186 - 20 * row for row in range(4)])
    for row, (label, price) in enumerate(rows):
        sheet.text(54, 200 + 20 * row, label).text(204, 200 + 20 * row, price)
    boxes = find(sheet.pdf(), "figs\t7")
    assert sides(boxes) == [printed_at(54, rows[2][0], "figs"), printed_at(204, "7", "7")]
    assert [box.bottom for box in boxes] == [242, 242]


def test_text_without_lines_gets_its_whole_box():
    assert find(Sheet().text(50, 200, ENGLISH).pdf(), "Tuesday", layout__enabled=False)[0][1:5] == (0, 0, 600, 800)


def test_a_box_without_edges_gives_an_estimate():
    assert sides(boxes_of("aa bb", [Box(1, 0, 0, 233, 10, 0, 5)], 3, 5)) == [pytest.approx((131, 233))]


@given(st.text("ab 日", max_size=12), st.text("ab 日", max_size=12))
def test_any_alignment_gives_boxes_inside_the_line(text, printed):
    characters = np.array([(ord(sign), k, k + 1) for k, sign in enumerate(printed)], CHARACTER)
    lines = np.array([(0, len(printed), 0, len(text), 0, len(printed), 0)], LINE_BOX)
    edges = bytes(align_lines(lines, characters, np.frombuffer(text.encode("utf-32-le"), np.uint32))).decode().strip()
    line = Box(1, 0, 0, len(printed), 1, 0, len(text), None, edges)
    for start, sign in enumerate(text):
        (box,) = boxes_of(text, [line], start, start + 1)
        assert -1e-9 <= box.left <= box.right + 1e-9 <= len(printed) + 2e-9
        if sign != " " and text in printed:
            assert box.left == pytest.approx(printed.index(text) + start, abs=0.02)
