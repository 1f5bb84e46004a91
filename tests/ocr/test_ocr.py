import os
import textwrap

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFont

from corpus.errors import DocumentError
from corpus.places import boxes_of
from tests.ocr.scans import PROSE, body_blocks, draw_image, encode_image, render_page
from tests.support import ENGLISH, STRUCTURE, Sheet, corpus, rows_of, structure_of, table_of


@pytest.mark.parametrize(("language", "angle"), [("en", 0), ("es", 3), ("en", 90), ("es", 180), ("en", 270)])
def test_a_skewed_or_rotated_image_is_read_in_its_language_with_correct_boxes(language, angle):
    image = render_page(language).rotate(angle, Image.Resampling.BICUBIC, expand=not angle % 90, fillcolor="white")
    (block,) = body_blocks(structure_of(encode_image(image, "JPEG", quality=90)))
    assert (block.text, block.language, block.ocr) == (PROSE[language], language, True)
    assert block.confidence > 0.9
    ink = [side * 72 / 200 for side in image.convert("L").point(lambda level: 255 * (level < 128)).getbbox()]
    sides = zip(*(box[1:5] for box in block.boxes), strict=True)
    assert [pick(coordinates) for pick, coordinates in zip((min, min, max, max), sides, strict=True)] == pytest.approx(
        ink, abs=8
    )


@pytest.mark.parametrize("angle", [4, 90, 184])
def test_a_word_is_placed_on_a_skewed_or_rotated_image(angle):
    def turn(image):
        return image.rotate(angle, Image.Resampling.BICUBIC, expand=not angle % 90, fillcolor="white")

    sheet, word = Sheet(), "publish"
    sheet.text(72 + sheet.canvas.stringWidth(ENGLISH.partition(word)[0], "Helvetica", 12), 200, word, size=12)
    alone = turn(pypdfium2.PdfDocument(sheet.pdf())[0].render(200 / 72).to_pil().convert("L"))
    ink = [side * 72 / 200 for side in alone.point(lambda level: 255 * (level < 128)).getbbox()]
    (block,) = body_blocks(structure_of(encode_image(turn(render_page()))))
    start = block.text.index(word)
    (box,) = boxes_of(block.text, block.boxes, start, start + len(word))
    assert box[1:5] == pytest.approx(ink, abs=3)


def test_only_the_pages_without_text_are_read():
    sheet = draw_image(Sheet().text(72, 300, "Typed on the first page.").page(), render_page())
    data = sheet.text(72, 600, "Entry 0O1l of the registry.").pdf()
    found = [(block.page, block.ocr, block.text) for block in body_blocks(structure_of(data))]
    assert found[:2] == [(1, False, "Typed on the first page."), (2, True, PROSE["en"])]
    assert found[2][2] == "Entry 0O1l of the registry."
    assert len(body_blocks(structure_of(data, ocr__enabled=False))) == 2


def test_a_scanners_text_layer_is_corrected_and_a_garbage_layer_is_replaced_by_ocr():
    def scan_with_text_layer(text):
        return draw_image(Sheet(), render_page()).text(72, 200, *textwrap.wrap(text, 75), size=12, mode=3).pdf()

    kept = structure_of(scan_with_text_layer(PROSE["en"].replace("publish", "publisli", 1)))
    assert (kept.blocks[0].text, kept.blocks[0].confidence) == (PROSE["en"], None)
    assert [change.original for change in kept.corrections] == ["publisli"]
    garbage = " ".join(f"{chr(97 + k % 26)}q{chr(97 + k * 7 % 26)}x{chr(97 + k * 5 % 23)}" for k in range(50))
    assert [block.text for block in body_blocks(structure_of(scan_with_text_layer(garbage)))] == [PROSE["en"]]


def test_a_coloured_stamp_stays_out_of_the_sentence():
    image = render_page()
    stamp = Image.new("RGB", image.size, "white")
    ImageDraw.Draw(stamp).text((500, 540), "RECEIVED", (60, 80, 230), ImageFont.load_default(70))
    stamped = Image.fromarray(np.minimum(image, stamp))
    assert [block.text for block in body_blocks(structure_of(encode_image(stamped)))] == [PROSE["en"]]


def test_an_image_without_text_is_skipped_and_a_broken_one_fails():
    for data, status in (
        (encode_image(Image.new("L", (300, 300), 255)), "skipped"),
        (encode_image(render_page())[:900], "failed"),
    ):
        with pytest.raises(DocumentError) as raised:
            structure_of(data)
        assert raised.value.status == status


def test_a_scan_split_across_workers_gives_the_same_row_as_a_sequential_run(tmp_path):
    pages = [render_page(language).convert("L") for language in ("en", "es", "en")]
    (tmp_path / "a.tiff").write_bytes(encode_image(pages[0], "TIFF", save_all=True, append_images=pages[1:]))
    corpus("run", tmp_path / "a.tiff", "-o", tmp_path / "shared", *STRUCTURE)
    corpus("run", tmp_path / "a.tiff", "-o", tmp_path / "alone", *STRUCTURE, "--sequential")
    assert table_of(tmp_path / "shared") == table_of(tmp_path / "alone")
    assert [block["page"] for block in rows_of(tmp_path / "alone")["a.tiff"]["blocks"]][-1] == 3


def test_missing_ocr_data_names_the_install_command_and_the_next_run_retries(tmp_path):
    (tmp_path / "a.png").write_bytes(encode_image(render_page()))
    run = "run", tmp_path / "a.png", "-o", tmp_path / "out", *STRUCTURE
    output = corpus(*run, env=os.environ | {"TESSDATA_PREFIX": str(tmp_path)}, expect=3).stdout
    assert "corpus models add ocr" in output
    corpus(*run)
    assert rows_of(tmp_path / "out")["a.png"]["status"] == "ok"
