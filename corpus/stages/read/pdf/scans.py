"""Detects which pages of a PDF need OCR, and renders pages as images."""

from contextlib import closing
from typing import Any

import numpy as np
import pycld2
import pypdfium2
import pypdfium2.raw as raw
from PIL import Image

from corpus.model.geometry import boxes_overlap
from corpus.model.glyphs import CURVED, FILLED, IMAGE, Page, StructArray, glyphs_to_text
from corpus.model.text import normalise

MIN_SCAN_IMAGE_SHARE = 0.7  # share of the page's area; a page with more than this under images may be a scan
# A scan with fewer glyphs has only a page number, a stamp, or a line that a registry added.
MIN_TEXT_LAYER_GLYPHS = 150
# A page whose text is drawn as curves has many filled curves and few glyphs.
MIN_DRAWN_TEXT_CURVES, MAX_DRAWN_TEXT_GLYPHS = 300, 40
# A smaller loss of glyphs is only a formula or a row of symbols, and needs no OCR.
MAX_LOST_GLYPH_SHARE = 0.3
MIN_GARBAGE_WORDS = 40  # A text layer with fewer words is too short to be judged as garbage.
MIN_PICTURE_SHARE = 0.04  # of the page's area; a smaller picture is a logo or an icon
MIN_PICTURE_SIDE = 40  # points
MIN_SAME_AREA = 0.9  # An image may be larger than its box, if it reaches beyond the page.
MAX_PICTURES = 6  # per page; more are a gallery
MAX_TEXT_COVER = 0.08  # A picture with more of its area under glyphs is a background.
MIN_DRAWN_LETTER_HEIGHT, MAX_DRAWN_LETTER_HEIGHT = 3, 20  # points
MIN_DRAWN_LETTERS, MIN_DRAWN_LETTER_SHAPES = 150, 12  # The marks of a chart are as many, but all alike.
POINTS_PER_INCH = 72

Bounds = tuple[float, float, float, float]  # left, top, right, bottom


def compute_image_share(page: Page) -> float:
    """Return the total area of the page's images as a share of the page's area."""
    if not (is_image := page.points["paint"] & IMAGE > 0).any():
        return 0.0
    boxes = _to_boxes(page, is_image)
    return float(np.prod(boxes[:, 2:] - boxes[:, :2], axis=1).sum() / max(page.width * page.height, 1))


def has_text_drawn_as_curves(page: Page) -> bool:
    """Return whether the page's text seems to be drawn as curves instead of glyphs."""
    paint = page.points["paint"]
    curves = np.count_nonzero(paint & (CURVED | FILLED) == CURVED | FILLED) // 2
    return bool(len(page.glyphs) < MAX_DRAWN_TEXT_GLYPHS and curves > MIN_DRAWN_TEXT_CURVES)


def find_picture_boxes(page: Page) -> list[Bounds]:
    """Return the boxes of the large images and of the text drawn as curves, if little text is printed over them."""
    paint = page.points["paint"]
    if not (paint & (IMAGE | CURVED)).any():
        return []
    if compute_image_share(page) > MIN_SCAN_IMAGE_SHARE:  # A scan may consist of several strips or layers.
        boxes = [_enclose(_to_boxes(page, paint & IMAGE > 0))]
    else:
        boxes = [*map(tuple, _to_boxes(page, paint & IMAGE > 0).tolist()), *_find_drawn_text(page)]
    large: list[Bounds] = []
    for box in sorted((box for box in boxes if _area(box) > MIN_PICTURE_SHARE * page.width * page.height), key=_area)[
        ::-1
    ]:
        is_new = not any(boxes_overlap(box, other, -MIN_PICTURE_SIDE / 4) for other in large)
        if is_new and min(box[2] - box[0], box[3] - box[1]) >= MIN_PICTURE_SIDE:
            large.append(box)
    uncovered = [
        box for box in large if np.square(_select_glyphs_in(page, box)["size"]).sum() / 2 < MAX_TEXT_COVER * _area(box)
    ]
    return sorted(uncovered[:MAX_PICTURES], key=lambda box: box[1])


def is_page_sized(box: Bounds, page: Page) -> bool:
    return _area(box) > MIN_SCAN_IMAGE_SHARE * page.width * page.height


def count_glyphs_in(page: Page, box: Bounds) -> int:
    return len(_select_glyphs_in(page, box))


def _select_glyphs_in(page: Page, box: Bounds) -> StructArray:
    xs, ys = page.glyphs["x"], page.glyphs["y"]
    return page.glyphs[(box[0] < xs) & (xs < box[2]) & (box[1] < ys) & (ys < box[3])]


def _find_drawn_text(page: Page) -> list[Bounds]:
    """Return the box around the filled curves that have the size of letters, if there are many different ones."""
    is_filled_curve = page.points["paint"] & (CURVED | FILLED) == CURVED | FILLED
    if np.count_nonzero(is_filled_curve) < 2 * MIN_DRAWN_LETTERS:
        return []
    boxes = _to_boxes(page, is_filled_curve)
    sizes = boxes[:, 2:] - boxes[:, :2]
    is_letter = (sizes[:, 1] > MIN_DRAWN_LETTER_HEIGHT) & (sizes.max(axis=1) < MAX_DRAWN_LETTER_HEIGHT)
    shape_count = len(np.unique(sizes[is_letter].round(1), axis=0))
    if np.count_nonzero(is_letter) < MIN_DRAWN_LETTERS or shape_count < MIN_DRAWN_LETTER_SHAPES:
        return []
    left, top, right, bottom = _enclose(boxes[is_letter])
    margin = MIN_DRAWN_LETTER_HEIGHT  # Letters without curves, and the frame of a table, may lie a little outside.
    return [
        (
            max(left - 3 * margin, 0),
            max(top - margin, 0),
            min(right + 3 * margin, page.width),
            min(bottom + margin, page.height),
        )
    ]


