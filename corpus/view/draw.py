"""Draws what layout found on the image of each page."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from PIL import Image, ImageDraw

from corpus.model.document import Block, Box, Cell, Document
from corpus.places import boxes_of
from corpus.stages.read.pdf.scans import unlocked

SCALE = 1.6  # pixels a point
_COLOURS = {
    "title": "#c2185b", "heading": "#d32f2f", "paragraph": "#1976d2", "list_item": "#00897b", "table": "#6a1b9a",
    "caption": "#ef6c00", "footnote": "#795548", "figure": "#2e7d32", "equation": "#827717", "code": "#283593",
}  # fmt: skip
_FURNITURE, _FOUND = "#757575", "#ffeb3b88"


def drawn_pages(
    data: bytes, document: Document, pages: Collection[int], find: str | None, password: str | None
) -> Iterator[tuple[int, Image.Image]]:
    """Each block has a frame, with its place in the reading order and its kind. Each cell has one too."""
    with opened_pdf(data, password) as pdf:
        for page in pages:
            image = pdf[page - 1].render(scale=SCALE).to_pil().convert("RGB")
            canvas = ImageDraw.Draw(image, "RGBA")
            for number, block in enumerate(document.blocks):
                if boxes := [box for box in block.boxes if box.page == page]:
                    _draw_block(canvas, number, block, boxes, find)
            yield page, image


def opened_pdf(data: bytes, password: str | None) -> Any:
    pdf = unlocked(data, password)
    pdf.init_forms()
    return pdf


def _draw_block(canvas: ImageDraw.ImageDraw, number: int, block: Block, boxes: Sequence[Box], find: str | None) -> None:
    colour, page = _COLOURS.get(block.kind, _FURNITURE), boxes[0].page
    for cell in block.cells:
        if cell.page == page:
            canvas.rectangle(
                _around(cell.boxes), fill=colour + ("44" if cell.is_header else "11"), outline=colour + "99"
            )
    for piece in _pieces(boxes):
        left, top, *_ = frame = _around(piece)
        canvas.rectangle(frame, outline=colour, width=2)
        label = f"{number} {block.kind}" + (f" {block.level}" if block.level else "")
        label += "" if block.caption_of is None else f" of {block.caption_of}"
        canvas.rectangle(canvas.textbbox((left, top), label, anchor="ld", font_size=11), fill=colour)
        canvas.text((left, top), label, "white", anchor="ld", font_size=11)
    holders: Sequence[Block | Cell] = block.cells if block.cells else [block]
    for holder in holders:
        start = -1
        while find and (start := holder.text.find(find, start + 1)) >= 0:
            for box in boxes_of(holder.text, holder.boxes, start, start + len(find)):
                if box.page == page:
                    canvas.rectangle(_around([box]), fill=_FOUND)


def _pieces(boxes: Sequence[Box]) -> Iterator[Sequence[Box]]:
    """The lines of a block, column by column."""
    first = 0
    for end in range(1, len(boxes) + 1):
        if end == len(boxes) or not boxes[end - 1].top - 5 < boxes[end].top < boxes[end - 1].bottom + 30:
            yield boxes[first:end]
            first = end


def _around(boxes: Sequence[Box]) -> tuple[float, float, float, float]:
    xs, ys = [x for box in boxes for x in (box.left, box.right)], [y for box in boxes for y in (box.top, box.bottom)]
    return SCALE * min(xs) - 1, SCALE * min(ys) - 1, SCALE * max(xs) + 1, SCALE * max(ys) + 1
