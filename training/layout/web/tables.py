"""Draws tables in the styles of word processors, designers and financial filings."""

from random import Random

from training.layout.labels import Label
from training.layout.tables import RandomCell, RandomTable, make_table
from training.layout.web import prose
from training.layout.web.figures import caption, notes
from training.layout.web.theme import BOLD, CAPITALS, CENTRE, ITALIC, WHITE, to_css
from training.layout.web.writer import Writer, add_leader

MIN_COLUMN_WIDTH = 6.5  # em; an amount with its padding


class TableStyle:
    def __init__(self, w: Writer, genre: str) -> None:
        theme = w.theme
        random = Random(
            theme.table_seed if w.chance(0.8) else w.random.random()
        )  # Most tables of a document are alike.
        self.is_accounting = genre == "statement" and (theme.look.is_filing or random.random() < 0.3)
        weights = [1, 5, 2, 1, 1, 0] if theme.look.is_designed else [9, 3, 3, 1, 2, 1]
        rules = random.choices(["grid", "rows", "ends", "header", "none", "columns"], weights)[0]
        self.rules = "none" if self.is_accounting else rules
        self.line = f"{random.choice([1, 1, 0.5])}px solid {to_css(random.choice([0, 0, 0xAAAAAA, theme.accent]))};"
        self.header_fill = (
            None if self.is_accounting else random.choice([None, None, theme.tint, theme.accent, 0xD9D9D9])
        )
        band = random.choice([0xCCEEFF, theme.tint]) if self.is_accounting else theme.tint
        self.band = band if random.random() < (0.55 if self.is_accounting else 0.25) else None
        padding = random.uniform(0, 0.18) if self.is_accounting else random.choice([0, 0.05, 0.1, 0.2, 0.35, 0.6, 0.9])
        self.cell = f"padding:{padding:.2f}em .5em;vertical-align:"
        self.cell += "bottom;" if genre == "statement" else random.choice(["top;", "top;", "middle;"])
        self.header = random.choice([BOLD] * 7 + ["", ITALIC, BOLD + CAPITALS])
        self.header += random.choice(["", "font-size:.85em;"]) if self.is_accounting else ""
        self.centres_header = random.random() < (0.7 if self.is_accounting else 0.4)
        self.numbers = "text-align:right;" if genre == "statement" or random.random() < 0.5 else CENTRE
        self.first_column = BOLD if genre != "statement" and random.random() < 0.25 else ""
        self.first_column_fill = theme.tint if genre != "statement" and random.random() < 0.15 else None
        leader_share = 0.45 if self.is_accounting else 0.2 if genre != "descriptions" and rules != "grid" else 0
        self.leader = random.choice([".", " ."]) if self.band is None and random.random() < leader_share else ""
        self.scale = random.choice([0.7, 0.8, 0.9, 0.9, 1, 1])
        self.shades_column = genre == "statement" and theme.look.is_designed and random.random() < 0.4


def draw_table(w: Writer, width: float, genre: str, max_rows: int = 14, min_rows: int = 2) -> str:
    style = TableStyle(w, genre)
    room = int(width / (w.theme.size * style.scale * MIN_COLUMN_WIDTH)) - (genre == "statement")
    room = 2 if genre == "descriptions" and w.chance(0.25) else room
    table = make_table(w.text, genre, min(room, 10), 3 if w.chance(0.15) else max_rows)
    while len(table.body) < min_rows:
        table = make_table(w.text, genre, min(room, 10), max_rows)
    _vary_content(w, table)
    rows = [_draw_header_row(w, style, row, k == len(table.header) - 1) for k, row in enumerate(table.header)]
    rows += [_draw_body_row(w, style, row, k) for k, row in enumerate(table.body)]
    css = f"font-size:{style.scale}em;line-height:1.2;"
    css += f"margin:{w.pick('0', '.5em')} {w.pick('auto', '0')} {w.pick('.3em', '.8em', '1.5em')};"
    css += f"width:{w.pick('100%', '100%', '100%', '85%', 'auto' if genre != 'statement' else '100%')};"
    css += "table-layout:fixed;" if genre == "descriptions" and w.chance(0.3) else ""
    if style.rules in ("ends", "columns"):
        css += f"border-top:{style.line}border-bottom:{style.line}"
    return f'<table style="{css}">{"".join(rows)}</table>'


