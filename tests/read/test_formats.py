from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.errors import DocumentError
from corpus.stages.check.grids import check_grid
from tests.read import documents
from tests.read.documents import EXPECTED, make_docx, make_relationships, make_zip
from tests.support import ENGLISH, structure_of


def read_blocks(data, name="test", furniture=False):
    blocks = structure_of(data.encode() if isinstance(data, str) else data, name).blocks
    return [(b.kind, b.level, b.text) for b in blocks if furniture or b.zone != "furniture"]


def read_error(data, **settings):
    with pytest.raises(DocumentError) as raised:
        structure_of(data, **settings)
    return raised.value


@pytest.mark.parametrize("name", ["pdf", "docx", "odt", "html", "markdown", "rtf", "epub", "jats", "tei"])
def test_one_report_is_the_same_in_every_format(name):
    document = structure_of(getattr(documents, name)())
    assert [(block.kind, block.level, block.text) for block in document.blocks] == EXPECTED
    table = document.blocks[5]
    assert table.section == ["Cargo by kind"]
    assert [cell.text for cell in table.cells if cell.is_header] == ["Cargo", "2022", "2023"]


def test_web_page_boilerplate_becomes_furniture():
    page = f"""<nav><a>Home</a></nav><div class="has-sidebar"><h1>News</h1><p>{ENGLISH}<script>x()</script></p>
        <p hidden>Secret</p><div class="sidebar">Adverts</div></div><footer>Contact</footer>"""
    assert read_blocks(f"<!doctype html>{page}", furniture=True) == [
        ("page_header", None, "Home"),
        ("title", None, "News"),
        ("paragraph", None, ENGLISH),
        ("page_footer", None, "Adverts"),
        ("page_footer", None, "Contact"),
    ]


def test_layout_tables_in_a_filing_are_unwrapped():
    data_table = """<table><tr><td></td><td></td><td colspan=3>2023</td></tr><tr><td colspan=5></td></tr>
        <tr><td>Sales<sup>1</sup></td><td></td><td>$</td><td>1,200</td><td></td></tr>
        <tr><td>Costs</td><td></td><td></td><td>(800</td><td>)</td></tr></table>"""
    item = "<table><tr><td>&#8226;</td><td>Demand may fall.</td></tr></table>"
    page = f'<html><table><tr><td><p style="font-weight:bold">RISKS</p>{item}{data_table}</td></tr></table></html>'
    assert read_blocks(page) == [
        ("title", None, "RISKS"),
        ("list_item", 1, "Demand may fall."),
        ("table", None, "\t2023\nSales ¹\t$ 1,200\nCosts\t(800)"),
    ]


@given(st.lists(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.booleans()), max_size=5), max_size=6))
def test_any_spans_give_a_valid_grid_that_keeps_all_text(rows):
    cell = "<td rowspan={} colspan={}>{}</td>".format
    table = "".join(
        "<tr>"
        + "".join(cell(row_span, column_span, "x" if has_text else "") for row_span, column_span, has_text in row)
        for row in rows
    )
    blocks = structure_of(f"<html><p>y</p><table>{table}</table>".encode(), check__enabled=False).blocks
    assert "".join(block.text for block in blocks).count("x") == sum(has_text for row in rows for *_, has_text in row)
    for block in blocks:
        count = len(block.cells)
        assert not block.cells or (not list(check_grid(0, block)) and len(block.cells) == count)


def test_word_keeps_numbers_notes_and_merged_cells_and_accepts_changes():
    def paragraph(text, inner=""):
        return f"<w:p>{inner}<w:r><w:t>{text}</w:t></w:r></w:p>"

    def cell(text, setting=""):
        return f"<w:tc><w:tcPr>{setting}</w:tcPr>{paragraph(text)}</w:tc>"

    numbered = '<w:pPr><w:numPr><w:numId w:val="2"/></w:numPr></w:pPr>'
    changed = "<w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t>Fee 250</w:t></w:r></w:ins>"
    rows = cell("a", '<w:vMerge w:val="restart"/>') + cell("b", '<w:gridSpan w:val="2"/>')
    rows += "</w:tr><w:tr>" + cell("", "<w:vMerge/>") + cell("c") + cell("d")
    body = paragraph("One", numbered) + paragraph("Two", numbered)
    body += paragraph(" a year", f'{changed}<w:r><w:footnoteReference w:id="7"/></w:r>')
    notes = f'<w:footnote w:id="7">{paragraph("Before tax.")}</w:footnote>'
    blocks = structure_of(
        make_docx(f"{body}<w:tbl><w:tr>{rows}</w:tr></w:tbl>", footnotes=notes, header=paragraph("Draft"))
    ).blocks
    assert [block.text for block in blocks[:-1]] == [
        "Draft",
        "(i) One",
        "(ii) Two",
        "Fee 250 ¹ a year",
        "¹ Before tax.",
    ]
    assert (blocks[0].zone, blocks[4].kind) == ("furniture", "footnote")
    assert [(c.text, c.row_span, c.column_span) for c in blocks[-1].cells] == [
        ("a", 2, 1),
        ("b", 1, 2),
        ("c", 1, 1),
        ("d", 1, 1),
    ]


