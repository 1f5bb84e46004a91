"""Tests layout analysis on random pages that no typesetter would produce."""

import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.errors import DocumentError
from tests.support import raw_pdf, structure_of

SPECIAL_LENGTHS = [-900, 0, 50, 50, 50.01, 120, 200, 300, 310, 599, 1e6]
COORDINATES = st.sampled_from(SPECIAL_LENGTHS) | st.integers(0, 60).map(lambda n: 12 * n)
TEXT_MATRICES = st.sampled_from(
    ["1 0 0 1"] * 6 + ["0 1 -1 0", "-1 0 0 -1", "1 1 -1 1", "0 0 0 0", "-1 0 0 1", "900 0 0 0.01"]
)
WORDS = st.sampled_from(
    ["a", "1.", "Total 12 34", "over-", "-", " ", "Table 1: x", "A", "37,507", "word " * 14, "....."]
)
FONT_SIZES = st.sampled_from([0, 1, 10, 10, 10, 18, 700])
DRAW_TEXT = "BT /F {} Tf {} {:f} {:f} Tm ({}) Tj ET".format
TEXTS = st.builds(DRAW_TEXT, FONT_SIZES, TEXT_MATRICES, COORDINATES, COORDINATES, WORDS)
SHAPES = st.builds(
    str.format,
    st.sampled_from(
        [
            "{:f} {:f} {:f} {:f} re S",
            "{:f} {:f} {:f} {:f} re f",
            "{0:f} {1:f} m {2:f} {1:f} l S",
            "{0:f} {1:f} m {0:f} {3:f} l S",
        ]
    ),
    *[COORDINATES] * 4,
)
OPERATIONS = st.lists(TEXTS | TEXTS | SHAPES, max_size=60)
# A filled shape that is drawn after a text would hide it.
LATER_OPERATIONS = OPERATIONS.map(lambda operations: [shape.replace("re f", "re S") for shape in operations])

LEGIBLE_WORDS = ["Ships", "unload", "quickly"]  # WORDS holds none of them.
# No line can be drawn at a height at which it would strike this text out.
LEGIBLE_TEXTS = st.builds(
    "BT /F 10 Tf {} {} Td ({}) Tj ET".format,
    st.integers(20, 480),
    st.integers(20, 780).filter(lambda y: not any(1 < line - y < 6 for line in (*range(0, 800, 12), *SPECIAL_LENGTHS))),
    st.just(" ".join(LEGIBLE_WORDS)),
)
# Text that is outside the page, has no size, or is only a space cannot be read.
ILLEGIBLE_TEXTS = st.one_of(
    st.builds(DRAW_TEXT, st.just(10), st.just("1 0 0 1"), st.sampled_from([-900, 1e6]), COORDINATES, WORDS),
    st.builds(DRAW_TEXT, FONT_SIZES, st.just("0 0 0 0"), COORDINATES, COORDINATES, WORDS),
    st.builds(DRAW_TEXT, FONT_SIZES, TEXT_MATRICES, COORDINATES, COORDINATES, st.just(" ")),
)


def read_page(operations):
    return structure_of(raw_pdf("\n".join(operations).encode()), ocr__enabled=False)


def error_kind(operations):
    with pytest.raises(DocumentError) as raised:
        read_page(operations)
    return raised.value.kind


@given(OPERATIONS, LEGIBLE_TEXTS, LATER_OPERATIONS)
def test_any_page_with_legible_text_returns_it_in_valid_blocks_and_invents_no_letter(before, legible, after):
    operations = [*before, legible, *after]
    document = read_page(operations)
    assert not {warning.kind for warning in document.warnings} & {"bad_offset", "bad_grid", "bad_index", "layout_error"}
    text = unicodedata.normalize("NFKC", "".join(block.text for block in document.blocks))
    assert [text.count(word) for word in LEGIBLE_WORDS] == [1] * len(LEGIBLE_WORDS)
    assert Counter(filter(str.isalnum, text)) <= Counter("".join(operations))


@pytest.mark.parametrize("stretched", ["a", "word " * 14])
def test_stretched_glyphs_do_not_change_other_text_in_their_font(stretched):
    legible = "BT /F 10 Tf 20 20 Td (Ships unload quickly) Tj ET"
    document = read_page([legible, DRAW_TEXT(700, "900 0 0 0.01", -900, -900, stretched)])
    assert document.blocks == read_page([legible]).blocks


@given(st.lists(ILLEGIBLE_TEXTS, max_size=20))
def test_a_page_with_only_illegible_text_fails_as_empty_or_blank(operations):
    assert error_kind(operations) in ("empty", "blank")


@given(st.lists(SHAPES, max_size=20))
def test_a_page_with_only_a_drawing_fails_for_having_no_text_layer(shapes):
    assert error_kind(["50 50 400 400 re S", *shapes]) == "no_text_layer"
