"""Every index points at something, and every span at the text that it claims."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus.model.document import Document, Problem


def check_blocks(document: Document) -> Iterator[Problem]:
    """A box or a link that points nowhere is dropped."""
    pages = document.pages or 0
    for number, block in enumerate(document.blocks):
        if block.caption_of is not None and not 0 <= block.caption_of < len(document.blocks):
            block.caption_of = None
            yield Problem("bad_index", f"Block {number} was the caption of no block.", block.page)
        length = len(block.text)
        sound = [box for box in block.boxes if 0 <= box.start <= box.end <= length and 0 < box.page <= pages]
        if len(sound) < len(block.boxes):
            block.boxes = sound
            yield Problem("bad_offset", f"Block {number} had a box outside its text or the pages.", block.page)


def check_links(document: Document) -> Iterator[Problem]:
    """A citation that is not at its place, or of no reference, is dropped."""
    blocks, count = document.blocks, len(document.citations)
    document.citations = [
        own
        for own in document.citations
        if 0 <= own.block < len(blocks)
        and blocks[own.block].text[own.start : own.end] == own.text
        and 0 <= own.reference < len(document.references)
    ]
    if len(document.citations) < count:
        yield Problem("bad_index", f"{count - len(document.citations)} citations pointed nowhere, and are dropped.")


def check_annotation(document: Document) -> Iterator[Problem]:
    if (annotation := document.annotation) is None or not len(annotation.tokens):
        return
    lengths = np.array([len(block.text) for block in document.blocks] + [-1])
    tokens = annotation.tokens
    for name, table in (("token", tokens), ("sentence", annotation.sentences), ("entity", annotation.entities)):
        if len(wrong := np.flatnonzero(_is_misplaced(table, lengths))):
            yield Problem("bad_offset", f"{len(wrong)} {name} spans do not fit their text, first that at {wrong[0]}.")
    sentence = tokens["sentence"].to_numpy()
    head = tokens["head"].fill_null(-1).to_numpy()
    has_head = head >= 0
    if sentence.min() < 0 or sentence.max() >= len(annotation.sentences) or head.max() >= len(tokens):
        yield Problem("bad_index", "A token names a sentence or a head that does not exist.")
    elif (sentence[head[has_head]] != sentence[has_head]).any():
        yield Problem("bad_index", "A token has its head in another sentence.")


def _is_misplaced(table: pa.Table, lengths: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Outside its block, out of order, or not as long as its text. The last of `lengths` is for no block."""
    block, start, end = (table[name].to_numpy() for name in ("block", "start", "end"))
    wrong: NDArray[np.bool_] = (start < 0) | (end <= start) | (end > lengths[np.clip(block, -1, len(lengths) - 1)])
    wrong[1:] |= (block[1:] < block[:-1]) | ((block[1:] == block[:-1]) & (start[1:] < end[:-1]))
    if "text" in table.column_names:
        wrong |= pc.utf8_length(table["text"]).to_numpy() != end - start
    return wrong
