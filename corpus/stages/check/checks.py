"""The last stage: verifies what the others made, mends what is certain, and records the rest as warnings."""

from corpus.model.document import Document
from corpus.stages.check.content import content_of
from corpus.stages.check.grids import check_grid
from corpus.stages.check.names import check_name
from corpus.stages.check.offsets import check_annotation, check_blocks, check_links
from corpus.stages.check.totals import check_totals
from corpus.stages.check.types import check_cell_values, check_values

KINDS = ("format_mismatch", "bad_index", "bad_offset", "bad_value", "bad_grid", "total_mismatch")
MAX_WARNINGS = 100  # of this stage, in one document


def check(document: Document) -> None:
    found = [*check_name(document), *check_blocks(document), *check_annotation(document), *check_values(document)]
    found += check_links(document)
    for number, block in enumerate(document.blocks):
        if block.cells:
            found += [*check_grid(number, block), *check_cell_values(number, block), *check_totals(block)]
    document.warnings += found[:MAX_WARNINGS]
    document.content = content_of(document.blocks)
