"""Mirrors a page of right-to-left text, so that it looks like the pages on which the model was trained."""

from copy import copy

import numpy as np

from corpus.model.glyphs import StructArray
from corpus.stages.layout.characters import RIGHT_TO_LEFT, character_classes
from corpus.stages.layout.drawing import PageDrawing
from corpus.stages.layout.page_layout import PageLayout
from corpus.util.jit import kernel

SAMPLE_STEP = 7  # characters


@kernel
def is_right_to_left(codes: StructArray) -> bool:
    """Return whether over a third of the characters are, since spaces and digits have no direction."""
    count = 0
    for code in codes[::SAMPLE_STEP]:
        count += character_classes(code) & RIGHT_TO_LEFT != 0
    return 3 * SAMPLE_STEP * count > len(codes)


def mirror_page(layout: PageLayout) -> PageLayout:
    """Return a mirrored copy, in which each phrase keeps its index."""
    view, width = copy(layout), layout.height if layout.rotation & 1 else layout.width
    view.phrases, view.words, view.codes = layout.phrases.copy(), layout.words[::-1].copy(), layout.codes[::-1].copy()
    for items in (view.phrases, view.words):
        _flip(items, "left", "right", width)
        _flip(items, "start", "end", len(view.codes))
    _flip(view.phrases, "first_word", "end_word", len(view.words))
    has_next = np.flatnonzero(layout.phrases["next"] >= 0)
    view.phrases["next"] = -1
    view.phrases["next"][layout.phrases["next"][has_next]] = has_next
    view.drawing = PageDrawing(*(array.copy() for array in layout.drawing))
    horizontals, verticals, *boxes = view.drawing
    _flip(horizontals.T, 1, 2, width)
    _flip(verticals.T, 0, 0, width)
    for array in boxes:
        _flip(array.T, 0, 2, width)
    return view


def _flip(array: StructArray, start: str | int, end: str | int, length: float) -> None:
    array[start], array[end] = length - array[end], length - array[start]
