"""Tests OCR of the pictures in documents that have other text."""

import io
import textwrap
import zipfile

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from corpus.errors import DocumentError
from corpus.stages.ocr import engine
from tests.ocr.scans import PROSE, body_blocks, draw_image, encode_image, make_photograph, render, render_page
from tests.read.documents import make_relationships, make_zip
from tests.read.office_files import docx, pptx, run
from tests.support import HEIGHT, STRUCTURE, Sheet, corpus, rows_of, structure_of, table_of

BEFORE, AFTER = "The letter that we received is shown below.", "We answered it on the next day."
SIZE = 'cx="6604000" cy="2641600"'  # 520 by 208 points


def crop(image):
    """Return 500 by 200 points of a rendered page, from 50 points left and 150 points down."""
    return image.crop([round(side * 200 / 72) for side in (50, 150, 550, 350)])


def paste(image):
    return draw_image(Sheet().text(72, 200, BEFORE), image, 50, 250, 500, 200).text(72, 520, AFTER)


def test_a_pasted_letter_is_read_in_its_place():
    blocks = body_blocks(structure_of(paste(crop(render_page())).pdf()))
    assert [(block.text, block.ocr) for block in blocks] == [(BEFORE, False), (PROSE["en"], True), (AFTER, False)]
    assert blocks[1].boxes[0][:3] == pytest.approx((1, 72, 291), abs=3)


def test_a_picture_that_stays_unread_gets_a_warning_unless_pictures_are_switched_off():
    data = paste(crop(render_page())).pdf()
    assert [warning[::2] for warning in structure_of(data, ocr__enabled=False).warnings] == [("unread_content", 1)]
    document = structure_of(data, ocr__pictures=False)
    assert (document.warnings, any(block.ocr for block in document.blocks)) == ([], False)


def test_a_scan_with_a_long_digital_stamp_is_read_and_the_stamp_stays_exact():
    stamp = ["Filed with the clerk of the district court under the number 0O1l-77, and signed on the same day."] * 2
    document = structure_of(
        draw_image(Sheet(), render_page().rotate(0.8, fillcolor="white")).text(72, 600, *stamp).pdf()
    )
    assert [(block.text, block.ocr) for block in document.blocks if block.ocr] == [(PROSE["en"], True)]
    assert " ".join(block.text for block in document.blocks if not block.ocr) == " ".join(stamp)


def test_a_picture_of_a_table_becomes_a_table():
    rows = [["Harbour", "Arrivals", "Departures"]]
    rows += [
        [name, str(1234 + 317 * k), str(987 + 211 * k)] for k, name in enumerate(["North", "South", "East", "West"])
    ]
    sheet = Sheet()
    sheet.canvas.grid([72, 220, 370, 520], [HEIGHT - 170 - 28 * k for k in range(6)])
    for k, row in enumerate(rows):
        for column, text in enumerate(row):
            sheet.text(80 + 150 * column, 189 + 28 * k, text, size=12)
    _, table, _ = body_blocks(structure_of(paste(crop(render(sheet))).pdf()))
    assert (table.kind, table.text) == ("table", "\n".join(map("\t".join, rows)))
    assert {cell.page for cell in table.cells} == {1}


def test_the_labels_of_a_chart_are_read_only_on_request():
    labels, sheet = ["Northern region", "Southern region", "Eastern region", "Western region", "Other places"], Sheet()
    for k, label in enumerate(labels):
        sheet.text(170 - stringWidth(label, "Helvetica", 12), 190 + 30 * k, label, size=12)
        sheet.canvas.rect(190, HEIGHT - 190 - 30 * k, 20 + 10 * k, 8, fill=1)
    pdf = paste(crop(render(sheet))).pdf()
    assert structure_of(pdf).models == []
    _, figure, _ = body_blocks(structure_of(pdf, ocr__charts=True))
    assert (figure.kind, figure.ocr) == ("figure", True)
    assert all(label in figure.text for label in labels)


