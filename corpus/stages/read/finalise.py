"""The last step for formats with explicit structure: finds the title, sections, captions and unmarked headings."""

from collections.abc import Sequence
from itertools import pairwise

from corpus.model.document import Block

MAX_BOLD_HEADING_LENGTH = 120  # characters

# A document that was converted from printed pages may still have its page numbers as paragraphs.
MAX_PAGE_NUMBER_DIGITS = 3
MIN_PAGE_NUMBER_STEPS = 4  # numbers that are one more than the number before them
MIN_PAGE_NUMBER_STEP_SHARE = 0.8  # share of all paragraphs that are only a number


def finalise_blocks(blocks: list[Block], bold_blocks: Sequence[Block] = (), title: str | None = None) -> list[Block]:
    """Set the title, heading levels, sections, page numbers and caption links in place, and return the blocks.

    `bold_blocks` are the blocks that are entirely bold. They become the headings if the document marks no headings.
    `title` is the title in the file's metadata.
    """
    if not any(block.kind == "heading" for block in blocks):
        for block in bold_blocks:
            if block.kind == "paragraph" and _may_be_heading(block.text):
                block.kind, block.level = "heading", 1 if block.text.isupper() else 2
    page_numbers = [
        block
        for block in blocks
        if block.kind == "paragraph" and len(block.text) <= MAX_PAGE_NUMBER_DIGITS and block.text.isdecimal()
    ]
    steps = sum(int(second.text) == int(first.text) + 1 for first, second in pairwise(page_numbers))
    if steps >= max(MIN_PAGE_NUMBER_STEP_SHARE * len(page_numbers), MIN_PAGE_NUMBER_STEPS) and 3 * len(
        page_numbers
    ) < len(blocks):
        for block in page_numbers:
            block.kind, block.zone = "page_footer", "furniture"
    _mark_title(blocks, title)
    levels = sorted({block.level or 1 for block in blocks if block.kind == "heading"})
    open_headings: list[Block] = []
    section: list[str] = []
    for index, block in enumerate(blocks):
        if block.kind == "heading":
            block.level = levels.index(block.level or 1) + 1
            open_headings = [heading for heading in open_headings if (heading.level or 1) < block.level]
            block.section = [heading.text for heading in open_headings]
            open_headings.append(block)
            section = [*block.section, block.text]
        elif block.zone != "furniture":
            block.section = section
        if block.kind == "caption":
            neighbours = (
                k for k in (index + 1, index - 1) if 0 <= k < len(blocks) and blocks[k].kind in ("table", "figure")
            )
            block.caption_of = next(neighbours, None)
    return blocks


def _mark_title(blocks: Sequence[Block], metadata_title: str | None) -> None:
    """Mark the first block as the title if it outranks all other headings (as in a PDF) or equals the metadata title.

    Slides and sheets get no title this way.
    """
    first = next((block for block in blocks if block.zone != "furniture"), None)
    if first is None or first.page is not None or first.kind not in ("heading", "paragraph"):
        return
    others = (block for block in blocks if block is not first and block.kind in ("heading", "title"))
    outranks_others = first.kind == "heading" and all((block.level or 0) > (first.level or 1) for block in others)
    if outranks_others or first.text == metadata_title:
        first.kind, first.level = "title", None


def _may_be_heading(text: str) -> bool:
    return (
        len(text) <= MAX_BOLD_HEADING_LENGTH and text[0] != "(" and text[-1] not in ",;" and any(map(str.isalpha, text))
    )
