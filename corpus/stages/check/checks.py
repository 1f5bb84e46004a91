"""Runs all checks on a document. It repairs what has only one possible fix, and records problems as warnings."""

from corpus.model.document import Document
from corpus.stages.check.content import measure_content
from corpus.stages.check.formats import check_format
from corpus.stages.check.grids import check_grid
from corpus.stages.check.offsets import check_annotation, check_blocks, check_citations
from corpus.stages.check.totals import check_totals
from corpus.stages.check.values import check_cell_values, check_values

MAX_WARNINGS = 100  # This stage adds at most this many warnings to one document.


def check(document: Document) -> None:
    problems = [*check_format(document), *check_blocks(document), *check_annotation(document), *check_values(document)]
    problems += check_citations(document)
    for block_index, block in enumerate(document.blocks):
        if block.cells:
            problems += [*check_grid(block_index, block), *check_cell_values(block_index, block), *check_totals(block)]
    document.warnings += problems[:MAX_WARNINGS]
    document.content = measure_content(document.blocks)
