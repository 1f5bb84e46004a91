import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.stages.read.markup.slide_order import Box, order_boxes
from tests.read.office_files import odf, pptx, read, run


def shape(text, x=0, y=0, width=8, properties=""):
    frame = f'<spPr><xfrm><off x="{x}" y="{y}"/><ext cx="{width}" cy="8"/></xfrm></spPr>'
    return f"<sp><nvSpPr>{properties}</nvSpPr>{frame}<txBody><p>{run(text)}</p></txBody></sp>"


@pytest.mark.parametrize(
    "boxes",
    [
        [("Intro", 0, 0, 18), ("Gains", 0, 10, 8), ("More", 0, 20, 8), ("Losses", 10, 10, 8), ("Less", 10, 20, 8)],
        [("Boats", 0, 0, 8), ("120", 10, 0, 8), ("Piles", 0, 10, 8), ("45", 10, 10, 8)],
    ],
    ids=["columns", "labels"],
)
def test_boxes_are_read_by_their_places(boxes):
    frame = '<frame x="{1}cm" y="{2}cm" width="{3}cm" height="8cm"><p>{0}</p></frame>'
    page = "".join(frame.format(*box) for box in reversed(boxes))
    for data in (
        pptx("".join(shape(*box) for box in reversed(boxes))),
        odf(f"<page>{page}</page>", kind="presentation"),
    ):
        assert read(data) == ("|".join(box[0] for box in boxes), [])


@settings(derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(["a", "12", "longer"]), *[st.integers(0, 9)] * 4), max_size=12))
def test_ordering_keeps_every_box_once(places):
    boxes = [Box(k, *place) for k, place in enumerate(places)]
    assert sorted(order_boxes(boxes)) == boxes


def test_a_group_moves_its_shapes():
    frame = '<xfrm><off x="0" y="50"/><ext cx="8" cy="8"/><chOff x="0" y="0"/><chExt cx="8" cy="8"/></xfrm>'
    assert read(pptx(f"<grpSp><grpSpPr>{frame}</grpSpPr>{shape('b')}</grpSp>{shape('a', y=20)}"))[0] == "a|b"


def test_hidden_slides_and_shapes_are_left_out():
    style = '<style family="drawing-page" name="H"><drawing-page-properties visibility="hidden"/></style>'
    pages = '<page><frame><p>a</p></frame></page><page style-name="H"><frame><p>b</p></frame></page>'
    for data in (
        pptx(shape("a"), shape("b"), hidden=[1]),
        pptx(shape("a") + shape("b", properties='<cNvPr hidden="1"/>')),
        odf(pages, style, "presentation"),
    ):
        assert read(data) == ("a", ["hidden_content"])


def test_a_layout_gives_numbers_and_fixed_text():
    placeholder = '<sp><nvSpPr><nvPr><ph idx="1"/></nvPr></nvSpPr><txBody>{}</txBody></sp>'.format
    layout = placeholder('<lstStyle><lvl1pPr><buAutoNum type="alphaLcParenBoth"/></lvl1pPr></lstStyle>') + shape(
        "Draft"
    )
    assert read(pptx(placeholder(f"<p>{run('x')}</p>" * 2), layout=layout)) == ("(a) x|(b) x|Draft", [])