def _vary_content(w: Writer, table: RandomTable) -> None:
    """Add what real tables often have: long or tiered headers, lists in cells, gaps and rows that name a group."""
    columns = table.columns
    if table.genre == "statement" and w.chance(0.45):
        make = w.date if w.chance(0.5) else w.text.heading
        table.header[-1][1:] = [RandomCell(make().replace(", ", ",<br>"), is_number=True) for _ in range(columns - 1)]
    if table.genre == "statement" and w.chance(0.3):
        unit = RandomCell(w.pick("(In millions, except per share data)", "(Unaudited)", "(in thousands)"), columns - 1)
        table.header.insert(w.random.choice([0, len(table.header)]), [RandomCell(""), unit])
    if table.genre == "descriptions":
        has_lists, has_gaps, has_numbers = w.chance(0.25), w.chance(0.2), w.chance(0.25)
        for index, row in enumerate(table.body):
            if has_lists and w.chance(0.7):
                row[-1] = RandomCell(
                    "<br>".join(f"•&ensp; {w.text.sentence(2, 12)}" for _ in range(w.random.randint(1, 4)))
                )
            if has_numbers:
                row[0] = RandomCell(f"{w.section[0]}.{index + 1}" if has_lists else str(index + 1))
            elif has_gaps and index and w.chance(0.5):
                row[0] = RandomCell("")
    if table.genre != "descriptions" and w.chance(0.15):
        table.body = [[row[0], *(RandomCell("") if w.chance(0.4) else cell for cell in row[1:])] for row in table.body]
    if table.genre != "statement" and len(table.body) > 2 and w.chance(0.35):
        is_bold, indent, span = w.chance(0.6), w.random.randint(0, 1), w.random.choice([1, columns])
        table.body = [[row[0]._replace(indent=indent), *row[1:]] for row in table.body]
        for index in reversed(range(0, len(table.body) - 1, w.random.randint(2, 6))):
            name = RandomCell(w.text.heading(1, 3 if span == 1 else 8), span, is_bold=is_bold)
            table.body.insert(index, [name, *[RandomCell("")] * (columns - span)])
    if table.genre != "statement" and w.chance(0.07):
        table.header = []  # The table continues from the previous page.


def _get_borders(style: TableStyle) -> str:
    sides = {"grid": ["border"], "rows": ["border-bottom"], "columns": ["border-left", "border-right"]}
    return "".join(f"{side}:{style.line}" for side in sides.get(style.rules, []))


def _draw_header_row(w: Writer, style: TableStyle, row: list[RandomCell], is_last: bool) -> str:
    w.start_block(Label.TABLE_HEADER)
    html = ""
    with w.on(style.header_fill) as fill:
        for column, cell in enumerate(row):
            css, span = style.cell + style.header + _get_borders(style) + fill, cell.column_span
            if span > 1 or (style.centres_header and (column or not style.is_accounting)):
                css += CENTRE
            elif cell.is_number:
                css += style.numbers
            if style.is_accounting and column:
                html, span = html + "<td></td>", 3 * span - 1
                css += "" if cell.text.startswith("(") else f"border-bottom:{style.line}"
            elif style.rules != "none" and (is_last or span > 1):
                css += f"border-bottom:{style.line}"
            html += f'<td colspan="{span}" style="{css}">{cell.text}</td>'
        return f'<tr style="color:{w.ink()};break-after:avoid">{html}</tr>'


