"""Exports a document as GitHub Flavored Markdown. Text that would be read as markup is escaped."""

import re
from collections.abc import Sequence

from corpus.model.document import Block, Cell
from corpus.store.record import Record, is_in_text

_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<|~$]|&(?=#?\w+;)|#(?=#*$)")
_LINE_START_MARKUP = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[-+>#=]))")
_BACKTICKS = re.compile("`+")


def to_markdown(record: Record) -> str:
    parts, depth = [], 0
    for block in filter(is_in_text, record.blocks):
        previous_depth, depth = depth, min(block.level or 1, depth + 1) if block.kind == "list_item" else 0
        parts.append("\n" if previous_depth and depth else "\n\n")
        parts.append(f"{'  ' * (depth - 1)}- {_escape_line(block.text)}" if depth else _format_block(block))
    return "".join(parts[1:]) + "\n"


def _format_block(block: Block) -> str:
    if block.cells:
        return _format_table(block.cells)
    if block.kind == "code":
        fence = "`" * max(3, 1 + max(map(len, _BACKTICKS.findall(block.text)), default=0))
        return f"{fence}\n{block.text}\n{fence}"
    level = 1 if block.kind == "title" else min((block.level or 1) + 1, 6) if block.kind == "heading" else 0
    return f"{'#' * level} {_escape_inline(block.text)}" if level else _escape_line(block.text)


def _format_table(cells: Sequence[Cell]) -> str:
    """Return a Markdown table.

    Markdown has no merged cells, so the text of a merged cell goes into its first row and column. Markdown also
    requires a header, so a table without one gets an empty header.
    """
    width = max(cell.column + cell.column_span for cell in cells)
    rows = [[""] * width for _ in range(max(cell.row for cell in cells) + 1)]
    for cell in cells:
        rows[cell.row][cell.column] = _escape_inline(cell.text)
    if not any(cell.is_header for cell in cells):
        rows.insert(0, [""] * width)
    rows.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _escape_line(text: str) -> str:
    return _LINE_START_MARKUP.sub(r"\1\\", _escape_inline(text))


def _escape_inline(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)
