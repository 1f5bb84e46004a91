"""Gives each block the role of the section that it is in, such as `introduction` or `method`."""

import re
from collections.abc import Sequence

from corpus.model.document import Block
from corpus.stages.scholarly.words import normalise_heading, word_pattern, word_set

SECTION_ROLES = ("introduction", "method", "results", "discussion", "conclusion", "acknowledgements")
_STARTS_WITH = {role: re.compile(rf"{word_pattern(role, table='sections')}(?:$|\W)") for role in SECTION_ROLES}
_ENDS_WITH = {role: re.compile(rf"\W{word_pattern(role, table='sections')}$") for role in SECTION_ROLES}


def classify_heading(heading: str) -> str | None:
    """Return the role that a heading names. If it names two, as "Results and discussion" does, return the first."""
    text = normalise_heading(heading)
    if text in word_set("references", "sections"):
        return "references"
    role = next((role for role, pattern in _STARTS_WITH.items() if pattern.match(text)), None)
    if role is None and len(text) < 40:
        role = next((role for role, pattern in _ENDS_WITH.items() if pattern.search(text)), None)
    return role


def assign_section_roles(blocks: Sequence[Block]) -> None:
    """Set the `section` path and the `role` of each block.

    A subsection inherits its parent's role if the parent has one, unless it is a conclusion or acknowledgements.
    Headings in the header are not part of any section path.
    """
    open_sections: list[tuple[Block, str | None]] = []  # the heading and role of each, the outermost first
    for block in blocks:
        if block.zone in ("header", "furniture"):
            block.section, block.role = [], None
            continue
        if block.kind == "heading":
            role = classify_heading(block.text)
            open_sections = [
                (heading, parent_role)
                for heading, parent_role in open_sections
                if (heading.level or 1) < (block.level or 1) and role != "references"
            ]
            block.section = [heading.text for heading, _ in open_sections]
            if open_sections and role not in ("conclusion", "acknowledgements"):
                role = open_sections[-1][1] or role
            open_sections.append((block, role))
        else:
            block.section = [heading.text for heading, _ in open_sections]
            role = open_sections[-1][1] if open_sections else None
        if block.zone == "bibliography":
            block.role = "references"
        else:
            block.role = None if role == "references" else role
