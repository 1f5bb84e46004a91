"""Finds the glyphs of a PDFium page that nobody sees: those that are clipped, covered, blank or in a hidden layer.

Clipping is decided from the geometry. For the rest, the geometry only names suspects. The page is then rendered with
and without them, and a word that changes no pixel is hidden.
"""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from corpus.model.geometry import boxes_overlap
from corpus.model.glyphs import CURVED, FILLED, IMAGE, OBLIQUE, Page, StructArray, StructRow
from corpus.stages.read.pdf.engine import MAX_POINTS
from corpus.stages.read.pdf.pdfium_objects import WHITE, Bounds
from corpus.stages.read.pdf.shapes import find_shapes
from corpus.util.jit import inline, kernel

Mask = NDArray[np.bool_]

MAX_COVERING_IMAGE_SHARE = 0.25  # of the page; a larger image over text is a watermark, or a scan over its OCR text
MIN_COVER_SIZE = 3.0  # points, in width and in height
MAX_SHAPES = 2000  # Of a page with more shapes, only the largest are tested.
PIXELS_PER_EM, MAX_PIXELS = 14, 3000  # the resolution of the renderings, and their longest side
MIN_CHANGED_PIXELS = 2  # for each glyph of a visible word; a neighbour's edge may change one
MAX_LAYERS = 8  # on one page; each needs a rendering
MAX_FALSE_ALARMS = 5  # After this many pages in a row whose suspects were all visible, images are no longer suspected.

_boxes_overlap = inline(boxes_overlap)


class VisibilityTest:
    """Tests the pages of one document."""

    def __init__(self, has_hidden_layers: Callable[[], bool], may_have_layered_forms: Callable[[], bool]) -> None:
        self._has_hidden_layers, self._may_have_layered_forms = has_hidden_layers, may_have_layered_forms
        self._false_alarms = 0

    def find_hidden(self, handle: Any, page: Page, owners: StructArray, texts: StructArray) -> Mask:
        """Return a mask of the hidden glyphs. `owners` has the index in `texts` of each glyph's text object."""
        hidden: Mask = _find_clipped_words(page.glyphs, owners, texts)
        image_area = MAX_COVERING_IMAGE_SHARE * page.width * page.height * (self._false_alarms < MAX_FALSE_ALARMS)
        is_suspect = _find_suspects(page.glyphs, owners, texts, page.points, image_area) & ~hidden
        if is_suspect.any():
            is_unseen = _test_by_rendering(handle, page, is_suspect, texts["handle"][owners[is_suspect]])
            self._false_alarms = 0 if is_unseen.any() else self._false_alarms + 1
            hidden |= is_unseen
        for is_in_layer in self._iter_layers(texts):
            if (is_suspect := is_in_layer[owners] & ~hidden).any():
                is_unseen = _test_by_rendering(handle, page, is_suspect, texts["handle"][is_in_layer])
                if 2 * is_unseen.sum() > is_suspect.sum():
                    hidden |= is_suspect
        if hidden.any():
            _keep_repeated_words(page.glyphs, owners, texts, hidden)
        return hidden

    def _iter_layers(self, texts: StructArray) -> Iterator[Mask]:
        """Yield a mask of the text objects of each layer that may be switched off. PDFium does not say which are."""
        layers = texts["layer"]
        if texts["form"].any() and self._may_have_layered_forms():
            layers = np.where(layers, layers, texts["form"])
        if layers.any() and self._has_hidden_layers():
            names, counts = np.unique(layers[layers != 0], return_counts=True)
            yield from (layers == name for name in names[np.argsort(-counts, kind="stable")][:MAX_LAYERS])


