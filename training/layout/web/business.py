"""Blocks of letters, memos, forms and contracts."""

from training.layout.labels import Label
from training.layout.web import prose
from training.layout.web.theme import BOLD, CAPITALS, CENTRE, ITALIC, UNDERLINE
from training.layout.web.writer import Writer, add_leader, hang, side_by_side

_ORDINALS = ("PRIMERO", "SEGUNDO", "TERCERA", "CUARTA", "QUINTO", "FIRST", "SECOND")


def address(w: Writer, width: float, css: str = "") -> str:
    number = w.random.randint
    lines = [
        w.pick(w.text.name(), w.company(), f"<b>{w.company()}</b>"),
        w.pick(w.text.heading(2, 4), f"Attention: {w.text.name()}"),
        f"{number(1, 2000)} {w.text.phrase(1, 2).title()} {w.pick('Street', 'Avenue', 'Road, Suite 200')}",
        f"{w.text.content_word().title()}, {w.text.content_word()[:2].upper()} {number(10000, 99999)}",
        f"{w.pick('Tel: ', 'Fax: ', '')}({number(200, 999)}) {number(200, 999)}-{number(1000, 9999)}",
        f"<a>{w.text.content_word()}@{w.text.content_word()}.com</a>",
    ]
    css = css or w.pick("", "", "padding-left:4em;")
    return w.div(Label.PARAGRAPH, "<br>".join(lines[: number(3, 6)]), f"margin:1em 0;line-height:1.2;{css}")


def addresses(w: Writer, width: float) -> str:
    return side_by_side([address(w, width, "padding:0;") for _ in range(w.random.randint(2, 3))])


def signatures(w: Writer, width: float) -> str:
    gap, rule = w.random.choice([0, 3.2, 5]), w.pick("_" * 22, "-" * 26, "", "")
    keys = w.random.choice(
        [("By:", "Name:", "Title:"), ("By:", "Name:", "Title:", "Date:"), ("By", "", ""), ("", "", "")]
    )
    line = "display:block;border-bottom:1px solid;min-height:1.2em"
    is_form, is_blank = w.chance(0.3), bool(keys[1]) and w.chance(0.3)  # In a form, each value has a rule.
    css, company_css = (
        f"line-height:1.25;margin-top:{w.pick('0', '0', '.5', '1')}em;",
        w.pick(BOLD, CAPITALS, BOLD + CAPITALS),
    )
    parts = []
    for _ in range(w.random.choice([2, 2, 4])):
        name = w.text.name()
        html = w.div(Label.PARAGRAPH, w.company(), f"margin:1.4em 0;{company_css}")
        for index, (key, value) in enumerate(
            zip(keys, [f"/s/ {name}", name, w.text.heading(1, 4), w.date()], strict=False)
        ):
            text = rule if is_blank or (rule and not index) else value
            text = f'<span style="{line}">{text}</span>' if not rule and (is_form or not index) else text
            html += w.div(Label.PARAGRAPH, hang(key, text, gap if keys[0] else 0), css)
        parts.append(html)
    left, right = "".join(parts[::2]), "".join(parts[1::2])
    date = w.div(Label.PARAGRAPH, f"Dated: {w.date()}", "margin-top:3.8em;")
    columns = w.random.choice([[left, right], [left, right], ["", left + right], [date, right], [left, ""]])
    return side_by_side(columns, "margin-bottom:1.5em")


def check_boxes(w: Writer, width: float) -> str:
    """Return statements with boxes to tick, or centred values above their names, as on the cover of a filing."""
    html = w.div(Label.PARAGRAPH, w.text.sentence(10, 40) + w.pick("", "&emsp;Yes ☒&emsp;No ☐"), w.theme.paragraph_css)
    count, has_boxes = w.random.randint(2, 3), w.chance(0.6)
    pattern = w.pick("{0} ☐", "☐ {0}", "{0}&emsp;&emsp;☒") if has_boxes else "<b>{1}</b><br><small>({0})</small>"
    for _ in range(w.random.randint(1, 3)):
        texts = [pattern.format(w.text.heading(2, 4), w.pick(w.text.name(), w.text.number())) for _ in range(count)]
        html += side_by_side(
            [w.div(Label.PARAGRAPH, text, "" if has_boxes else CENTRE) for text in texts], "margin:.5em 0"
        )
    return html


