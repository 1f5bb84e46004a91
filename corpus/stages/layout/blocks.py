"""Converts block candidates to the blocks of the document model."""

import re
from collections.abc import Sequence

from corpus.model.document import Block, Box
from corpus.model.text import normalise
from corpus.stages.layout.candidate import BlockCandidate
from corpus.stages.layout.isolation import RuleGuard
from corpus.stages.layout.tables.block import build_table_block
from corpus.util.timing import StageTimer
from corpus.words.dehyphenate import DocumentVocabulary, join_lines

# Check boxes are not in this pattern, because they carry information.
_BULLET = re.compile(r"^(?:[•·▪■●◦○‣⁃∙▫□◆◇►▶➢➤*–—-] ?|o )(?=.)")


def build_blocks(candidates: Sequence[BlockCandidate], timer: StageTimer, guard: RuleGuard) -> list[Block]:
    """Build the final blocks: join their lines, give each its section, and link captions to tables and figures."""
    cell_lines = [
        [line for line in candidate.cells.lines if line != "-"] for candidate in candidates if candidate.cells
    ]
    vocabulary = DocumentVocabulary([candidate.lines for candidate in candidates] + cell_lines, timer)
    kept = [
        candidate
        for candidate in candidates
        if candidate.kind in ("table", "figure") or candidate.text.strip("\xad\ufffd ")
    ]
    block_indices = {candidate: index for index, candidate in enumerate(kept)}
    blocks: list[Block] = []
    section: list[str] = []
    for candidate in kept:
        block = _build_block(candidate, vocabulary, guard)
        if candidate.kind in ("page_header", "page_footer"):
            block.zone = "furniture"
        elif candidate.kind == "heading" and candidate.level:
            block.section = section[: candidate.level - 1]
            section = [*block.section, block.text]
        else:
            block.section = section
        if target := candidate.caption_of:
            block.caption_of = block_indices.get(target.caption_of or target)
        blocks.append(block)
        timer.heartbeat()
    return blocks


def _build_block(candidate: BlockCandidate, vocabulary: DocumentVocabulary, guard: RuleGuard) -> Block:
    with guard.page(candidate.page):
        return (build_table_block if candidate.cells else _build_text_block)(candidate, vocabulary)
    text = normalise(" ".join(candidate.cells.lines if candidate.cells else candidate.lines))
    return Block("paragraph", text, candidate.page, [Box(*candidate.places[0], 0, len(text))])


def _build_text_block(candidate: BlockCandidate, vocabulary: DocumentVocabulary) -> Block:
    if candidate.kind == "list_item":  # A bullet is not text, and the readers of other formats leave it out too.
        candidate.lines[0] = _BULLET.sub("", candidate.lines[0])
    text, boxes = join_lines(candidate.lines, candidate.places, None if candidate.kind == "code" else vocabulary)
    return Block(candidate.kind, text, candidate.page, boxes, level=candidate.level)
