import numpy as np
import pypdfium2
import pytest

from corpus.stages.ocr.filler import remove_filler
from tests.support import Sheet


def render_text(text, size, dpi):
    sheet = Sheet()
    sheet.text(72, 100, text, font="Courier", size=size)
    return pypdfium2.PdfDocument(sheet.pdf())[0].render(dpi / 72, grayscale=True).to_pil()


def last_ink_column(image):
    return np.flatnonzero((np.asarray(image) < 150).any(axis=0)).max()


@pytest.mark.parametrize("dpi", [200, 300])
def test_filler_is_removed_and_the_full_stop_is_kept(dpi):
    cleaned = remove_filler(render_text("doy fe. " + "-" * 30, 12, dpi), dpi)
    assert last_ink_column(cleaned) == last_ink_column(render_text("doy fe.", 12, dpi))


@pytest.mark.parametrize("size", [5, 12])
def test_small_letters_and_single_dashes_are_kept(size):
    image = render_text("measures various manoeuvres -- 12-14 ... -5", size, 300)
    assert remove_filler(image, 300).tobytes() == image.tobytes()
