"""A PDF's text is what its viewer shows."""

import pytest

from corpus.errors import DocumentError
from tests.support import STRUCTURE, corpus, raw_pdf, rows_of, stream, structure_of

FONT = b"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"


def show(text, x=100, y=400):
    return b"BT /F 10 Tf %d %d Td (%s) Tj ET " % (x, y, text)


SEEN = show(b"Seen by all", y=500)


def read(*arguments, **parts):
    document = structure_of(raw_pdf(*arguments, **parts), ocr__enabled=False)
    return [block.text for block in document.blocks], [(warning.kind, warning.page) for warning in document.warnings]


@pytest.mark.parametrize(
    "hidden",
    [
        b"q 0 0 50 50 re W n %s Q" % show(b"Clipped"),
        show(b"Covered") + b"1 g 90 390 80 30 re f",
        show(b"Redacted") + b"0 g 90 390 80 30 re f",
        b"1 g " + show(b"White on white"),
        b"3 Tr " + show(b"Invisible"),
    ],
)
def test_text_that_nobody_sees_is_left_out_with_a_warning(hidden):
    assert read(SEEN + hidden) == (["Seen by all"], [("hidden_content", 1)])


@pytest.mark.parametrize(
    "visible",
    [
        b"0 g 90 390 80 30 re f 1 g " + show(b"Also seen"),
        show(b"Also seen") + b"/Half gs 1 1 0 rg 90 390 80 30 re f",
        b"q 90 390 35 30 re W n %s Q" % show(b"Also seen", x=95),
        show(b"Also seen") + b"100 398 m 143 398 l S",
        b"0.9 G 14 w 98 403 m 145 403 l S " + show(b"Also seen"),
        show(b"Also seen") + b"1 g 90 390 80 30 re f 0 g " + show(b"Also seen"),
    ],
)
def test_text_that_can_be_seen_among_shapes_stays(visible):
    assert read(SEEN + visible, FONT + b"/ExtGState<</Half<</ca 0.4>>>>") == (["Seen by all", "Also seen"], [])


def test_a_figure_that_was_painted_over_gives_only_the_new_one():
    content = show(b"Pay 1,480 now") + b"1 g 119 397 27 12 re f 0 g " + show(b"2,365", x=120)
    assert read(content)[0] == ["Pay 2,365 now"]


def test_text_outside_the_box_of_its_form_is_left_out():
    form = stream(show(b"Inside", 10, 10) + show(b"Outside", 10, 200), b"/Subtype/Form/BBox[0 0 100 100]")
    assert read(SEEN + b"1 0 0 1 90 200 cm /X Do", FONT + b"/XObject<</X 5 0 R>>", [form])[0] == [
        "Seen by all",
        "Inside",
    ]


@pytest.mark.parametrize(("state", "expected"), [(b"OFF", []), (b"ON", ["In a layer"])])
def test_a_layer_is_read_only_if_it_is_switched_on(state, expected):
    texts, _ = read(
        SEEN + b"/OC /L BDC %s EMC" % show(b"In a layer"),
        FONT + b"/Properties<</L 5 0 R>>",
        [b"<</Type/OCG/Name(Answers)>>"],
        root=b"/OCProperties<</OCGs[5 0 R]/D<</%s[5 0 R]>>>>" % state,
    )
    assert texts == ["Seen by all", *expected]


def test_struck_text_is_left_out_and_quoted():
    document = structure_of(raw_pdf(show(b"Pay 200350 now") + b"120 403 m 136.7 403 l S"))
    assert [block.text for block in document.blocks] == ["Pay 350 now"]
    assert [warning.message for warning in document.warnings] == ["Struck-out text is left out on page 1: “200”."]


@pytest.mark.parametrize("entries", [b"/Subtype/FreeText/Contents(Tern)", b"/Subtype/Stamp/AP<</N 5 0 R>>"])
def test_typed_on_text_and_stamps_are_read_where_they_stand(entries):
    appearance = stream(show(b"Tern", 0, 3), b"/Subtype/Form/BBox[0 0 60 13]/Resources<<%s>>" % FONT)
    annotations = b"/Annots[<<%s/Rect[160 397 220 410]>><</Subtype/Text/Contents(A comment)/Rect[0 0 9 9]>>]" % entries
    assert read(show(b"Boat:"), objects=[appearance], page=annotations) == (["Boat: Tern"], [])


@pytest.mark.parametrize("encoding", [b"UniGB-UCS2-H", b"UniGB-UCS2-V"])
def test_chinese_in_a_font_that_is_not_installed_is_read(encoding):
    font = (
        b"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/C<</Type/Font/Subtype/Type0/BaseFont/STSong-Light"
        b"/Encoding/%s/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
        b"/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>>>" % encoding
    )
    chinese = b"BT /C 10 Tf 100 400 Td %s ET" % b"".join(b"<%x> Tj " % ord(sign) for sign in "年度报告")
    assert sorted(read(SEEN + chinese, font)[0]) == ["Seen by all", "年度报告"]


def dynamic_form(xml):
    return raw_pdf(show(b"Please wait..."), objects=[stream(xml)], root=b"/NeedsRendering true/AcroForm<</XFA 5 0 R>>")


@pytest.mark.parametrize("engine", ["pdfium", "pdfminer"])
def test_a_dynamic_form_gives_its_labels_and_answers(engine):
    xml = b"""<xdp><template><subform><draw><value><text>Berth request</text></value></draw>
        <field name="boat"><caption><value><text>Boat:</text></value></caption></field>
        <field name="paid"><ui><checkButton/></ui><caption><value><text>Paid</text></value></caption></field>
        </subform></template><datasets><data><form><boat>Tern</boat><paid>1</paid></form></data></datasets></xdp>"""
    document = structure_of(dynamic_form(xml), read__pdf_engine=engine)
    assert [block.text for block in document.blocks] == ["Berth request", "Boat: Tern", "☒ Paid"]
    assert [warning.kind for warning in document.warnings] == ["xfa_form"]


def test_a_dynamic_form_that_cannot_be_read_fails():
    with pytest.raises(DocumentError, match="dynamic XFA form"):
        structure_of(dynamic_form(b"<xdp/>"))


def test_each_file_of_a_portfolio_gets_a_row(tmp_path):
    names = b"(a)<</F(inner.pdf)/EF<</F 5 0 R>>>>(b)<</F(Press.joboptions)/EF<</F 5 0 R>>>>"
    root = b"/Collection<<>>/Names<</EmbeddedFiles<</Names[%s]>>>>" % names
    (tmp_path / "outer.pdf").write_bytes(raw_pdf(SEEN, objects=[stream(raw_pdf(show(b"Inner text")))], root=root))
    corpus("run", tmp_path / "outer.pdf", "-o", tmp_path / "out", *STRUCTURE)
    rows = rows_of(tmp_path / "out")
    assert {name: row["blocks"][0]["text"] for name, row in rows.items()} == {
        "outer.pdf": "Seen by all",
        "inner.pdf": "Inner text",
    }
