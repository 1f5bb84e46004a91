"""Designed pages and slides. A page is cut into frames, and each frame holds text, a panel, a picture or a table."""

from collections.abc import Callable

from training.layout.labels import Label
from training.layout.web import figures, prose, tables
from training.layout.web.canvas import Canvas, make_photo
from training.layout.web.charts import CHARTS
from training.layout.web.diagrams import DIAGRAMS, infographic
from training.layout.web.pages import Content
from training.layout.web.theme import BOLD, CAPITALS, CENTRE, ITALIC, WHITE, to_css
from training.layout.web.writer import CHARACTER_WIDTH, Writer, flow, place, side_by_side

Frame = Callable[[Writer, Content, float, float], str]  # It takes a width and a height, and returns HTML.


def _count_columns(w: Writer, width: float) -> int:
    return max(1, round(width / w.theme.text_width * w.theme.columns))


def _text(w: Writer, content: Content, width: float, height: float) -> str:
    columns, w.max_height = _count_columns(w, width), height
    column_width = (width - w.theme.gutter * (columns - 1)) / columns
    html = (
        prose.heading(w, w.random.randint(0, 1), css="margin-top:0;") + prose.paragraph(w, column_width)
        if w.chance(0.6)
        else ""
    )
    html += w.fill(content.blocks, column_width, height * columns * w.random.uniform(0.55, 1))
    return flow(html, columns, w.theme.gutter)


def _bullets(w: Writer, content: Content, width: float, height: float) -> str:
    html = prose.heading(w, 2, w.text.heading(), "margin-top:0;") if w.chance(0.3) else ""
    return flow(html + prose.items(w, width, has_lead=w.chance(0.4)), 1, w.theme.gutter)


def _panel(w: Writer, content: Content, width: float, height: float) -> str:
    padding = w.random.uniform(8, 16)
    with w.on(w.random.choice([w.theme.tint, w.theme.tint, w.theme.accent, 0xF0F0F0, None])) as fill:
        frame = w.random.choice([_text, _text, _text, _bullets, _key_numbers, _quote])
        html = frame(
            w,
            Content({prose.section: 2, prose.paragraph: 2, prose.items: 1}),
            width - 2 * padding,
            height - 2 * padding,
        )
    css = f"{fill or f'border:1px solid {to_css(w.theme.accent)};'}border-radius:{w.pick('0', '0', '9pt')}"
    return f'<div style="height:100%;padding:{padding:.0f}pt;{css}">{html}</div>'


def _photo(w: Writer, content: Content, width: float, height: float) -> str:
    if w.chance(0.6):
        text = figures.caption(w) if w.chance(0.55) else ""
        return flow(figures.draw(w, [figures.photo], width, height - (4.5 * w.theme.size if text else 1)) + text, 1, 20)
    with w.on(0):
        html = w.random.choice([_quote, _bullets, _teaser, _teaser])(w, content, width * 0.7, height / 2)
    image = f'<img src="{make_photo(w, is_dark=True)}" style="width:100%;height:100%">'
    return image + place(
        12, height * w.random.uniform(0.05, 0.4), max(width * 0.6, min(width - 24, 170)), height * 0.58, html
    )


def _teaser(w: Writer, content: Content, width: float, height: float) -> str:
    return flow(prose.heading(w, 0, w.text.heading(2, 6), "margin-top:0;") + prose.paragraph(w, width), 1, 20)


def _quote(w: Writer, content: Content, width: float, height: float) -> str:
    css = f"font:{w.random.uniform(1.25, 2):.1f}em/1.25 '{w.theme.heading_font}';margin-bottom:.6em;"
    css += w.pick("", "", ITALIC, BOLD)
    html = w.div(Label.PARAGRAPH, w.pick("“{}”", "“{}”", "{}").format(w.text.sentence(9, 28)), css, w.theme.accent)
    return flow(
        html + (w.div(Label.PARAGRAPH, f"<b>{w.text.name()}</b><br>{w.text.heading(2, 4)}") if w.chance(0.7) else ""),
        1,
        20,
    )