def _to_boxes(page: Page, is_selected: StructArray) -> np.ndarray:
    """Return the boxes of images or curves, each of which has two points, as far as they are on the page."""
    corners = page.points[is_selected]
    xs, ys = np.clip(corners["x"], 0, page.width).reshape(-1, 2), np.clip(corners["y"], 0, page.height).reshape(-1, 2)
    return np.column_stack([xs.min(axis=1), ys.min(axis=1), xs.max(axis=1), ys.max(axis=1)])


def _enclose(boxes: np.ndarray) -> Bounds:
    return (*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())


def has_garbage_text(page: Page) -> bool:
    """Return whether the text layer has many words with letters but no detectable language."""
    text = normalise(glyphs_to_text(page.glyphs))
    if sum(any(map(str.isalpha, word)) for word in text.split()) < MIN_GARBAGE_WORDS:
        return False
    return not pycld2.detect(text, isPlainText=True)[0]


def open_pdfium_document(data: bytes, password: str | None) -> Any:
    """Open a PDF with PDFium. The password is tried only if it is needed, because it may belong to another file."""
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError:
        return pypdfium2.PdfDocument(data, password)


class PdfRenderer:
    """Renders and inspects pages with PDFium, whichever engine reads their text."""

    def __init__(self, data: bytes, password: str | None) -> None:
        self._pdf = open_pdfium_document(data, password)
        self._kept_page: tuple[int, Any] | None = None

    def has_hidden_text(self, number: int) -> bool:
        """Return whether most of the page's text is invisible or under an image, as a scanner's OCR text is."""
        with closing(self._pdf[number - 1]) as page:
            text_count = hidden_count = 0
            for page_object in page.get_objects([raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE]):
                if page_object.type == raw.FPDF_PAGEOBJ_TEXT:
                    text_count += 1
                    hidden_count += (
                        raw.FPDFTextObj_GetTextRenderMode(page_object.raw) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
                    )
                elif _area(page_object.get_bounds()) > MIN_SCAN_IMAGE_SHARE * _area(page.get_bbox()):
                    hidden_count = text_count
            return 2 * hidden_count > text_count

    def measure_page(self, number: int) -> tuple[float | None, float, float]:
        """Return the DPI of the page's largest image (None unless it is a scan), and the page's size in points."""
        with closing(self._pdf[number - 1]) as page:
            images = [
                (_area(page_object.get_bounds()), page_object.get_px_size())
                for page_object in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
            ]
            area, (pixel_width, pixel_height) = max(images, default=(0, (0, 0)))
            is_scan = area > MIN_SCAN_IMAGE_SHARE * _area(page.get_bbox())
            width, height = page.get_size()
            return POINTS_PER_INCH * (pixel_width * pixel_height / area) ** 0.5 if is_scan else None, width, height

    def render(self, number: int, dpi: float) -> Image.Image:
        with closing(self._pdf[number - 1]) as page:
            image: Image.Image = page.render(dpi / POINTS_PER_INCH, rev_byteorder=True).to_pil()
            return image

    def render_without_text(self, number: int, box: Bounds, dpi: float) -> Image.Image:
        """Render a part of a page in greyscale, with only its images and drawings."""
        page = self._keep_page(number)
        for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
            raw.FPDFPageObj_SetIsActive(text.raw, False)
        width, height = page.get_size()
        crop = [max(side, 0) for side in (box[0], height - box[3], width - box[2], box[1])]
        bitmap = page.render(dpi / POINTS_PER_INCH, crop=crop, grayscale=True, draw_annots=False, may_draw_forms=False)
        image: Image.Image = bitmap.to_pil().convert("L")
        return image

    def find_jpeg(self, number: int, box: Bounds) -> bytes | None:
        """Return the JPEG file of an image that has the area of this box, if the page has exactly one such image."""
        images = [
            image
            for image in self._keep_page(number).get_objects([raw.FPDF_PAGEOBJ_IMAGE])
            if _area(image.get_bounds()) > MIN_SAME_AREA * _area(box)
        ]
        if len(images) > 1:
            images = [image for image in images if _has_position(image.get_bounds(), box, image.page.get_height())]
        is_jpeg = len(images) == 1 and images[0].get_filters() == ["DCTDecode"]
        return bytes(images[0].get_data()) if is_jpeg else None

    def _keep_page(self, number: int) -> Any:
        """Return a page that stays loaded until another one is needed, since it may have several pictures."""
        if self._kept_page is None or self._kept_page[0] != number:
            if self._kept_page:
                self._kept_page[1].close()
            self._kept_page = number, self._pdf[number - 1]
        return self._kept_page[1]

    def close(self) -> None:
        self._pdf.close()


def _has_position(bounds: Bounds, box: Bounds, page_height: float) -> bool:
    """Return whether bounds in PDF coordinates, which count from the bottom, contain the centre of a box."""
    x, y = (box[0] + box[2]) / 2, page_height - (box[1] + box[3]) / 2
    return bounds[0] < x < bounds[2] and bounds[1] < y < bounds[3]


def _area(box: Bounds) -> float:
    return abs((box[2] - box[0]) * (box[3] - box[1]))
