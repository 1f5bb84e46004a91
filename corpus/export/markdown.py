"""A document as GitHub's Markdown. Whatever in its text would be markup is escaped."""

import re
from collections.abc import Sequence

from corpus.model.document import Block, Cell
from corpus.store.record import Record, is_in_text

_INLINE = re.compile(r"[\\`*_\[\]<|~$]|&(?=#?\w+;)|#(?=#*$)")
_OPENING = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[-+>#=]))")
_BACKTICKS = re.compile("`+")


def as_markdown(record: Record) -> str:
    parts, depth = [], 0
    for block in filter(is_in_text, record.blocks):
        before, depth = depth, min(block.level or 1, depth + 1) if block.kind == "list_item" else 0
        parts.append("\n" if before and depth else "\n\n")
        parts.append(f"{'  ' * (depth - 1)}- {_line(block.text)}" if depth else _block(block))
    return "".join(parts[1:]) + "\n"


def _block(block: Block) -> str:
    if block.cells:
        return _table(block.cells)
    if block.kind == "code":
        fence = "`" * max(3, 1 + max(map(len, _BACKTICKS.findall(block.text)), default=0))
        return f"{fence}\n{block.text}\n{fence}"
    level = 1 if block.kind == "title" else min((block.level or 1) + 1, 6) if block.kind == "heading" else 0
    return f"{'#' * level} {_escaped(block.text)}" if level else _line(block.text)


def _table(cells: Sequence[Cell]) -> str:
    """Markdown has no spans, so such a cell's text stands in its first place. Nor has it tables without a header."""
    width = max(cell.column + cell.column_span for cell in cells)
    rows = [[""] * width for _ in range(max(cell.row for cell in cells) + 1)]
    for cell in cells:
        rows[cell.row][cell.column] = _escaped(cell.text)
    if not any(cell.is_header for cell in cells):
        rows.insert(0, [""] * width)
    rows.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _line(text: str) -> str:
    return _OPENING.sub(r"\1\\", _escaped(text))


def _escaped(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", text)