def _repeat(
    w: Writer, width: float, height: float, cell_size: tuple[float, float], write: Callable[[float], str]
) -> str:
    """Fill a frame with like cells. `cell_size` is their least width and height in em, and `write` takes a width."""
    columns, rows = (
        max(1, min(int(room / w.theme.size / least), 4)) for room, least in zip((width, height), cell_size, strict=True)
    )
    cell_width = (width - 1.5 * w.theme.size * (columns - 1)) / columns
    html = "".join(
        side_by_side([write(cell_width) for _ in range(columns)], "margin-bottom:1.3em") for _ in range(rows)
    )
    return flow(html, 1, 20)


def _key_numbers(w: Writer, content: Content, width: float, height: float) -> str:
    align, is_name_first = w.pick("", "", CENTRE), w.chance(0.3)
    css = f"font:{w.random.uniform(1.8, 3.2):.1f}em/1.15 '{w.theme.heading_font}';{w.pick(BOLD, BOLD, '')}"
    cell_css = align + w.pick("", f"border-top:1px solid {to_css(w.theme.accent)};padding-top:.4em")

    def write(_: float) -> str:
        number = w.div(Label.PARAGRAPH, w.text.number() + w.pick("", "", "m", "+"), css, w.theme.accent)
        name = w.div(Label.PARAGRAPH, w.text.phrase(2, 8).capitalize())
        return f'<div style="{cell_css}">{name + number if is_name_first else number + name}</div>'

    return _repeat(w, width, height, (12, 7), write)


def _cards(w: Writer, content: Content, width: float, height: float) -> str:
    """Return short texts side by side, each under its own heading."""
    picture, level, has_items = w.pick("", "", "icon", "icon", "photo"), w.random.randint(1, 2), w.chance(0.25)
    background = w.random.choice([None, None, w.theme.tint])

    def write(cell_width: float) -> str:
        html = ""
        if picture == "icon":
            (canvas := Canvas(w, 28, 28)).icon(14, 14, 14, w.theme.accent)
            html = canvas.to_html("")
        elif picture:
            html = figures.draw(w, [figures.photo], cell_width - 14, min(cell_width * 0.6, height * 0.3))
        with w.on(background) as fill:
            html += prose.heading(w, level, w.text.heading(1, 4), "margin-top:.4em;")
            if has_items:
                html += "".join(
                    w.div(Label.LIST_ITEM, f"• {w.text.sentence(3, 9)}", "padding-left:.7em;text-indent:-.7em;")
                    for _ in range(3)
                )
            else:
                html += w.div(Label.PARAGRAPH, w.text.sentence(9, 28))
        return f'<div style="{fill}{"padding:7pt;height:100%" if fill else ""}">{html}</div>'

    return _repeat(w, width, height, (w.random.uniform(12, 18), 17 if picture else 11), write)


def _figure(w: Writer, content: Content, width: float, height: float) -> str:
    drawings: tuple[figures.Drawing, ...] = CHARTS if w.chance(0.6) else (*DIAGRAMS, infographic)
    count = max(1, min(int(width / w.theme.size / w.random.uniform(15, 40)), 4)) if drawings is CHARTS else 1
    drawings = (w.random.choice(drawings),) if w.chance(0.6) else drawings
    width, kind = (width - 1.5 * w.theme.size * (count - 1)) / count, w.pick("heading", "heading", "caption", "")
    has_notes = w.chance(0.3)
    height = max(min(height - w.theme.size * (4.5 * bool(kind) + 3.5 * has_notes + 0.5), width * 1.1), 40)
    parts = []
    for _ in range(count):
        html = prose.heading(w, 2, w.text.heading(1, 5), "margin:0 0 .4em;") if kind == "heading" else ""
        html += figures.caption(w, "figure_labels") if kind == "caption" else ""
        parts.append(html + figures.draw(w, drawings, width, height) + (figures.notes(w) if has_notes else ""))
    return flow(side_by_side(parts), 1, 40)


