"""Runs all checks on a batch. It repairs what has only one possible fix, and records problems as warnings."""

from collections.abc import Sequence

from corpus.model.document import Document
from corpus.stages.check.annotation import check_annotations
from corpus.stages.check.content import measure_content
from corpus.stages.check.formats import check_format
from corpus.stages.check.grids import check_grid
from corpus.stages.check.offsets import check_blocks, check_citations
from corpus.stages.check.totals import check_totals
from corpus.stages.check.values import check_cell_values, check_values

MAX_WARNINGS = 100  # This stage adds at most this many warnings to one document.


def check(documents: Sequence[Document]) -> None:
    for document, problem in check_annotations(documents):
        document.warnings.append(problem)
    for document in documents:
        _check_document(document)


def _check_document(document: Document) -> None:
    problems = [*check_format(document), *check_blocks(document), *check_values(document)]
    problems += check_citations(document)
    for block_index, block in enumerate(document.blocks):
        if block.cells:
            problems += [*check_grid(block_index, block), *check_cell_values(block_index, block), *check_totals(block)]
    document.warnings += problems[:MAX_WARNINGS]
    document.content = measure_content(document.blocks)
