"""Checks that every index refers to something that exists, and that every span matches its text."""

from collections.abc import Iterator

from corpus.model.document import Document, Problem


def check_blocks(document: Document) -> Iterator[Problem]:
    """Drop and report each box or caption link whose target does not exist."""
    pages = document.pages or 0
    for block_index, block in enumerate(document.blocks):
        if block.caption_of is not None and not 0 <= block.caption_of < len(document.blocks):
            block.caption_of = None
            yield Problem(
                "bad_index",
                f"Block {block_index} was the caption of a block that does not exist, so the link is dropped.",
                block.page,
            )
        length = len(block.text)
        valid_boxes = [box for box in block.boxes if 0 <= box.start <= box.end <= length and 0 < box.page <= pages]
        if len(valid_boxes) < len(block.boxes):
            block.boxes = valid_boxes
            yield Problem("bad_offset", f"Block {block_index} had a box outside its text or the pages.", block.page)


def check_citations(document: Document) -> Iterator[Problem]:
    """Drop and report the citations that do not match the text at their offsets, or whose reference does not exist."""
    blocks, count = document.blocks, len(document.citations)
    document.citations = [
        citation
        for citation in document.citations
        if 0 <= citation.block < len(blocks)
        and blocks[citation.block].text[citation.start : citation.end] == citation.text
        and 0 <= citation.reference < len(document.references)
    ]
    if len(document.citations) < count:
        yield Problem(
            "bad_index",
            f"{count - len(document.citations)} citations had wrong offsets or no reference, and are dropped.",
        )
