"""Exports a document as one web page that has no scripts and loads no other files."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

from corpus.model.document import Block, Cell
from corpus.store.record import Record, is_in_text

_TAG_BY_KIND = {"title": "h1", "code": "pre"}
_STYLE = (
    "body{font:1.05rem/1.55 Georgia,serif;max-width:46rem;margin:2rem auto;padding:0 1rem}"
    "table{border-collapse:collapse;font-size:.9em;margin:1em 0}td,th{border:1px solid #bbb;padding:.2em .5em}"
    ".caption,.footnote,.figure{font-size:.9em;color:#555}pre{overflow:auto}"
)


def to_html(record: Record) -> str:
    language = f' lang="{escape(record.language)}"' if record.language else ""
    title = escape(record.title or record.source.rpartition("/")[2])
    lines = [f'<!doctype html>\n<html{language}>\n<head><meta charset="utf-8"><title>{title}</title>']
    lines.append(f"<style>{_STYLE}</style></head>\n<body>")
    for is_list, group in groupby(filter(is_in_text, record.blocks), lambda block: block.kind == "list_item"):
        blocks = list(group)
        lines += _format_list(blocks) if is_list else map(_format_block, blocks)
    return "\n".join([*lines, "</body>\n</html>\n"])


def _format_block(block: Block) -> str:
    if block.cells:
        rows = ("".join(map(_format_cell, cells)) for cells in _group_by_row(block.cells))
        return "\n".join([f"<table{_format_page_attribute(block)}>", *(f"<tr>{row}</tr>" for row in rows), "</table>"])
    tag = f"h{min((block.level or 1) + 1, 6)}" if block.kind == "heading" else _TAG_BY_KIND.get(block.kind, "p")
    return f'<{tag} class="{block.kind}"{_format_page_attribute(block)}>{escape(block.text, quote=False)}</{tag}>'


def _format_list(items: Sequence[Block]) -> Iterator[str]:
    depth = 0
    for item in items:
        level = min(item.level or 1, depth + 1)
        preceding_tags = "<ul>" if level > depth else "</li>" + "</ul></li>" * (depth - level)
        yield f"{preceding_tags}<li{_format_page_attribute(item)}>{escape(item.text, quote=False)}"
        depth = level
    yield "</li></ul>" * depth


def _group_by_row(cells: Sequence[Cell]) -> list[list[Cell]]:
    """Return the cells of each row. A row that is fully covered by cells from the rows above is an empty list."""
    rows: list[list[Cell]] = [[] for _ in range(max(cell.row + cell.row_span for cell in cells))]
    for cell in sorted(cells, key=lambda cell: cell.column):
        rows[cell.row].append(cell)
    return rows


def _format_cell(cell: Cell) -> str:
    tag = "th" if cell.is_header else "td"
    rowspan = f' rowspan="{cell.row_span}"' if cell.row_span > 1 else ""
    colspan = f' colspan="{cell.column_span}"' if cell.column_span > 1 else ""
    return f"<{tag}{rowspan}{colspan}>{escape(cell.text, quote=False)}</{tag}>"


def _format_page_attribute(block: Block) -> str:
    return f' data-page="{block.page}"' if block.page else ""
