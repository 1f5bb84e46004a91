"""Pages whose text flows through columns. Each page is written on its own, and is cut where it is full."""

from collections.abc import Mapping
from typing import NamedTuple

from training.layout.labels import Label
from training.layout.web import figures, furniture, prose, tables
from training.layout.web.writer import Block, Writer, flow, place


class Content(NamedTuple):
    blocks: Mapping[Block, float]  # with their weights
    opening: Block = prose.title  # It starts the first page.
    starts: Mapping[Block, float] = {}  # blocks that start other pages, each with the share of pages that it starts


def write_flowing_page(w: Writer, content: Content, is_first: bool) -> str:
    theme = w.theme
    left, width = theme.left, theme.text_width
    margin_notes = ""
    if theme.columns == 1 and theme.is_colourful and w.habit("margin notes", 0.15):
        margin_notes = _write_margin_notes(w, width * 0.22)
        left, width = left + width * 0.26, width * 0.74
    column_width = (width - theme.gutter * (theme.columns - 1)) / theme.columns
    above = body = below = ""
    shares = [*content.starts.values(), 1 - sum(content.starts.values())]
    start = content.opening if is_first else w.random.choices([*content.starts, None], shares)[0]
    if start in (prose.title, prose.chapter, prose.front_matter):
        above = start(w, width)
    elif start:
        body = start(w, column_width)
    elif theme.columns > 1 and w.chance(0.3):
        above = figures.figure(w, width) if w.chance(0.5) else tables.table(w, width)
    if not start and w.chance(0.5):
        body = prose.continuation(w)
    is_short = w.chance(0.7 if start in (prose.contents, tables.statement) else 0.4 if theme.is_reprint else 0.16)
    share = (w.random.uniform(0, 0.6) if not body or not start else 0) if is_short else 0.75 if start else 1
    body += w.fill(content.blocks, column_width, theme.text_height * theme.columns * share)
    if theme.columns == 1 and not above and not is_short and w.habit("line numbers", 0.015):
        numbers = "<br>".join(map(str, range(1, int(theme.text_height / theme.size / theme.leading))))
        margin_notes += place(
            left - 32, theme.top, 18, theme.text_height, w.div(Label.FURNITURE, numbers, "text-align:right;")
        )
    if theme.columns > 1 and not above and not start and w.chance(0.3):
        below = _write_lower_part(w, content, width)
    elif theme.has_footnotes and start not in (prose.contents, prose.references) and w.chance(0.7):
        columns = theme.columns if w.habit("notes in columns", 0.6) else 1
        below = (
            f'<div style="columns:{columns};column-gap:{theme.gutter:.0f}pt;margin-top:1em">{prose.footnotes(w)}</div>'
        )
    css = f"flex:1 1 0;min-height:0;{w.usual('widows', '', 'orphans:1;widows:1')};"
    if theme.is_reprint:
        above, below = furniture.write_reprinted_header(w) + above, below + furniture.write_reprinted_number(w)
        css += "flex:0 1 auto;"
        if not start and w.chance(0.2):  # An old page ends in the middle of this one.
            end = w.fill(content.blocks, width, w.random.uniform(10, 250)) + furniture.write_reprinted_number(w)
            body, above = end + above + body, ""
    elif theme.columns > 1 and is_short and w.chance(0.6):
        css += "column-fill:balance;"
    html = f"<div>{above}</div>{flow(body, theme.columns, theme.gutter, css)}{below}"
    return place(left, theme.top, width, theme.text_height, html, "display:flex;flex-direction:column") + margin_notes


def _write_lower_part(w: Writer, content: Content, width: float) -> str:
    """Return what stands below the columns of text: references in their own columns, or a wide table or figure."""
    theme = w.theme
    if prose.references in content.starts and w.chance(0.5):
        css = f"height:{w.random.randint(20, 75)}%;margin-top:2em"
        return flow(prose.references(w, width), theme.columns, theme.gutter, css)
    return f"<div>{figures.figure(w, width) if w.chance(0.4) else tables.table(w, width, 10)}</div>"


def _write_margin_notes(w: Writer, width: float) -> str:
    html = ""
    for third in w.random.sample(range(3), w.random.randint(1, 2)):
        facts = [f"<b>{w.text.heading(1, 1)}:</b> {w.pick(w.date(), w.text.name())}" for _ in range(3)]
        texts = facts if w.chance(0.4) else [w.text.sentence()]
        note = "".join(w.div(Label.PARAGRAPH, text, "font-size:.8em;", w.theme.accent) for text in texts)
        top = w.theme.top + (third + w.random.uniform(0, 0.3)) * w.theme.text_height / 3
        html += place(w.theme.left, top, width, w.theme.text_height / 5, note)
    return html