@kernel
def _keep_repeated_words(glyphs: StructArray, owners: StructArray, texts: StructArray, hidden: StructArray) -> None:
    """Unmark each hidden word that is drawn again where it can be seen.

    PDFium leaves out letters that repeat earlier ones in the same place. Their text object then has a hole there.
    """
    is_seen = np.array([not text.is_blank and _boxes_overlap(text.box, text.clip) for text in texts])
    is_seen[owners[hidden]] = False
    by_owner = np.argsort(owners, kind="mergesort")
    bounds = np.searchsorted(owners[by_owner], np.arange(len(texts) + 1))
    first = 0
    for end in range(1, len(glyphs) + 1):
        if end < len(glyphs) and hidden[end] == hidden[first] and not _starts_word(glyphs[end], glyphs[end - 1]):
            continue
        for other in range(len(texts) if hidden[first] else 0):
            if is_seen[other] and _is_drawn_differently(texts[other], texts[owners[first]]):
                its_glyphs = by_owner[bounds[other] : bounds[other + 1]]
                if 2 * _count_in_holes(glyphs[first:end], texts[other], glyphs, its_glyphs) > end - first:
                    hidden[first:end] = False
        first = end


@inline
def _is_drawn_differently(a: StructRow, b: StructRow) -> bool:
    """Return whether two text objects lie on the same line, and something may hide one but not the other."""
    if not _boxes_overlap(a.box, b.box) or abs(a.box[1] + a.box[3] - b.box[1] - b.box[3]) > 0.6 * (a.box[3] - a.box[1]):
        return False
    return bool(a.points_before > b.points_before or b.is_blank or a.layer != b.layer or (a.clip != b.clip).any())


@inline
def _count_in_holes(word: StructArray, text: StructRow, glyphs: StructArray, text_glyphs: StructArray) -> int:
    count = 0
    for glyph in word:
        middle = (glyph.left + glyph.right) / 2
        is_in_hole = text.box[0] < middle < text.box[2]
        for i in text_glyphs:
            is_in_hole &= not glyphs[i].left < middle < glyphs[i].right
        count += is_in_hole
    return count


@kernel
def _find_clipped_words(glyphs: StructArray, owners: StructArray, texts: StructArray) -> StructArray:
    """A word that is partly visible stays whole, because a number that lacks its last digit would be wrong."""
    is_clipped, first, is_seen = np.zeros(len(glyphs), np.bool_), 0, False
    for i, glyph in enumerate(glyphs):
        clip, ink = texts[owners[i]].clip, texts[owners[i]].box
        left, top, right, bottom = _inked_box(glyph)
        # A page that was printed in bands has a line in two of them, and PDFium keeps each letter of only one.
        if not glyph.rotation:
            top, bottom = ink[1], ink[3]
        is_seen |= max(left, clip[0]) <= min(right, clip[2]) and max(top, clip[1]) <= min(bottom, clip[3])
        if i + 1 == len(glyphs) or _starts_word(glyphs[i + 1], glyph):
            is_clipped[first : i + 1], first, is_seen = not is_seen, i + 1, False
    return is_clipped


@kernel
def _find_suspects(
    glyphs: StructArray, owners: StructArray, texts: StructArray, points: StructArray, max_image_area: float
) -> StructArray:
    """Return a mask of the glyphs that lie under a later shape, or that are blank and lie on no shape."""
    shapes = find_shapes(points)
    widths, heights = shapes.right - shapes.left, shapes.bottom - shapes.top
    areas = np.where(
        (shapes.paint & (FILLED | IMAGE | CURVED) != 0) & (np.minimum(widths, heights) > MIN_COVER_SIZE),
        widths * heights,
        0,
    )
    largest = np.argsort(-areas)[: min(np.count_nonzero(areas), MAX_SHAPES)]
    is_complete = len(largest) < MAX_SHAPES and len(points) + 2 <= MAX_POINTS
    is_suspect, first = np.zeros(len(glyphs), np.bool_), 0
    while first < len(glyphs):
        text, end = texts[owners[first]], first + 1
        while end < len(glyphs) and owners[end] == owners[first]:
            end += 1
        is_on_shape = not is_complete
        for k in largest:
            shape = shapes[k]
            if (
                shape.left > text.box[2]
                or shape.right < text.box[0]
                or shape.top > text.box[3]
                or shape.bottom < text.box[1]
            ):
                continue
            is_on_shape |= shape.paint != FILLED or shape.colour != WHITE
            is_cover = shape.paint & FILLED != 0 or (shape.paint & IMAGE != 0 and areas[k] < max_image_area)
            if is_cover and shape.first_point >= text.points_before and not text.is_blank:
                for i in range(first, end):
                    left, top, right, bottom = _inked_box(glyphs[i])
                    is_suspect[i] |= (
                        shape.left <= left and right <= shape.right and shape.top <= top and bottom <= shape.bottom
                    )
        is_suspect[first:end] |= text.is_blank and not is_on_shape
        first = end
    return is_suspect


