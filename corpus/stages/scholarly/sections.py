"""Gives each block the role of the section that it is in."""

import re
from collections.abc import Sequence

from corpus.model.document import Block
from corpus.stages.scholarly.words import any_of, heading_words, listed

ROLES = ("introduction", "method", "results", "discussion", "conclusion", "acknowledgements")
_STARTS = {role: re.compile(rf"{any_of(role, table='sections')}(?:$|\W)") for role in ROLES}
_ENDS = {role: re.compile(rf"\W{any_of(role, table='sections')}$") for role in ROLES}


def role_of(heading: str) -> str | None:
    """Of "Results and discussion", the first."""
    words = heading_words(heading)
    if words in listed("references", "sections"):
        return "references"
    found = next((role for role, pattern in _STARTS.items() if pattern.match(words)), None)
    return found or next((role for role, pattern in _ENDS.items() if len(words) < 40 and pattern.search(words)), None)


def mark_roles(blocks: Sequence[Block]) -> None:
    """A subsection has its parent's role, or else its own. The header's headings are no part of any section's path."""
    above: list[tuple[Block, str | None]] = []
    for block in blocks:
        if block.zone in ("header", "furniture"):
            block.section, block.role = [], None
            continue
        if block.kind == "heading":
            own = role_of(block.text)
            above = [pair for pair in above if (pair[0].level or 1) < (block.level or 1) and own != "references"]
            block.section = [heading.text for heading, _ in above]
            inherited = above[-1][1] if above else None
            above.append((block, own if own in ("conclusion", "acknowledgements") else inherited or own))
        else:
            block.section = [heading.text for heading, _ in above]
        role = above[-1][1] if above else None
        block.role = "references" if block.zone == "bibliography" else role if role != "references" else None
