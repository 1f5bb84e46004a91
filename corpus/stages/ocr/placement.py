"""Puts the blocks that were read from a picture among the other blocks of its document."""

from collections.abc import Sequence
from typing import NamedTuple

from corpus.model.document import Block, Box, Cell, Span
from corpus.model.geometry import boxes_overlap
from corpus.stages.read.pictures import Picture

MARGIN = 54.0  # points of paper around a picture, so that layout analysis takes none of it for a header
MIN_PROSE_WORDS = 7  # in a block; the labels of a diagram are shorter
MIN_CONTENT_SHARE = 0.5  # of a picture's characters are in prose or tables, unless it is a diagram
MAX_FIGURE_OVERHANG = 12.0  # points; a figure that reaches further beyond a picture has other parts too


class TextPicture(NamedTuple):
    picture: Picture
    is_chart: bool  # It has scattered labels, or much ink that is not letters.


def place_pictures(blocks: list[Block], pictures: Sequence[tuple[TextPicture, list[Block]]]) -> list[Block]:
    """Return the blocks of a document together with those of each picture, whose boxes start at the picture's margin.

    Prose and tables take the place of the picture. The labels of a chart or a diagram become the text of its figure.
    """
    targets = {id(block): blocks[block.caption_of] for block in blocks if block.caption_of is not None}
    blocks = blocks.copy()
    for (picture, is_chart), content in reversed(pictures):  # Backwards, the positions of earlier pictures stay valid.
        targets |= {id(block): content[block.caption_of] for block in content if block.caption_of is not None}
        figure = _find_figure(blocks, picture)
        index = _find_position(blocks, picture, figure)
        if is_chart or not _is_prose_or_table(content):
            labelled = figure or Block("figure", "", picture.page)
            _add_labels(labelled, content, picture)
            content = [] if figure else [labelled]
        else:
            for block in content:
                _adopt(block, picture)
        section = _find_section(blocks[:index])
        for block in content:
            block.section = section
            block.level = len(section) + 1 if block.kind == "heading" else block.level
        is_replaced = figure is not None and not figure.text and _lies_within(figure, picture)
        if is_replaced and (table := next((block for block in content if block.cells), None)):
            targets = {key: table if target is figure else target for key, target in targets.items()}
        blocks[index : index + is_replaced] = content
    indices = {id(block): index for index, block in enumerate(blocks)}
    for block in blocks:
        block.caption_of = indices.get(id(targets.get(id(block))))
    return blocks


def _is_prose_or_table(content: Sequence[Block]) -> bool:
    prose = (block for block in content if block.is_prose and len(block.text.split()) >= MIN_PROSE_WORDS)
    length = sum(len(block.text) for block in (*prose, *(block for block in content if block.cells)))
    return length >= MIN_CONTENT_SHARE * sum(len(block.text) for block in content)


def _add_labels(figure: Block, content: Sequence[Block], picture: Picture) -> None:
    for block in content:
        start = len(figure.text) + bool(figure.text)
        figure.doubts = [*figure.doubts, *(Span(start + span.start, start + span.end) for span in block.doubts)]
        figure.text = " ".join(filter(None, [figure.text, block.text.replace("\t", " ").replace("\n", " ")]))
    if "  " in figure.text or figure.text != figure.text.strip():  # There were empty cells.
        figure.text, figure.doubts = " ".join(figure.text.split()), []
    if picture.part is None:
        boxes = figure.boxes or [Box(picture.page or 1, *picture.box, 0, 0)]
        figure.boxes = [box._replace(end=len(figure.text)) for box in boxes]
    confidences = [block.confidence for block in content if block.confidence is not None]
    figure.ocr, figure.confidence = True, round(sum(confidences) / len(confidences), 3) if confidences else None


def _adopt(block: Block, picture: Picture) -> None:
    """Move a block to its picture's page. The document has its own title, headers and footers."""
    if block.kind == "title":
        block.kind = "heading"
    elif block.zone == "furniture":
        block.kind, block.zone = "paragraph", "body"
    x, y = picture.box[0] - MARGIN, picture.box[1] - MARGIN
    elements: list[Block | Cell] = [block, *block.cells]
    for element in elements:
        element.page = picture.page
        element.boxes = [
            Box(picture.page or 1, box.left + x, box.top + y, box.right + x, box.bottom + y, *box[5:])
            for box in element.boxes
            if picture.part is None
        ]


def _find_figure(blocks: Sequence[Block], picture: Picture) -> Block | None:
    figures = (block for block in blocks if block.kind == "figure" and block.page == picture.page and block.boxes)
    return next((block for block in figures if boxes_overlap(block.boxes[0][1:5], picture.box, -MARGIN / 4)), None)


def _lies_within(figure: Block, picture: Picture) -> bool:
    _, left, top, right, bottom, *_ = figure.boxes[0]
    overhangs = picture.box[0] - left, picture.box[1] - top, right - picture.box[2], bottom - picture.box[3]
    return max(overhangs) < MAX_FIGURE_OVERHANG


def _find_position(blocks: Sequence[Block], picture: Picture, figure: Block | None) -> int:
    """Return the index of the picture's figure, or else of the first block below the picture or on a later page."""
    if picture.part is not None:
        return picture.position
    if figure:
        return next(index for index, block in enumerate(blocks) if block is figure)
    left, top, right, _ = picture.box
    for index, block in enumerate(blocks):
        if (block.page or 0) > (picture.page or 0):
            return index
        if block.page == picture.page and block.boxes:
            box = block.boxes[0]
            if block.kind == "page_footer" or (box.top >= top and box.left < right and left < box.right):
                return index
    return len(blocks)


def _find_section(earlier: Sequence[Block]) -> list[str]:
    last = next((block for block in reversed(earlier) if block.zone != "furniture"), None)
    if last is None:
        return []
    return [*last.section, last.text] if last.kind == "heading" else last.section