@inline
def _inked_box(glyph: StructRow) -> Bounds:
    """Return the middle part of a glyph, in which a letter has most of its ink."""
    if glyph.rotation == OBLIQUE:
        return glyph.left, glyph.top, glyph.right, glyph.bottom
    margin_x, margin_y = (glyph.right - glyph.left) / 4, (glyph.bottom - glyph.top) / 4
    if glyph.rotation:
        return glyph.left + margin_x, glyph.top + margin_y, glyph.right - margin_x, glyph.bottom - margin_y
    return glyph.left + margin_x, glyph.y - 0.5 * glyph.size, glyph.right - margin_x, glyph.y - 0.02 * glyph.size


@inline
def _starts_word(glyph: StructRow, before: StructRow) -> bool:
    return bool(glyph.space or abs(glyph.x - before.x) + abs(glyph.y - before.y) > 1.5 * glyph.size)


def _test_by_rendering(handle: Any, page: Page, is_suspect: Mask, text_handles: StructArray) -> Mask:
    """Return a mask of the suspects whose word looks the same when these text objects are not painted."""
    suspects = page.glyphs[is_suspect]
    left, top = max(suspects["left"].min(), 0), max(suspects["top"].min(), 0)
    width, height = min(suspects["right"].max(), page.width) - left, min(suspects["bottom"].max(), page.height) - top
    if not (width > 0 and height > 0):
        return np.zeros_like(is_suspect)
    scale = min(PIXELS_PER_EM / max(np.median(suspects["size"]), 1), MAX_PIXELS / max(width, height))
    placement = [round(float(length * scale)) for length in (-left, -top, page.width, page.height)]
    shape = int(height * scale) + 1, int(width * scale) + 1
    objects = [ctypes.cast(address, raw.FPDF_PAGEOBJECT) for address in set(text_handles.tolist())]
    renderings = []
    for is_active in (False, True):
        for text_object in objects:
            raw.FPDFPageObj_SetIsActive(text_object, is_active)
        renderings.append(_render(handle, shape, placement))
    is_changed = renderings[0] != renderings[1]
    is_unseen: Mask = _find_unchanged_words(page.glyphs, is_suspect, is_changed, float(left), float(top), float(scale))
    return is_unseen


def _render(handle: Any, shape: tuple[int, int], placement: list[int]) -> NDArray[np.uint32]:
    pixels = np.full(shape, 0xFFFFFFFF, np.uint32)
    bitmap = raw.FPDFBitmap_CreateEx(shape[1], shape[0], raw.FPDFBitmap_BGRx, pixels.ctypes.data, 4 * shape[1])
    raw.FPDF_RenderPageBitmap(bitmap, handle, *placement, 0, 0)
    raw.FPDFBitmap_Destroy(bitmap)
    return pixels


@kernel
def _find_unchanged_words(
    glyphs: StructArray, is_suspect: StructArray, is_changed: StructArray, left: float, top: float, scale: float
) -> StructArray:
    is_unseen, first, changed = np.zeros(len(glyphs), np.bool_), -1, 0
    for i in map(int, np.flatnonzero(is_suspect)):
        glyph, first = glyphs[i], i if first < 0 else first
        x0, x1 = max(int((glyph.left - left) * scale) + 1, 0), max(int((glyph.right - left) * scale), 0)
        _, inked_top, _, inked_bottom = _inked_box(glyph)
        margin = 0.2 * glyph.size  # This includes quotation marks, but not the lines above and below.
        y0, y1 = max(int((inked_top - margin - top) * scale), 0), max(int((inked_bottom + margin - top) * scale), 0)
        changed += int(np.count_nonzero(is_changed[y0:y1, x0 : max(x1, x0 + 1)]))
        if i + 1 == len(glyphs) or not is_suspect[i + 1] or _starts_word(glyphs[i + 1], glyph):
            is_unseen[first : i + 1], first, changed = changed < MIN_CHANGED_PIXELS * (i + 1 - first), -1, 0
    return is_unseen
