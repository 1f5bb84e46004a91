"""Marks the value of a cell as ambiguous if OCR is unsure of the cell's characters."""

from corpus.model.document import Document
from corpus.places import iter_cell_offsets


def flag_doubtful_cells(document: Document) -> None:
    for block in document.blocks:
        if block.doubts and block.cells:
            block.cells = list(block.cells)  # Cells in columns give only copies.
            for cell, offset in iter_cell_offsets(block):
                if cell.value is not None and block.has_doubt(offset, offset + len(cell.text)):
                    cell.ambiguous, cell.reason = True, "ocr"
