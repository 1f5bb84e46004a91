"""The last step for formats that state their structure: sections, captions, and headings that are only bold."""

from collections.abc import Sequence
from itertools import pairwise

from corpus.model.document import Block

MAX_BOLD_HEADING = 120  # characters


def finished(blocks: list[Block], bold: Sequence[Block] = (), title: str | None = None) -> list[Block]:
    """`bold` are those that are bold throughout. They are the headings of a document that marks none.

    `title` is what the file's metadata says.
    """
    if not any(block.kind == "heading" for block in blocks):
        for block in bold:
            if block.kind == "paragraph" and _may_be_heading(block.text):
                block.kind, block.level = "heading", 1 if block.text.isupper() else 2
    numbers = [
        block for block in blocks if block.kind == "paragraph" and len(block.text) < 4 and block.text.isdecimal()
    ]
    steps = sum(int(second.text) == int(first.text) + 1 for first, second in pairwise(numbers))
    if steps >= max(0.8 * len(numbers), 4) and 3 * len(numbers) < len(blocks):  # of the pages that it once had
        for block in numbers:
            block.kind, block.zone = "page_footer", "furniture"
    _find_title(blocks, title)
    ranks = sorted({block.level or 1 for block in blocks if block.kind == "heading"})
    above: list[Block] = []
    section: list[str] = []
    for number, block in enumerate(blocks):
        if block.kind == "heading":
            block.level = ranks.index(block.level or 1) + 1
            above = [heading for heading in above if (heading.level or 1) < block.level]
            block.section = [heading.text for heading in above]
            above.append(block)
            section = [*block.section, block.text]
        elif block.zone != "furniture":
            block.section = section
        if block.kind == "caption":
            beside = (
                k for k in (number + 1, number - 1) if 0 <= k < len(blocks) and blocks[k].kind in ("table", "figure")
            )
            block.caption_of = next(beside, None)
    return blocks


def _find_title(blocks: Sequence[Block], stated: str | None) -> None:
    """As in a PDF, a heading that opens the document and has no equal is its title. Not so on slides and sheets."""
    first = next((block for block in blocks if block.zone != "furniture"), None)
    if first is None or first.page is not None or first.kind not in ("heading", "paragraph"):
        return
    others = (block for block in blocks if block is not first and block.kind in ("heading", "title"))
    has_no_equal = first.kind == "heading" and all((block.level or 0) > (first.level or 1) for block in others)
    if has_no_equal or first.text == stated:
        first.kind, first.level = "title", None


def _may_be_heading(text: str) -> bool:
    return len(text) <= MAX_BOLD_HEADING and text[0] != "(" and text[-1] not in ",;" and any(map(str.isalpha, text))
