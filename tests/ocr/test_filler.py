import numpy as np
import pypdfium2
import pytest

from corpus.stages.ocr.filler import without_filler
from tests.support import Sheet


def picture(text, size, dpi):
    sheet = Sheet()
    sheet.text(72, 100, text, font="Courier", size=size)
    return pypdfium2.PdfDocument(sheet.pdf())[0].render(dpi / 72, grayscale=True).to_pil()


def ink_ends(image):
    return np.flatnonzero((np.asarray(image) < 150).any(axis=0)).max()


@pytest.mark.parametrize("dpi", [200, 300])
def test_filler_goes_and_the_full_stop_stays(dpi):
    filled = without_filler(picture("doy fe. " + "-" * 30, 12, dpi), dpi)
    assert ink_ends(filled) == ink_ends(picture("doy fe.", 12, dpi))


@pytest.mark.parametrize("size", [5, 12])
def test_small_letters_and_single_dashes_stay(size):
    image = picture("measures various manoeuvres -- 12-14 ... -5", size, 300)
    assert without_filler(image, 300).tobytes() == image.tobytes()
