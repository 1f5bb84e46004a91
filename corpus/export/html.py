"""A document as one web page, with no scripts and nothing to fetch."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

from corpus.model.document import Block, Cell
from corpus.store.record import Record, is_in_text

_TAGS = {"title": "h1", "code": "pre"}
_STYLE = (
    "body{font:1.05rem/1.55 Georgia,serif;max-width:46rem;margin:2rem auto;padding:0 1rem}"
    "table{border-collapse:collapse;font-size:.9em;margin:1em 0}td,th{border:1px solid #bbb;padding:.2em .5em}"
    ".caption,.footnote,.figure{font-size:.9em;color:#555}pre{overflow:auto}"
)


def as_html(record: Record) -> str:
    language = f' lang="{escape(record.language)}"' if record.language else ""
    title = escape(record.title or record.source.rpartition("/")[2])
    lines = [f'<!doctype html>\n<html{language}>\n<head><meta charset="utf-8"><title>{title}</title>']
    lines.append(f"<style>{_STYLE}</style></head>\n<body>")
    for is_list, group in groupby(filter(is_in_text, record.blocks), lambda block: block.kind == "list_item"):
        blocks = list(group)
        lines += _list(blocks) if is_list else map(_block, blocks)
    return "\n".join([*lines, "</body>\n</html>\n"])


def _block(block: Block) -> str:
    if block.cells:
        rows = ("".join(map(_cell, cells)) for cells in _rows(block.cells))
        return "\n".join([f"<table{_place(block)}>", *(f"<tr>{row}</tr>" for row in rows), "</table>"])
    tag = f"h{min((block.level or 1) + 1, 6)}" if block.kind == "heading" else _TAGS.get(block.kind, "p")
    return f'<{tag} class="{block.kind}"{_place(block)}>{escape(block.text, quote=False)}</{tag}>'


def _list(items: Sequence[Block]) -> Iterator[str]:
    depth = 0
    for item in items:
        level = min(item.level or 1, depth + 1)
        before = "<ul>" if level > depth else "</li>" + "</ul></li>" * (depth - level)
        yield f"{before}<li{_place(item)}>{escape(item.text, quote=False)}"
        depth = level
    yield "</li></ul>" * depth


def _rows(cells: Sequence[Cell]) -> list[list[Cell]]:
    """A row that spans fill is there too, without cells."""
    rows: list[list[Cell]] = [[] for _ in range(max(cell.row + cell.row_span for cell in cells))]
    for cell in sorted(cells, key=lambda cell: cell.column):
        rows[cell.row].append(cell)
    return rows


def _cell(cell: Cell) -> str:
    tag = "th" if cell.is_header else "td"
    spans = f' rowspan="{cell.row_span}"' * (cell.row_span > 1) + f' colspan="{cell.column_span}"' * (
        cell.column_span > 1
    )
    return f"<{tag}{spans}>{escape(cell.text, quote=False)}</{tag}>"


def _place(block: Block) -> str:
    return f' data-page="{block.page}"' if block.page else ""