def key_values(w: Writer, width: float, keys: tuple[str, ...] = ()) -> str:
    pattern, gap = w.pick("<b>{}:</b>", "<b>{}:</b>", "{}:"), w.random.choice([0, 0, 7 if keys else 10])
    html, css = "", f"margin-bottom:{w.theme.item_spacing:.2f}em;"
    for key in keys or [w.text.heading(1, 2) for _ in range(w.random.randint(2, 6))]:
        value = w.pick(w.text.name(), w.date(), w.text.heading(2, 12), w.company())
        line = hang(pattern.format(key), value, gap) if gap else f"{pattern.format(key)} {value}"
        html += w.div(Label.PARAGRAPH, line, css)
    return f'<div style="margin:1em 0">{html}</div>'


def letterhead(w: Writer, width: float) -> str:
    html = address(w, width, w.pick(CENTRE, "text-align:right;", "font-size:.85em;"))
    if w.chance(0.5):
        html += w.div(
            Label.TITLE, w.pick("MEMORANDUM", w.text.heading(1, 4)), f"font-size:1.4em;{BOLD}{w.pick('', CENTRE)}"
        )
        return html + key_values(w, width, ("TO", "FROM", "DATE", "SUBJECT")) + w.pick("", "<hr>")
    html += w.div(Label.PARAGRAPH, w.date(), w.pick("", CENTRE, "text-align:right;")) + address(w, width, "padding:0;")
    return html + w.div(Label.PARAGRAPH, f"Dear {w.text.name()}{w.pick(',', ':')}", "margin:1em 0;")


def closing(w: Writer, width: float) -> str:
    css = "margin:1.6em 0;" + w.pick("", "", "padding-left:50%;")
    html = w.div(Label.PARAGRAPH, w.pick("Sincerely,", "Very truly yours,"), css) if w.chance(0.5) else ""
    name = w.pick("{}", "<b>{}</b>", "<b><em>{}</em></b>").format(w.text.name())
    return html + w.div(Label.PARAGRAPH, f"{name}<br>{w.text.heading(1, 4)}{w.pick('', '<br>' + w.date())}", css)


def fields(w: Writer, width: float) -> str:
    """Return blanks to fill in, or a question with boxes to tick."""
    count = w.random.randint(2, 5)
    if w.chance(0.5):
        html = w.div(Label.PARAGRAPH, w.text.sentence(4, 16)[:-1] + "?", "margin:.8em 0 .3em;")
        return html + "".join(
            w.div(Label.LIST_ITEM, hang("☐", w.text.heading(1, 9), 1.6), "margin:0 0 .3em 1.5em;") for _ in range(count)
        )
    per_line = w.random.randint(1, 2)
    rows = [
        [
            w.div(Label.PARAGRAPH, f"{w.text.heading(1, 2)}: {'_' * int(width / w.theme.size / per_line)}")
            for _ in range(per_line)
        ]
        for _ in range(count)
    ]
    return "".join(side_by_side(row, "margin:.9em 0") for row in rows)


def questions(w: Writer, width: float) -> str:
    css, first = f"margin-bottom:{w.random.uniform(0.5, 4):.1f}em;", w.random.randint(1, 8)
    return "".join(
        w.div(
            Label.LIST_ITEM, hang(f"{first + k}.", w.text.paragraph(1, 2)[:-1] + w.pick("?", ".", " ________."), 2), css
        )
        for k in range(w.random.randint(2, 5))
    )


def article(w: Writer, width: float) -> str:
    """Return a heading of a contract or a law, with its first clause."""
    w.section = [w.section[0] + 1, 0, 0]
    number, name, style = w.section[0], w.text.heading(1, 5), int(w.usual("article", *"0123456"))
    is_centred = CENTRE in w.theme.headings[0].css
    forms = [
        f"ARTICLE {prose.format_marker('{I}', number)}{'<br>' if is_centred else ' – '}{name.upper()}",
        f"{w.text.label('divisions')} {number}. {name}.",
        f"{number}. {name.upper()}",
        f"Section {number}. {name}",
    ]
    html = (
        forms[style % 4]
        if style < 4 or is_centred
        else hang(f"{number}.", name + ("." if style == 6 else ""), w.theme.hang * 1.6)
    )
    return prose.heading(w, 0, html, w.pick("", "break-after:auto;")) + w.random.choice(
        [clause, clause, prose.paragraph]
    )(w, width)


