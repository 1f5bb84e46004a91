"""Tests how often a page is recognised, which reading is kept, and what is said about a doubtful one."""

import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from corpus.model.document import Block, Box, Cell, Document, Span
from corpus.stages.ocr import engine, ppocr, reader, second_reading
from corpus.stages.ocr.components import find_components
from corpus.stages.ocr.engine import TesseractResult
from corpus.stages.ocr.preprocess import OcrImage, clean_up
from corpus.stages.ocr.scan import OcrLine, OcrWord, Scan, mark_ocr_blocks
from corpus.stages.values.doubts import flag_doubtful_cells
from tests.ocr.scans import PROSE, body_blocks, encode_image, render, render_page
from tests.support import STRUCTURE, Sheet, corpus, rows_of, structure_of


def read_text(image, **settings):
    return " ".join(block.text for block in body_blocks(structure_of(encode_image(image), **settings)))


def change_tesseract(monkeypatch, change):
    """Pass each word that Tesseract finds through `change`, which may return None."""
    recognise = engine.recognise

    def changed(*arguments):
        lines = [line._replace(words=[*filter(None, map(change, line.words))]) for line in recognise(*arguments).lines]
        return TesseractResult([line for line in lines if line.words])

    monkeypatch.setattr(engine, "recognise", changed)


def test_clean_pages_are_recognised_once_and_their_language_is_detected_once(monkeypatch):
    calls, recognise = [], engine.recognise
    monkeypatch.setattr(engine, "recognise", lambda *arguments: calls.append(arguments[3]) or recognise(*arguments))
    monkeypatch.setattr(engine, "detect_orientation", None)
    monkeypatch.setattr(ppocr, "read_line", None)
    page = render_page("es").convert("L")
    structure_of(encode_image(page, "TIFF", save_all=True, append_images=[page, page]))
    assert calls == ["eng", "spa", "spa", "spa"]


def test_a_clean_up_that_ruins_the_page_is_not_kept(monkeypatch):
    def ruin(original, image):
        return OcrImage(original.image.transpose(Image.Transpose.FLIP_LEFT_RIGHT), None, original.dpi)

    monkeypatch.setattr(reader, "clean_up", ruin)
    assert read_text(render_page()) == PROSE["en"]


def test_black_borders_do_not_turn_a_page():
    image = render_page()
    for box in ((0, 0, 150, 3000), (1500, 0, 1700, 3000), (0, 0, 1700, 400)):
        ImageDraw.Draw(image).rectangle(box, "black")
    assert read_text(image) == PROSE["en"]


def test_text_in_a_shadow_is_read():
    levels = np.asarray(render_page().convert("L"))
    shaded = levels * np.linspace(1, 0.25, levels.shape[1])
    assert read_text(Image.fromarray(shaded.astype(np.uint8))) == PROSE["en"]


def test_a_page_in_coloured_ink_is_not_a_stamp():
    assert read_text(Image.fromarray(np.maximum(render_page(), np.array([30, 30, 200], np.uint8)))) == PROSE["en"]


def test_yellowed_paper_is_not_a_stamp():
    levels = np.asarray(render_page()) * (np.array([150, 130, 95]) / 255)
    levels[..., 2] -= np.random.default_rng(0).normal(0, 3, levels.shape[:2])
    image = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    assert clean_up(OcrImage(image.convert("L"), None, 200), image).coloured is None


def test_a_page_on_which_tesseract_finds_nothing_is_read_by_the_second_reader(monkeypatch):
    change_tesseract(monkeypatch, lambda word: None)
    assert read_text(render_page()) == PROSE["en"]


def test_a_word_that_tesseract_misses_on_a_clean_page_is_read(monkeypatch):
    change_tesseract(monkeypatch, lambda word: None if word.text == "Annex" else word)
    lines = textwrap.wrap(" ".join([PROSE["en"]] * 3), 75)
    image = render(Sheet().text(72, 200, *lines, size=12).text(72, 400, "Annex", size=12))
    assert read_text(image) == " ".join([*lines, "Annex"])