def test_a_letter_with_a_heavy_mark_is_not_taken_for_a_chart():
    letter = crop(render(Sheet().text(72, 180, *textwrap.wrap(2 * PROSE["en"], 75), size=12)))
    letter.paste("black", (0, letter.height - 100, letter.width // 2, letter.height))
    assert any(block.ocr and block.kind == "paragraph" for block in structure_of(paste(letter).pdf()).blocks)


def test_a_repeated_picture_is_read_once():
    letterhead, sheet = crop(render_page()), Sheet()
    for _ in range(3):
        draw_image(sheet, letterhead, 50, 50, 500, 200).text(72, 400, BEFORE).page()
    assert [block.page for block in structure_of(sheet.pdf()).blocks if block.ocr] == [1]


def test_a_photograph_never_reaches_ocr(monkeypatch):
    monkeypatch.setattr(engine, "recognise", None)
    for photograph in (make_photograph(), io.BytesIO(encode_image(make_photograph(), "JPEG"))):
        document = structure_of(paste(photograph).pdf())
        assert [block.text for block in document.blocks] == [BEFORE, "", AFTER]
        assert (document.warnings, document.models) == ([], [])


def make_word_file(image, before=BEFORE, after=AFTER, cut=""):
    drawing = f'<drawing><inline><extent {SIZE}/><a:blip r:embed="scan"/><a:srcRect {cut}/></inline></drawing>'
    return docx(f"<p>{run(before)}</p><p><r>{drawing}</r></p><p>{run(after)}</p>", {"scan.png": image})


def test_a_picture_of_text_in_a_word_file_is_read_in_its_place():
    blocks = structure_of(make_word_file(encode_image(crop(render_page())))).blocks
    assert [(block.text, block.ocr) for block in blocks] == [(BEFORE, False), (PROSE["en"], True), (AFTER, False)]
    assert (blocks[1].page, blocks[1].boxes) == (None, [])


def test_the_part_that_is_cropped_off_a_picture_is_not_read():
    blocks = structure_of(make_word_file(encode_image(crop(render_page())), cut='t="70000"')).blocks
    assert [block.text for block in blocks] == [BEFORE, AFTER]


def test_a_word_file_with_only_a_picture_fails_unless_the_picture_has_text():
    assert structure_of(make_word_file(encode_image(crop(render_page())), "", "")).blocks[0].text == PROSE["en"]
    for image in (encode_image(make_photograph()), b"not an image"):
        with pytest.raises(DocumentError, match="has pictures but no text"):
            structure_of(make_word_file(image, "", ""))


def test_a_picture_of_text_on_a_slide_is_read():
    picture = f'<pic><blipFill><a:blip r:embed="scan"/></blipFill><spPr><xfrm><ext {SIZE}/></xfrm></spPr></pic>'
    with zipfile.ZipFile(io.BytesIO(pptx(picture, f"<sp><p>{run(AFTER)}</p></sp>"))) as package:
        files = {name: package.read(name) for name in package.namelist()}
    files["ppt/_rels/0.xml.rels"] = make_relationships(scan="scan.png")
    blocks = structure_of(make_zip(files | {"ppt/scan.png": encode_image(crop(render_page()))})).blocks
    assert [(block.page, block.text) for block in blocks] == [(1, PROSE["en"]), (2, AFTER)]


def test_pictures_that_are_split_across_workers_give_the_same_row(tmp_path):
    sheet = paste(crop(render_page()))
    draw_image(sheet.page(), render_page("es")).page().text(72, 200, BEFORE)
    (tmp_path / "a.pdf").write_bytes(draw_image(sheet, crop(render_page("es")), 50, 250, 500, 200).pdf())
    corpus("run", tmp_path / "a.pdf", "-o", tmp_path / "shared", *STRUCTURE)
    corpus("run", tmp_path / "a.pdf", "-o", tmp_path / "alone", *STRUCTURE, "--sequential")
    assert table_of(tmp_path / "shared") == table_of(tmp_path / "alone")
    assert {block["page"] for block in rows_of(tmp_path / "alone")["a.pdf"]["blocks"] if block["ocr"]} == {1, 2, 3}