def _table(w: Writer, content: Content, width: float, height: float) -> str:
    if width < 20 * w.theme.size:
        return _figure(w, content, width, height)
    return flow(tables.table(w, width, int(height / w.theme.size / 1.6)), 1, 40)


_FRAMES: dict[Frame, float] = {
    _text: 7,
    _panel: 2.5,
    _photo: 2,
    _quote: 0.7,
    _key_numbers: 0.8,
    _cards: 1.7,
    _figure: 7,
    _table: 1.3,
}
_SLIDE_FRAMES: dict[Frame, float] = {
    _bullets: 7,
    _panel: 1,
    _photo: 1,
    _key_numbers: 0.5,
    _cards: 2,
    _figure: 5,
    _table: 2,
}


def _write_headline(w: Writer, label: Label, scale: float, has_standfirst: bool) -> tuple[str, float]:
    """Return the headline of a page with the lines around it, and their height."""
    theme, text = w.theme, w.text.heading(1, w.random.choice([3, 6, 11]))
    css = f"font:{scale:.1f}em/1.1 '{theme.heading_font}';margin-bottom:.35em;"
    css += w.usual("headline weight", BOLD, BOLD, "")
    html, height = "", 1.5  # em
    if w.habit("kickers", 0.3):
        kicker_css = w.usual("kicker", "", BOLD, CAPITALS, BOLD + CAPITALS) + "margin-bottom:.4em;"
        html, height = w.div(Label.PARAGRAPH, w.text.heading(1, 5), kicker_css, theme.accent), 3.3
    html += w.div(label, text.upper() if w.habit("capital headlines", 0.2) else text, css, theme.headings[0].colour)
    em_per_character = 1.2 * CHARACTER_WIDTH * theme.size / theme.text_width
    height += 1.1 * scale * (1 + int(len(text) * scale * em_per_character))
    if has_standfirst:
        text, scale = w.text.sentence(12, 40), w.random.uniform(1.15, 1.55)
        css = f"font-size:{scale:.2f}em;line-height:1.25;{w.pick('', '', BOLD)}"
        html += w.div(Label.PARAGRAPH, text, css, w.random.choice([None, theme.accent]))
        height += 1.25 * scale * (1 + int(len(text) * scale * em_per_character)) + 1
    return html, height * theme.size


def _split(w: Writer, start: float, length: float, units: int, parts: int) -> list[tuple[float, float]]:
    """Cut a length of `units` grid units into parts with gutters between them. Return their starts and lengths."""
    cuts, step = (
        [0, *sorted(w.random.sample(range(1, units), min(parts, units) - 1)), units],
        (length + w.theme.gutter) / units,
    )
    return [(start + cuts[k] * step, (cuts[k + 1] - cuts[k]) * step - w.theme.gutter) for k in range(len(cuts) - 1)]


def _write_grid(w: Writer, content: Content, top: float, frames: dict[Frame, float], rows: int, units: int) -> str:
    theme, boxes = w.theme, []
    height = theme.height - theme.bottom - top
    row_units = max(1, int(height / theme.size / 15))
    if w.chance(0.5):
        for y, part in _split(w, top, height, row_units, rows):
            boxes += [
                (x, y, width, part)
                for x, width in _split(w, theme.left, theme.text_width, units, w.random.choice([1, 1, 2, 2, 3]))
            ]
    else:
        for x, width in _split(w, theme.left, theme.text_width, units, w.random.choice([1, 2, 2, 3])):
            boxes += [(x, y, width, part) for y, part in _split(w, top, height, row_units, w.random.randint(1, rows))]
    html = ""
    for x, y, width, part in boxes:
        frame = w.random.choices(list(frames), list(frames.values()))[0]
        if part > 40 * theme.size and w.chance(0.6):  # Only running text fills a tall frame.
            frame = _text
        elif part > 28 * theme.size and frame in (_figure, _table, _quote, _key_numbers, _cards) and w.chance(0.7):
            share = w.random.uniform(0.4, 0.6)  # These need less room, so another frame goes above them.
            upper = w.random.choice([_text, _figure])(w, content, width, part * share - theme.gutter)
            html += place(x, y, width, part * share - theme.gutter, upper)
            y, part = y + part * share, part * (1 - share)
        html += place(x, y, width, part, frame(w, content, width, part))
    return html


