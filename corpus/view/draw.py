"""Draws the detected layout on the image of each page."""

from collections.abc import Collection, Iterator, Sequence

from PIL import Image, ImageDraw

from corpus.model.document import Block, Box, Cell, Document
from corpus.places import boxes_of
from corpus.view.render import render_page

PIXELS_PER_POINT = 1.6
_COLOUR_BY_KIND = {
    "title": "#c2185b", "heading": "#d32f2f", "paragraph": "#1976d2", "list_item": "#00897b", "table": "#6a1b9a",
    "caption": "#ef6c00", "footnote": "#795548", "figure": "#2e7d32", "equation": "#827717", "code": "#283593",
}  # fmt: skip
_DEFAULT_COLOUR, _MATCH_COLOUR = "#757575", "#ffeb3b88"
# A line starts a new column if its top is this many points above the top of the previous line, or below its bottom.
_MAX_LINE_RISE, _MAX_LINE_GAP = 5, 30


def draw_pages(
    data: bytes, document: Document, pages: Collection[int], search_text: str | None, password: str | None
) -> Iterator[tuple[int, Image.Image]]:
    """Yield the number and the image of each page.

    Each block gets a frame, labelled with its index in the reading order and its kind. Table cells get frames too.
    """
    for page in pages:
        image, _ = render_page(data, page, password, lambda _: PIXELS_PER_POINT)
        canvas = ImageDraw.Draw(image, "RGBA")
        for number, block in enumerate(document.blocks):
            if boxes := [box for box in block.boxes if box.page == page]:
                _draw_block(canvas, number, block, boxes, search_text)
        yield page, image


def _draw_block(
    canvas: ImageDraw.ImageDraw, number: int, block: Block, boxes: Sequence[Box], search_text: str | None
) -> None:
    colour, page = _COLOUR_BY_KIND.get(block.kind, _DEFAULT_COLOUR), boxes[0].page
    for cell in block.cells:
        if cell.page == page:
            canvas.rectangle(
                _to_pixel_bounds(cell.boxes), fill=colour + ("44" if cell.is_header else "11"), outline=colour + "99"
            )
    for column in _split_by_column(boxes):
        left, top, *_ = frame = _to_pixel_bounds(column)
        canvas.rectangle(frame, outline=colour, width=2)
        label = f"{number} {block.kind}" + (f" {block.level}" if block.level else "")
        if block.caption_of is not None:
            label += f" of {block.caption_of}"
        canvas.rectangle(canvas.textbbox((left, top), label, anchor="ld", font_size=11), fill=colour)
        canvas.text((left, top), label, "white", anchor="ld", font_size=11)
    elements: Sequence[Block | Cell] = block.cells if block.cells else [block]
    for element in elements:
        start = -1
        while search_text and (start := element.text.find(search_text, start + 1)) >= 0:
            for box in boxes_of(element.text, element.boxes, start, start + len(search_text)):
                if box.page == page:
                    canvas.rectangle(_to_pixel_bounds([box]), fill=_MATCH_COLOUR)


def _split_by_column(boxes: Sequence[Box]) -> Iterator[Sequence[Box]]:
    """Yield the lines of a block, one column at a time."""
    first = 0
    for end in range(1, len(boxes) + 1):
        previous = boxes[end - 1]
        if end == len(boxes) or not previous.top - _MAX_LINE_RISE < boxes[end].top < previous.bottom + _MAX_LINE_GAP:
            yield boxes[first:end]
            first = end


def _to_pixel_bounds(boxes: Sequence[Box]) -> tuple[float, float, float, float]:
    xs, ys = [x for box in boxes for x in (box.left, box.right)], [y for box in boxes for y in (box.top, box.bottom)]
    return (
        PIXELS_PER_POINT * min(xs) - 1,
        PIXELS_PER_POINT * min(ys) - 1,
        PIXELS_PER_POINT * max(xs) + 1,
        PIXELS_PER_POINT * max(ys) + 1,
    )
