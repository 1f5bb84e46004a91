from PIL import Image

from tests.support import EXAMPLES, corpus


def test_blocks_and_found_text_are_drawn_on_the_page(tmp_path):
    corpus("draw", EXAMPLES / "biblioteche.pdf", "-o", tmp_path, "--pages", 1, "--find", "Piemonte")
    (file,) = tmp_path.iterdir()
    colours = {colour for _, colour in Image.open(file).getcolors(10**6)}
    assert (0x19, 0x76, 0xD2) in colours  # a paragraph's frame
    assert any(red > 250 and green > 235 and blue < 160 for red, green, blue in colours)


def test_a_page_that_is_not_there_is_a_wrong_call(tmp_path):
    assert "from 1 to 2" in corpus("draw", EXAMPLES / "biblioteche.pdf", "-o", tmp_path, "--pages", 3, expect=2).stderr
