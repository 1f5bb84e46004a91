import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.errors import DocumentError
from corpus.model.glyphs import BOLD, ITALIC
from corpus.stages.read.pdf.pdfium import PdfiumFile
from corpus.stages.read.pdf.pdfminer import PdfminerFile
from corpus.stages.read.sample import SAMPLE_PDF
from tests.support import ENGLISH, EXAMPLES, Sheet, raw_pdf, stream, structure_of, texts_of

ARTICLE = (EXAMPLES / "biblioteche.pdf").read_bytes()
HELLO = b"BT /F 12 Tf 100 400 Td (Hello there) Tj ET"
with_both_engines = pytest.mark.parametrize("engine", ["pdfium", "pdfminer"])


def read_error(data, **settings):
    with pytest.raises(DocumentError) as raised:
        structure_of(data, **settings)
    return raised.value


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_both_engines_fill_the_same_arrays(rotation):
    data = raw_pdf(HELLO, page=b"/Rotate %d/CropBox[20 30 500 700]" % rotation)
    fast, slow = (engine(data, "").page(1) for engine in (PdfiumFile, PdfminerFile))
    assert (fast.width, fast.height) == (slow.width, slow.height)
    assert set(fast.glyphs["rotation"]) == {rotation // 90}
    for name in ("code", "x", "y", "size", "rotation", "style", "space"):
        assert np.allclose(fast.glyphs[name], slow.glyphs[name], atol=0.01), name


def test_both_engines_give_the_same_text():
    assert texts_of(ARTICLE) == texts_of(ARTICLE, read__pdf_engine="pdfminer")


@pytest.mark.parametrize("engine", [PdfiumFile, PdfminerFile])
def test_style_and_size_come_from_the_font_and_the_matrix(engine):
    fonts = b"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Times-BoldItalic>>>>"
    (glyph,) = engine(raw_pdf(b"BT /F 2 Tf 7 0 0 7 100 400 Tm (A) Tj ET", fonts), "").page(1).glyphs
    assert (glyph["size"], glyph["style"]) == (14, BOLD | ITALIC)


@with_both_engines
def test_metadata_is_kept(engine):
    document = structure_of(ARTICLE, read__pdf_engine=engine)
    assert document.metadata["title"] == "Le biblioteche di montagna"
    assert (document.metadata["created"], document.pages) == ("2000-01-01T00:00:00+00:00", 2)


def test_pdfminer_reads_a_file_that_pdfium_rejects():
    document = structure_of(raw_pdf(HELLO).replace(b"/Pages 2 0 R", b"/Pagez 2 0 R"))
    assert [block.text for block in document.blocks] == ["Hello there"]
    assert [warning.kind for warning in document.warnings] == ["second_engine"]


@with_both_engines
def test_a_password_is_asked_for_and_used(engine):
    data = Sheet(encrypt="sesame").text(50, 300, ENGLISH).pdf()
    assert "needs a password" in read_error(data, read__pdf_engine=engine).message
    assert "password given" in read_error(data, read__pdf_engine=engine, password="wrong").message
    assert texts_of(data, read__pdf_engine=engine, password="sesame") == [ENGLISH]
    assert texts_of(ARTICLE, read__pdf_engine=engine, password="sesame")


@pytest.mark.parametrize("share", [0.01, 0.5, 0.9])
def test_a_truncated_file_fails(share):
    assert read_error(ARTICLE[: int(share * len(ARTICLE))]).kind == "truncated"


def test_padding_around_a_file_is_ignored():
    assert texts_of(b"\xef\xbb\xbf\r\n" + ARTICLE + bytes(5000)) == texts_of(ARTICLE)


def test_a_damaged_file_fails():
    assert read_error(b"%PDF-1.7\nnothing\n%%EOF").kind == "corrupt"


def test_too_many_pages_are_refused():
    assert read_error(ARTICLE, limits__pages=1).message == "test has 2 pages; limits.pages is 1."


@with_both_engines
def test_a_page_without_text_is_reported(engine):
    sheet = Sheet().text(50, 300, ENGLISH).page()
    sheet.canvas.rect(50, 50, 400, 400, fill=True)
    warnings = structure_of(sheet.page().page().pdf(), read__pdf_engine=engine).warnings
    assert [(warning.kind, warning.page) for warning in warnings] == [("no_text_found", 2), ("blank", 3)]


@with_both_engines
def test_a_file_without_text_fails(engine):
    assert read_error(raw_pdf(b"50 50 400 400 re f"), read__pdf_engine=engine).kind == "no_text_found"


def test_a_font_without_a_usable_map_gives_no_garbage():
    pairs = b"".join(b"<%02x><e0%02x>" % (code, code) for code in range(32, 127))
    private_use_map = stream(b"1 begincodespacerange<00><ff>endcodespacerange 95 beginbfchar %s endbfchar" % pairs)
    font = b"/Type/Font/Subtype/Type1/BaseFont/Helvetica"
    fonts = b"/Font<</F<<%s>>/G<<%s/ToUnicode 5 0 R>>>>" % (font, font)
    data = raw_pdf(HELLO + b" BT /G 12 Tf 100 300 Td (Nobody can read this) Tj ET", fonts, [private_use_map])
    assert texts_of(data) == ["Hello there", "Nobody can read this"]
    document = structure_of(data, ocr__enabled=False)
    assert [block.text for block in document.blocks] == ["Hello there"]
    assert [(warning.kind, warning.page) for warning in document.warnings] == [("no_unicode_map", 1)]


@given(st.lists(st.tuples(st.integers(9, 600), st.integers(0, 255)), min_size=1, max_size=6))
def test_changed_bytes_give_text_or_a_clear_error(changes):
    data = bytearray(raw_pdf(HELLO))
    for position, value in changes:
        data[position % len(data)] = value
    try:
        assert structure_of(bytes(data)).blocks
    except DocumentError as error:
        assert error.kind in ("corrupt", "truncated", "blank", "no_text_found", "no_unicode_map", "empty")


def test_a_document_with_a_missing_font_does_not_depend_on_what_was_drawn_before():
    def make_pdf(width):
        font = b"/Missing /FirstChar 32 /LastChar 126 /Widths [%b] /FontDescriptor <</Flags 32>>" % (
            b"%d " % width * 95
        )
        return SAMPLE_PDF.replace(b"/Helvetica", font)

    boxes = []
    for width in (200, 900):
        pypdfium2.PdfDocument(make_pdf(width))[0].render()
        boxes.append(structure_of(make_pdf(300)).blocks[0].boxes)
    assert boxes[0] == boxes[1]