def test_slides_are_pages_in_their_order_with_the_title_first():
    def slide(*shapes):
        shape = (
            '<sp><nvSpPr><nvPr><ph type="{}"/></nvPr></nvSpPr><txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></txBody></sp>'
        )
        tree = "".join(shape.format(*values) for values in shapes)
        return f'<sld xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"><spTree>{tree}</spTree></sld>'

    files = {
        "[Content_Types].xml": "<Types/>",
        "ppt/presentation.xml": '<p xmlns:r="r"><sldId r:id="b"/><sldId r:id="a"/></p>',
        "ppt/_rels/presentation.xml.rels": make_relationships(a="1.xml", b="2.xml"),
        "ppt/1.xml": slide(("title", "End")),
        "ppt/2.xml": slide(("body", "A point"), ("title", "Start")),
    }
    found = [(block.page, block.kind, block.text) for block in structure_of(make_zip(files)).blocks]
    assert found == [(1, "heading", "Start"), (1, "list_item", "A point"), (2, "heading", "End")]


def test_rtf_code_pages_unicode_and_footnotes_are_read():
    text = rb"{\rtf1\ansicpg1251{\info{\title T}}{\*\x no}\'e4\'e0 \u8364?5 <b>\chftn{\footnote\chftn  Note}\par}"
    assert read_blocks(text) == [("paragraph", None, "да €5 <b> ¹"), ("footnote", None, "¹ Note")]


def test_an_email_gives_its_subject_and_prefers_the_html_body():
    message = EmailMessage()
    message["Subject"], message["From"], message["Date"] = "Città", "a@example.org", "Mon, 4 Mar 2019 10:00:00 +0100"
    message.set_content("plain")
    message.add_alternative("<p>perché no</p>", subtype="html", charset="latin-1")
    document = structure_of(bytes(message))
    assert [block.text for block in document.blocks] == ["Città", "perché no"]
    assert document.metadata["created"] == "2019-03-04T10:00:00+01:00"


def test_hard_wrapped_text_is_dehyphenated_and_keeps_lists_and_headings():
    text = "Notes\n=====\n\nThe board accepted its respon-\nsibility for the delay:\n"
    text += "- one cause\n- another, which\n  goes on\n"
    assert read_blocks(text) == [
        ("title", None, "Notes"),
        ("paragraph", None, "The board accepted its responsibility for the delay:"),
        ("list_item", 1, "one cause"),
        ("list_item", 1, "another, which goes on"),
    ]
    assert len(read_blocks(f"{ENGLISH} {ENGLISH}\n" * 3)) == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["html", "markdown", "jats"])
def test_the_encoding_and_the_line_ends_make_no_difference(name, encoding):
    text = getattr(documents, name)().decode().replace("town", "café’s town")
    assert read_blocks(text.replace("\n", "\r\n").encode(encoding)) == read_blocks(text)


def test_a_dtd_is_neither_fetched_nor_required(tmp_path):
    (dtd := tmp_path / "local.dtd").write_text("not a DTD")
    for address in ("http://dtd.invalid/article.dtd", dtd.as_uri()):
        body = '<body><p xml:id="a">a&ndash;b</p><p xml:id="a">c</p></body>'
        article = f'<!DOCTYPE article PUBLIC "-//NLM//EN" "{address}"><article><front/>{body}</article>'
        assert read_blocks(article) == [("paragraph", None, "a–b"), ("paragraph", None, "c")]


def test_external_entities_are_dropped_and_entity_bombs_are_rejected(tmp_path):
    (secret := tmp_path / "secret").write_text("password")
    article = "<!DOCTYPE article [{}]><article><front/><body><p>a &e9; b</p></body></article>"
    assert read_blocks(article.format(f'<!ENTITY e9 SYSTEM "file://{secret}">')) == [("paragraph", None, "a b")]
    nested_entities = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(9))
    assert read_error(article.format(nested_entities).encode()).kind == "too_large"


@pytest.mark.parametrize(
    "data",
    [
        b"<html>" + b"<div>" * 5000 + b"x",
        b"<TEI>" + b"<p>" * 5000,
        rb"{\rtf1" + b"{" * 5000,
        make_docx("<w:p/>" * 30_000_000),
    ],
    ids=["html", "xml", "rtf", "bomb"],
)
def test_deep_nesting_and_zip_bombs_fail_as_too_large(data):
    assert read_error(data, limits__unpack_ratio=20).kind == "too_large"


def test_the_error_for_a_damaged_package_names_the_part():
    assert "not well-formed XML" in read_error(make_docx("<w:p>")).message
    data = bytearray(documents.docx())
    data[data.index(b"word/document.xml") + 40] ^= 0xFF
    assert "damaged in its part word/document.xml" in read_error(bytes(data)).message


def test_an_unsupported_format_is_skipped_and_its_type_is_reported():
    error = read_error(b"GIF89a" + bytes(range(256)))
    assert (error.status, error.message) == ("skipped", "test is image/gif, which Corpus does not read.")
    assert read_error(b'<?xml version="1.0"?><stock><a/></stock>').status == "skipped"
