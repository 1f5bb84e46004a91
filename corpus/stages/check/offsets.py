"""Checks that every index refers to something that exists, and that every span matches its text."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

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


def check_annotation(document: Document) -> Iterator[Problem]:
    if (annotation := document.annotation) is None or not len(annotation.tokens):
        return
    lengths = np.array([len(block.text) for block in document.blocks] + [-1])
    tokens = annotation.tokens
    for name, table in (("token", tokens), ("sentence", annotation.sentences), ("entity", annotation.entities)):
        if len(misplaced := np.flatnonzero(_is_misplaced(table, lengths))):
            yield Problem(
                "bad_offset",
                f"{len(misplaced)} {name} spans do not fit their text. The first has index {misplaced[0]}.",
            )
    sentence = tokens["sentence"].to_numpy()
    head = tokens["head"].fill_null(-1).to_numpy()
    has_head = head >= 0
    if sentence.min() < 0 or sentence.max() >= len(annotation.sentences) or head.max() >= len(tokens):
        yield Problem("bad_index", "A token names a sentence or a head that does not exist.")
    elif (sentence[head[has_head]] != sentence[has_head]).any():
        yield Problem("bad_index", "A token has its head in another sentence.")


def _is_misplaced(table: pa.Table, lengths: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Return a mask of the spans that are outside their block, out of order, or not as long as their text.

    The last entry of `lengths` is a sentinel for block indices that do not exist.
    """
    block, start, end = (table[name].to_numpy() for name in ("block", "start", "end"))
    misplaced: NDArray[np.bool_] = (start < 0) | (end <= start) | (end > lengths[np.clip(block, -1, len(lengths) - 1)])
    misplaced[1:] |= (block[1:] < block[:-1]) | ((block[1:] == block[:-1]) & (start[1:] < end[:-1]))
    if "text" in table.column_names:
        misplaced |= pc.utf8_length(table["text"]).to_numpy() != end - start
    return misplaced