def test_a_doubtful_number_is_read_again_and_stays_marked_if_the_readers_disagree(monkeypatch):
    misread = {"4,817.50": "4,877.50", "2931": "2931"}
    change_tesseract(
        monkeypatch, lambda word: OcrWord(misread[word.text], word.box, 0.7) if word.text in misread else word
    )
    text = "The invoice with the number 2931 comes to 4,817.50 in all, and it is due at once."
    (block,) = body_blocks(structure_of(encode_image(render(Sheet().text(72, 200, text, size=12)))))
    assert block.text == text
    assert [block.text[start:end] for start, end in block.doubts] == ["4,817.50"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("n? 44, 7”", "n°44,7°", "n° 44, 7°"),
        ("27026A05 100ZA", "27026A05100ZA", "27026A05100ZA"),
        ("C.LF.", "C.I.F.", "C.I.F."),
    ],
)
def test_two_readings_are_merged_with_their_spaces_and_full_stops(first, second, expected):
    parts = [OcrWord(text, (50 * k, 0, 50 * k + 40, 10), 0.75) for k, text in enumerate(first.split())]
    whole = OcrWord(second, (0, 0, 50 * len(parts), 10), 0.4 if len(parts) == 1 else 0.9)
    assert " ".join(word.text for word in second_reading._merge(parts, [whole], "es")) == expected


def test_overlapping_words_stay_apart_and_names_in_capitals_keep_the_font_size():
    def make_line(text, baseline, height):
        boxes = ((50 * k, baseline - height, 50 * k + 53, baseline) for k in range(9))
        return OcrLine([OcrWord(*pair, 0.9) for pair in zip(text.split(), boxes, strict=False)], baseline, height)

    lines = [make_line("between ANNA BERG", 20, 13.5), make_line("and the other parties below", 40, 11)]
    glyphs = Scan(1, (600, 800), (600, 800), 0.0, lines, [], None).to_page().glyphs
    assert len(set(glyphs["size"])) == 1
    assert glyphs["right"][len("between") - 1] == pytest.approx(glyphs["left"][len("between")])


def test_only_the_cell_with_a_doubtful_word_is_ambiguous():
    words = [OcrWord("15", (10, 10, 30, 20), 0.99), OcrWord("150", (60, 10, 90, 20), 0.6)]
    cells = [
        Cell(0, k, 1, 1, word.text, 1, [Box(1, *word.box, 0, len(word.text))], value=word.text, ambiguous=False)
        for k, word in enumerate(words)
    ]
    table = Block("table", "15\t150", 1, [Box(1, 10, 10, 90, 20, 0, 6)], cells=cells)
    mark_ocr_blocks([table], {1: Scan(1, (99, 99), (99, 99), 0, [OcrLine(words, 18, 10)], [], None)}, set())
    flag_doubtful_cells(Document("scan", blocks=[table]))
    assert table.doubts == [Span(3, 6)]
    assert [cell.ambiguous for cell in table.cells] == [False, True]


def test_raised_signs_are_restored_and_look_alikes_are_kept():
    text = "La vivienda del piso 5º de la casa nº 12 mide 84 m² y tiene una cuota del 5% desde el día 10 de este mes."
    assert read_text(render(Sheet().text(72, 200, *textwrap.wrap(text, 60), size=12), 200)) == text


def test_a_page_that_reads_badly_is_named_in_a_warning_and_counted_in_the_summary(tmp_path):
    good = render_page().convert("L")
    bad = good.copy()
    box = 0, 570, good.width, 800
    bad.paste(good.crop(box).transpose(Image.Transpose.FLIP_LEFT_RIGHT).filter(ImageFilter.GaussianBlur(1)), box)
    (tmp_path / "a.tiff").write_bytes(encode_image(good, "TIFF", save_all=True, append_images=[bad]))
    output = corpus("run", tmp_path / "a.tiff", "-o", tmp_path / "out", *STRUCTURE, "--sequential").stdout
    warnings = rows_of(tmp_path / "out")["a.tiff"]["warnings"]
    assert [(warning["kind"], warning["page"]) for warning in warnings] == [("poor_ocr", 2)]
    assert "OCR read 1 page badly" in output


def test_the_second_reader_switches_off_usage_reports_and_does_not_import_rapidocr():
    code = (
        "import os, sys; from PIL import Image; from corpus.stages.ocr import ppocr\n"
        "ppocr.find_lines(Image.new('L', (64, 64), 255))\n"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], {'rapidocr', 'cv2'} & set(sys.modules))"
    )
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "1 set()\n"


@pytest.mark.parametrize(("min_run", "expected"), [(1, [[0, 0, 3, 3, 7], [4, 0, 6, 2, 2]]), (3, [[0, 2, 3, 3, 3]])])
def test_patches_of_ink_are_joined_where_they_touch(min_run, expected):
    is_ink = np.array([[1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 0, 1], [1, 1, 1, 0, 0, 0]], bool)
    assert sorted(find_components(is_ink, min_run).tolist()) == expected