def _write_cover(w: Writer) -> str:
    theme = w.theme
    with w.on(w.random.choice([theme.accent, WHITE])) as fill:
        html = f'<div style="font-size:{max(theme.size * 1.2, 15)}pt">{prose.title(w, theme.text_width)}</div>'
    picture = figures.draw(w, [figures.photo], theme.width, theme.height * 0.4) if w.chance(0.5) else ""
    top = theme.height * w.random.uniform(0.43 if picture else 0.2, 0.5)
    return place(0, 0, theme.width, theme.height, picture, fill + "z-index:-1") + place(
        theme.left, top, theme.text_width, theme.height - top, html
    )


def write_designed_page(w: Writer, content: Content, is_first: bool) -> str:
    theme, html, top = w.theme, "", w.theme.top
    if is_first and w.chance(0.3):
        return _write_cover(w)
    if w.chance(0.04):  # a page that divides two parts
        headline, height = _write_headline(w, Label.HEADING, w.random.uniform(2.5, 5), w.chance(0.3))
        return place(theme.left, theme.height * w.random.uniform(0.15, 0.5), theme.text_width, height, headline)
    if is_first or w.chance(0.6):
        background = w.random.choice([None, None, None, theme.accent, theme.tint])
        with w.on(background) as fill:
            headline, height = _write_headline(
                w, Label.TITLE if is_first else Label.HEADING, w.random.uniform(1.9, 4), w.chance(0.45)
            )
        if fill:
            image = f'<img src="{make_photo(w, is_dark=True)}" style="width:100%;height:100%">'
            has_photo = background == theme.accent and w.chance(0.5)
            html = place(0, top - 6, theme.width, height + 12, image if has_photo else "", "" if has_photo else fill)
            top += 6
        html += place(theme.left, top, theme.text_width, height, headline)
        top += height + (14 if fill else 0)
    html += _write_grid(w, content, top, _FRAMES, w.random.choice([1, 2, 2, 3, 3]), max(theme.columns, 2))
    if theme.has_footnotes and w.chance(0.6):
        note = w.div(
            Label.FOOTNOTE, f"{w.pick('1', '*', '(1)', '<sup>1</sup>')} {w.text.sentence(5, 20)}", "font-size:.72em;"
        )
        html += place(
            theme.left, theme.height - theme.bottom - 1, theme.text_width, theme.size, note, "line-height:1.1"
        )
    if theme.is_colourful and w.chance(0.07):
        html += place(0, 0, theme.width, theme.height, "", f"background:{to_css(theme.tint)};z-index:-1")
    return html


def write_slide(w: Writer, content: Content, is_first: bool) -> str:
    if is_first and w.chance(0.5):
        return _write_cover(w)
    theme = w.theme
    with w.on(theme.accent if w.habit("title band", 0.3) and theme.is_colourful else None) as fill:
        headline, height = _write_headline(
            w, Label.HEADING, float(w.usual("title scale", "1.3", "1.6", "2", "2.4")), w.chance(0.1)
        )
    html = place(0, theme.top - 10, theme.width, height, "", fill)
    html += place(theme.left, theme.top, theme.text_width, height, headline, CENTRE if theme.is_justified else "")
    return html + _write_grid(w, content, theme.top + height, _SLIDE_FRAMES, w.random.choice([1, 1, 2]), theme.columns)
