import numpy as np
import pypdfium2
from PIL import Image

from tests.support import ENGLISH, EXAMPLES, Sheet, corpus


def test_blocks_and_found_text_are_drawn_on_the_page(tmp_path):
    corpus("draw", EXAMPLES / "biblioteche.pdf", "-o", tmp_path, "--pages", 1, "--find", "Piemonte")
    (file,) = tmp_path.iterdir()
    colours = {colour for _, colour in Image.open(file).getcolors(10**6)}
    assert (0x19, 0x76, 0xD2) in colours  # the colour of a paragraph's frame
    assert any(red > 250 and green > 235 and blue < 160 for red, green, blue in colours)


def test_a_page_number_out_of_range_is_a_usage_error(tmp_path):
    assert "from 1 to 2" in corpus("draw", EXAMPLES / "biblioteche.pdf", "-o", tmp_path, "--pages", 3, expect=2).stderr


def test_a_scanned_image_is_drawn(tmp_path):
    page = pypdfium2.PdfDocument(Sheet().text(50, 300, ENGLISH, ENGLISH, size=12).pdf())[0]
    page.render(3).to_pil().save(tmp_path / "scan.png", dpi=(216, 216))
    corpus("draw", tmp_path / "scan.png", "-o", tmp_path / "out")
    image = Image.open(tmp_path / "out" / "scan-1.png")
    frame = (np.asarray(image) == (0x19, 0x76, 0xD2)).all(axis=2)
    assert 50 * 1.6 - 10 < np.flatnonzero(frame.any(axis=0))[0] < 50 * 1.6 + 10


def test_a_file_without_pages_is_refused(tmp_path):
    message = corpus("draw", EXAMPLES / "harbour-report.txt", "-o", tmp_path, expect=2).stderr
    assert "Only PDFs and scanned images can be drawn" in message