def clause(w: Writer, width: float) -> str:
    theme = w.theme
    w.section[1] += 1
    number = f"{w.section[0]}.{w.section[1]}" if w.habit("decimal clauses", 0.7) else f"{w.section[1]}."
    name, gap = w.text.heading(1, 5), theme.hang + 1.4
    if theme.is_numbered and w.chance(0.4):
        return prose.heading(w, 1, hang(number, name, gap), "break-after:auto;") + prose.paragraph(w, width)
    term = w.usual("clause name", "<u>{}</u>. ", "<u>{}</u>. ", "<b>{}.</b> ", "<b><u>{}</u></b>. ", "{}. ", "").format(
        name
    )
    text = term + (w.text.paragraph(1, 3).upper() if w.chance(0.07) else w.prose(1, 5))
    if w.habit("hanging clauses", 0.4):
        return w.div(Label.PARAGRAPH, hang(number, text, gap), theme.paragraph_css)
    gap = gap if w.habit("tabbed clauses", 0.6) else 0
    tab = f'<span style="display:inline-block;text-indent:0;min-width:{gap:.1f}em">{number}</span>'
    return w.div(Label.PARAGRAPH, f"{tab} {text}", theme.paragraph_css)


def subclauses(w: Writer, width: float) -> str:
    pattern, hangs = w.pick("({a})", "({a})", "({i})", "{a})", "{a}."), w.habit("hanging clauses", 0.4) or w.chance(0.3)
    css = f"{w.theme.paragraph_css}margin-left:{w.pick('0', '2', '3', '5')}em;"
    html = w.div(Label.PARAGRAPH, w.text.sentence()[:-1] + ":", w.theme.paragraph_css) if w.chance(0.5) else ""
    for index in range(w.random.randint(2, 6)):
        marker, text = prose.format_marker(pattern, index), w.text.paragraph(1, 2)[:-1] + w.pick(";", "; and", ".")
        html += w.div(Label.LIST_ITEM, hang(marker, text, 3) if hangs else f"{marker} {text}", css)
    return html


def definitions(w: Writer, width: float) -> str:
    pattern = w.pick(
        "“<b>{}</b>” means ", "“<u>{}</u>” shall mean ", '"{}" means ', "WHEREAS, {} ", "<b>WHEREAS</b>, {} "
    )
    texts = [
        pattern.format(w.text.heading(1, 3)) + w.text.sentence(6, 50).lower() for _ in range(w.random.randint(2, 5))
    ]
    return "".join(w.div(Label.PARAGRAPH, text, w.theme.paragraph_css) for text in texts)


def notice(w: Writer, width: float) -> str:
    """Return a paragraph in capitals, or a centred remark."""
    if w.chance(0.6):
        return w.div(Label.PARAGRAPH, w.text.paragraph(1, 4), w.theme.paragraph_css + CAPITALS + w.pick("", BOLD))
    text = w.pick(f"[{w.text.heading(3, 7)}]", "* * *", w.text.sentence(5, 14), "- and -")
    return w.div(Label.PARAGRAPH, text, f"margin:1em 0;{CENTRE}{w.pick('', ITALIC, BOLD)}")


def preamble(w: Writer, width: float) -> str:
    html = (
        w.div(
            Label.FURNITURE,
            f"{w.pick('Exhibit', 'EXHIBIT')} 10.{w.random.randint(1, 40)}",
            f"text-align:right;{w.pick('', BOLD)}",
        )
        if w.chance(0.5)
        else ""
    )
    css = f"margin:1em 0;font-size:{w.pick('1', '1', '1.2', '1.4')}em;{CENTRE}{CAPITALS}"
    css += w.pick(BOLD, BOLD, BOLD + UNDERLINE, "")
    html += w.div(Label.TITLE, w.text.heading(2, 7), css) + prose.paragraph(w, width)
    return html + prose.heading(w, 0, w.pick("RECITALS", "W I T N E S S E T H:", "Background")) + definitions(w, width)


def deed_paragraph(w: Writer, width: float) -> str:
    """Return a paragraph of a notarial deed, whose lines are filled with dashes so that nothing can be added."""
    unit, html = w.usual("filler", "-", "-", "-", " -"), ""
    if w.chance(0.2):
        name, dashes = w.text.phrase(1, 2).upper(), w.pick("", "-" * 10, "=" * 6)
        html = prose.heading(w, 0, f"{dashes} {w.pick(name, ' '.join(name[:9]))} {dashes}", CENTRE)
    start = w.pick(
        "",
        "",
        f"<b>{w.pick(*_ORDINALS)}.- </b>",
        f"<b>DON {w.text.name().upper()}</b>, ",
        f"<b><u>{w.text.heading(1, 3).upper()}</u></b>.- ",
    )
    return html + w.div(
        Label.PARAGRAPH, add_leader(start + w.prose(1, 2) + " ", unit, w.theme.leading), w.theme.paragraph_css
    )