def _draw_body_row(w: Writer, style: TableStyle, row: list[RandomCell], index: int) -> str:
    w.start_block(Label.TABLE_BODY)
    html = ""
    for column, cell in enumerate(row):
        css, text = (
            style.cell + _get_borders(style) + (BOLD if cell.is_bold and w.habit("bold totals", 0.7) else ""),
            cell.text,
        )
        if not column:
            css += f"{style.first_column}padding-left:{0.5 + cell.indent}em;"
            if cell.column_span > 1:
                css += w.usual("group row", "", CENTRE, ITALIC, f"background:{to_css(w.theme.tint)};")
            elif style.leader and row[-1].text:
                css, text = css + "width:40%;", add_leader(text, style.leader, 1.2)
            elif style.first_column_fill:
                css += f"background:{to_css(style.first_column_fill)};"
        elif cell.is_number:
            css += style.numbers + "white-space:nowrap;"
            css += f"{BOLD}background:{to_css(w.theme.tint)};" if style.shades_column and column == 1 else ""
        if style.is_accounting and column:  # A gap, the currency symbol and the amount each have a cell.
            if cell.is_bold:
                css += f"border-top:{style.line}" + ("border-bottom:3px double #000;" if index % 2 else "")
            symbol, text = "$" if text.startswith("$") else "", text.lstrip("$ ")
            html += (
                f'<td style="width:.8em"></td><td style="{css}padding-inline:0;width:1em;text-align:left">{symbol}</td>'
            )
            css += f"width:{w.usual('amount width', '4', '5', '6', '7')}em;"
            css += f"padding-inline:0 {'0' if text.endswith(')') else '.33em'};"
        html += f'<td colspan="{cell.column_span}" style="{css}">{text or "&nbsp;"}</td>'
    with w.on(WHITE if style.band is None else style.band) as fill:
        has_band = style.band is not None and index % 2 == 0
        return f'<tr style="{fill if has_band else ""}color:{w.ink()}">{html}</tr>'


def table(w: Writer, width: float, max_rows: int = 14) -> str:
    genre = w.random.choices(["statement", "results", "descriptions", "checklist"], [2, 3, 4, 1])[0]
    draw = w.random.random()
    above = (
        caption(w, "table_labels") if draw < 0.45 else prose.heading(w, w.random.randint(0, 2)) if draw < 0.65 else ""
    )
    html = above + draw_table(w, width, genre, max_rows)
    return html + (caption(w, "table_labels") if draw > 0.9 else notes(w) if w.chance(0.3) else "")


def long_table(w: Writer, width: float) -> str:
    genre = w.pick("results", "descriptions", "descriptions", "checklist")
    return (caption(w, "table_labels") if w.chance(0.4) else "") + draw_table(w, width, genre, 44, 9)


def note_table(w: Writer, width: float) -> str:
    """Return one or two tables of amounts, as in the notes to financial statements."""
    html = w.div(Label.PARAGRAPH, w.text.sentence()[:-1] + w.pick(":", " (in millions):"), w.theme.paragraph_css)
    if w.chance(0.35):
        html = prose.heading(w, w.random.randint(0, 2)) + w.pick("", html)
    html += "".join(draw_table(w, width, "statement", 11) for _ in range(w.random.choice([1, 1, 2])))
    return html + (notes(w) if w.chance(0.3) else "")


def statement(w: Writer, width: float) -> str:
    align = w.pick(CENTRE, CENTRE, "") + "line-height:1.25;"
    css = f"{align}{BOLD}font-size:{w.pick('1', '1', '1.1', '1.3')}em;{w.pick('', CAPITALS)}"
    name = w.pick("Consolidated Statements of ", "Condensed Consolidated ", "", "") + w.text.heading(2, 5)
    html = w.div(Label.HEADING, w.company(), css + w.pick("", "margin-bottom:.8em;")) if w.chance(0.6) else ""
    html += w.div(Label.HEADING, name, css, w.theme.accent)
    remarks = ["(In millions, except per share amounts)", "(Unaudited)", f"For the year ended {w.date()}"]
    for remark in w.random.sample(remarks, w.random.randint(0, 2)):
        html += w.div(Label.PARAGRAPH, remark, align + w.pick("", BOLD, ITALIC))
    html += draw_table(w, width, "statement", 40, 12)
    return html + w.div(Label.PARAGRAPH, w.text.sentence(6, 14), f"margin:1.5em 0;{align}{w.pick('', ITALIC)}")
