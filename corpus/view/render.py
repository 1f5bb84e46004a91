"""Renders one page of a PDF or of a scanned image."""

from collections.abc import Callable

from PIL import Image
from pypdfium2 import PdfiumError

from corpus.errors import DocumentError
from corpus.stages.read import formats
from corpus.stages.read.images import load_page_image
from corpus.stages.read.pdf.scans import open_pdfium_document

RENDERABLE_FORMATS = (formats.PDF, formats.PNG, formats.JPEG, formats.TIFF)
Size = tuple[float, float]  # width and height, in points


def render_page(
    data: bytes, number: int, password: str | None, pixels_per_point: Callable[[Size], float]
) -> tuple[Image.Image, Size]:
    """Return the page's RGB image and its size. `pixels_per_point` chooses the scale from that size."""
    if b"%PDF-" not in data[:1024]:
        image, dpi = load_page_image(data, number)
        size = image.width * 72 / dpi, image.height * 72 / dpi
        return image.convert("RGB").resize([max(round(side * pixels_per_point(size)), 1) for side in size]), size
    try:
        with open_pdfium_document(data, password) as pdf:
            pdf.init_forms()
            size = (page := pdf[number - 1]).get_size()
            return page.render(pixels_per_point(size)).to_pil().convert("RGB"), size
    except PdfiumError as error:
        raise DocumentError("corrupt", f"cannot be drawn: {error}") from None
