"""Blocks of running text. Most functions take the width of the column, so that a family can list them as blocks."""

from training.layout.labels import Label
from training.layout.web.theme import BOLD, CAPITALS, CENTRE, ITALIC, MONO, UNDERLINE, to_css
from training.layout.web.writer import Writer, add_leader, hang

ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")


def format_marker(pattern: str, index: int) -> str:
    letter, roman = chr(ord("a") + index % 26), ROMAN[index % len(ROMAN)]
    return pattern.format(n=index + 1, a=letter, A=letter.upper(), i=roman, I=roman.upper())


def heading(w: Writer, level: int, html: str = "", css: str = "") -> str:
    style = w.theme.headings[level]
    if not html:
        html = w.text.heading(1, w.random.choice([2, 3, 4, 6, 7, 13])) + w.random.choices(["", ":", "?"], [22, 1, 1])[0]
        if w.theme.look.is_filing and w.chance(0.25):
            item = hang(f"{w.pick('Item', 'ITEM', 'Note')} {w.random.randint(1, 16)}.", html, w.random.uniform(3, 8))
            html = item if w.chance(0.6) or BOLD not in style.css else w.text.sentence(10, 30)
        elif w.theme.is_numbered and (level < 2 or w.habit("three numbered levels", 0.5)):
            w.section[level:] = [w.section[level] + 1, 1, 1][: 3 - level]
            number = ".".join(map(str, w.section[: level + 1])) + w.usual("after number", ".", "")
            if level < 2 and w.habit("lettered headings", 0.25):
                number = format_marker(("{I}.", "{A}.")[level], w.section[level])
            is_tabbed = w.habit("tabbed headings", 0.5) and CENTRE not in style.css
            html = hang(number, html, 2 * w.theme.hang) if is_tabbed else f"{number} {html}"
    with w.on(style.fill) as fill:
        padding = "padding:.25em .4em;" if fill else ""
        css = f"break-after:{w.usual('after heading', 'avoid', 'avoid', 'auto')};break-inside:avoid;{style.css}{css}"
        return w.div(Label.HEADING, html, fill + padding + css, style.colour)


def paragraph(w: Writer, width: float) -> str:
    longest = w.random.choice([1, 2, 4, 4, 8, 14] if width > 25 * w.theme.size else [1, 3, 4, 6])
    html = w.prose(1, longest)
    if w.chance(0.06):  # It starts like a caption.
        number = w.pick("", "", "3.", "2-") + str(w.random.randint(1, 9))
        label = w.pick("{} {}", "{} {}", "{} {}", "<a>{} {}</a>", "<b>{} {}</b>")
        label = label.format(w.text.label(w.pick("table_labels", "figure_labels")), number)
        html = f"{label} {w.text.sentence().lower()} {w.prose(0, 3)}"
    return w.div(Label.PARAGRAPH, html, w.theme.paragraph_css)


def continuation(w: Writer) -> str:
    """Return the end of a paragraph that began on the previous page."""
    html = w.text.sentence(1, 5).lower() if w.chance(0.3) else f"{w.text.sentence(2, 20).lower()} {w.prose(0, 4)}"
    return w.div(Label.PARAGRAPH, html, w.theme.paragraph_css + "text-indent:0;")


def section(w: Writer, width: float) -> str:
    level = w.random.choice([0, 1, 1, 2, 2])
    html = heading(w, level) + (heading(w, level + 1) if level < 2 and w.chance(0.22) else "")
    return html + (items(w, width, has_lead=False) if w.chance(0.13) else paragraph(w, width))


def side_section(w: Writer, width: float) -> str:
    """Return a section whose heading stands to the left of its text."""
    name = heading(w, 1, w.text.heading(1, 4), "margin:0;flex:0 0 24%;")
    text = "".join(paragraph(w, width * 0.7) for _ in range(w.random.randint(1, 2)))
    return f'<div style="display:flex;align-items:start;gap:1.5em;margin-top:1em">{name}<div>{text}</div></div>'


def drop_capital(w: Writer, width: float) -> str:
    text = w.text.paragraph(3, 6)
    html = f'<span style="float:left;font-size:{3 * w.theme.leading:.1f}em;line-height:.85">{text[0]}</span>{text[1:]}'
    return w.div(Label.PARAGRAPH, html, w.theme.paragraph_css + "text-indent:0;margin-top:1em;")


def run_in(w: Writer, width: float) -> str:
    """Return paragraphs that start with an emphasised term."""
    pattern = w.pick("<b>{}.</b> ", "<b>{}:</b> ", "<i>{}.</i> ", "<b>{}</b> – ", "<u>{}</u>. ", "<b><em>{}</em></b> ")
    return "".join(
        w.div(Label.PARAGRAPH, pattern.format(w.text.heading(1, 7)) + w.prose(1, 3), w.theme.paragraph_css)
        for _ in range(w.random.randint(1, 3))
    )


def aside(w: Writer, width: float) -> str:
    """Return a short or emphasised paragraph, which is easy to take for a heading."""
    sentence = w.text.sentence(4, 30)
    html = w.pick(
        f"<b>{sentence}</b>",
        f"<i>{sentence}</i>",
        f"<b>{w.pick('Note', 'NOTE', 'WARNING')}:</b> {sentence}",
        w.text.sentence(2, 9),
        w.text.sentence(5, 12)[:-1] + w.pick("", ":"),
        f"<a><u>{w.text.url()}</u></a>",
        w.pick("None.", "Not applicable."),
    )
    return w.div(Label.PARAGRAPH, html, w.theme.paragraph_css + "overflow-wrap:anywhere;")


def items(w: Writer, width: float, has_lead: bool = True, level: int = 0) -> str:
    theme, html = w.theme, ""
    if has_lead and w.chance(0.65):
        html = w.div(Label.PARAGRAPH, w.text.sentence(3, 24)[:-1] + ":", theme.paragraph_css)
    is_numbered, is_wide = w.chance(0.33), width > 25 * theme.size
    pattern = w.pick("{n}.", "{n}.", "{n}.", "{n})", "({n})", "{a}.", "{a})", "({a})", "({i})", "{i}.", "{A}.")
    if not is_numbered:
        pattern = f"<em>{theme.bullets[level]}</em>"
    gap = max(theme.hang if is_wide else 1, 1.8 if is_numbered else 0)
    indent = (theme.list_indent if is_wide else 0) + level * (gap + 0.5)
    length, has_terms, hangs = w.random.choice([0, 0, 1, 1, 1, 2, 2, 3]), w.chance(0.2), w.chance(0.92)
    first, ending = w.random.choice([0, 0, 0, 0, w.random.randint(1, 14)]), w.pick("", "", ";", ".")
    for index in range(first, first + w.random.randint(2, 4 if level or length == 3 else 8)):
        text = (
            w.prose(1, length * 2 - 3) if length > 1 else w.text.sentence(1 + 3 * length, 6 + 9 * length)[:-1] + ending
        )
        if has_terms:
            text = f"<b>{w.text.heading(1, 4)}{':' if ending else '.'}</b> {text}"
        marker, css = (
            format_marker(pattern, index),
            f"{theme.align}margin:0 0 {theme.item_spacing:.2f}em {indent:.1f}em;",
        )
        html += w.div(Label.LIST_ITEM, hang(marker, text, gap) if hangs else f"{marker} {text}", css)
        if level < 2 and is_wide and w.chance(0.1):
            html += items(w, width, has_lead=False, level=level + 1)
    return html if level else f'<div style="margin-bottom:{max(theme.spacing, 0.4):.2f}em">{html}</div>'


def quotation(w: Writer, width: float) -> str:
    css = f"margin:.8em {w.pick('0', '2em')} .8em 2em;{w.theme.align}{w.pick('', ITALIC, 'font-size:.9em;')}"
    return w.div(Label.PARAGRAPH, w.prose(1, 4), css)


def verse(w: Writer, width: float) -> str:
    css = "margin:.9em 0 .9em 3em;" + w.pick("", "", ITALIC, CENTRE)
    stanzas = [[w.text.sentence(4, 8)[:-1] + w.pick("", ",", ",", ";") for _ in range(4)] for _ in range(2)]
    return "".join(w.div(Label.PARAGRAPH, "<br>".join(lines), css) for lines in stanzas)


def dialogue(w: Writer, width: float) -> str:
    lines = [f"“{w.text.sentence(1, 12)}” {w.pick('', w.text.sentence(2, 9))}" for _ in range(w.random.randint(2, 6))]
    return "".join(w.div(Label.PARAGRAPH, line, w.theme.paragraph_css) for line in lines)


def box(w: Writer, width: float) -> str:
    with w.on(w.random.choice([w.theme.tint, w.theme.tint, w.theme.accent, None])) as fill:
        html = heading(w, w.random.choice([1, 2]), w.text.heading(), "margin-top:0;") if w.chance(0.7) else ""
        html += "".join(w.random.choice([paragraph, paragraph, items])(w, width) for _ in range(w.random.randint(1, 2)))
    border = (
        f"{w.pick('border', 'border', 'border-left')}:1px solid {to_css(w.theme.accent)};"
        if not fill or w.chance(0.3)
        else ""
    )
    return f'<div style="{fill}{border}padding:.8em;margin:1em 0;border-radius:{w.pick("0", "0", "8pt")}">{html}</div>'


def code(w: Writer, width: float) -> str:
    patterns = ["{0} = {1}({2})", "  {0}.{1}({2}, {3});", "$ {0} --{1} {2}", '  <{0} {1}="{3}"/>', "}}", "    {0}: {3}"]
    lines = [
        w.pick(*patterns).format(*w.text.phrase(3, 3).split(), w.random.randint(0, 999)).replace("<", "&lt;")
        for _ in range(w.random.randint(2, 10))
    ]
    with w.on(w.random.choice([None, 0xF2F2F2])) as fill:
        return w.div(
            Label.CODE,
            "\n".join(lines),
            f"{fill}font:.85em/1.25 '{MONO[0]}';white-space:pre-wrap;padding:.5em;margin:.7em 0;",
        )


def references(w: Writer, width: float) -> str:
    html = (
        heading(w, 0, w.pick("References", "Bibliography", "Works Cited", w.text.heading(1, 2)))
        if w.chance(0.6)
        else ""
    )
    pattern, first = (
        w.usual("reference", "", "", "[{n}]", "{n}.", "{n}.", "{n}"),
        0 if html else w.random.randint(3, 60),
    )
    css = f"{w.theme.align}font-size:{w.usual('reference size', '.75', '.8', '.85', '.9', '1')}em;"
    css += f"line-height:{w.usual('reference leading', '1.2', 'inherit')};margin-bottom:{w.theme.item_spacing:.2f}em;"
    if not pattern and (w.theme.item_spacing < 0.3 or w.chance(0.6)):
        css += "padding-left:2em;text-indent:-2em;"
    link_share, hangs = w.random.choice([0, 0.2, 0.8]), pattern and w.habit("hanging references", 0.75)
    for index in range(first, first + w.random.choice([w.random.randint(3, 20), 30 * w.theme.columns])):
        marker, text = format_marker(pattern, index), w.text.reference()
        if w.chance(link_share):
            text += w.usual("link", " {}", " <a>{}</a>").format(w.pick(w.text.doi(), w.text.doi(), w.text.url()))
        html += w.div(Label.REFERENCE, hang(marker, text, 2.2) if hangs else f"{marker} {text}", css)
    return html


def footnotes(w: Writer) -> str:
    theme, first = w.theme, w.random.randint(1, w.random.choice([3, 90]))
    css = f"font-size:{w.usual('note size', '.7', '.75', '.8', '.85', '.9', '.95')}em;{theme.align}"
    css += f"line-height:{w.usual('note leading', '1.2', '1.2', '1.45')};margin-top:{theme.item_spacing / 3:.2f}em;"
    length = w.usual("note rule", "100%", "30%", "30%", "12%")
    rule = f'<div style="width:{length};border-top:1px solid;margin-bottom:.3em"></div>'
    html = rule if w.habit("rule above notes", 0.65) else ""
    if w.chance(0.07):  # the end of a note from the previous page
        html += w.div(Label.FOOTNOTE, w.text.sentence(12, 50).lower(), css)
    raised, link = "<sup>{}</sup> {}", w.usual("link", " {}", " <a>{}</a>")
    pattern = w.usual(
        "note", raised, raised, raised, "{}. {}", "&emsp;{} {}", hang("{}", "{}", 2), hang("{}.", "{}", 1)
    )
    for number in range(first, first + w.random.choice([1, 1, 2, 3, 4, 6])):
        text = w.pick(
            w.text.paragraph(1, 3),
            w.text.sentence(),
            w.text.reference() + w.pick("", link.format(w.text.url())),
            w.pick("", "See") + link.format(w.text.url()) + w.pick("", f" ({w.date()})."),
            f"Ibid., {number * 3}.",
        )
        html += w.div(Label.FOOTNOTE, pattern.format(number, text), css)
    return html


def contents(w: Writer, width: float) -> str:
    html = (
        heading(w, 0, w.pick("Contents", "Table of Contents", "Index", w.text.heading(1, 3))) if w.chance(0.8) else ""
    )
    leader, page, numbers = w.pick(".", ".", ".", " .", "", ""), w.random.randint(1, 20), [0, 0]
    prefix, is_numbered, top_css = (
        w.pick("", "", "", "Chapter ", "Item ", "Table "),
        w.chance(0.6),
        w.pick("", BOLD, BOLD, CAPITALS),
    )
    css = f"display:flex;align-items:end;margin-bottom:{w.random.uniform(0, 0.9):.1f}em;"
    css += "" if leader else w.pick("", UNDERLINE, "border-bottom:1px solid #999;")
    nested_share, colour = w.random.choice([0, 0.5, 0.75]), w.random.choice([None, None, w.theme.accent])
    for index in range(w.random.randint(5, 38)):
        is_nested = index > 0 and w.chance(nested_share)
        numbers = [numbers[0], numbers[1] + 1] if is_nested else [numbers[0] + 1, 0]
        page += w.random.randint(0, 6)
        text = w.text.heading(1, w.random.choice([3, 6, 14]))
        text = add_leader(text, leader, w.theme.leading) if leader else f'<span style="flex:1">{text}</span>'
        if is_numbered:
            number = f"{numbers[0]}.{numbers[1]}" if is_nested else f"{prefix}{numbers[0]}."
            number_css = f"align-self:start;min-width:{w.theme.hang + 0.6:.1f}em;padding-right:.4em"
            text = f'<span style="{number_css}">{number}</span>{text}'
        entry = f'{text}<span style="padding-left:.15em">{page}</span>'
        html += w.div(Label.CONTENTS_ENTRY, entry, css + ("padding-left:1.5em;" if is_nested else top_css), colour)
    return html


def title(w: Writer, width: float) -> str:
    """Return a document's title, with some of its subtitle, authors and date."""
    align, scale = w.pick(CENTRE, CENTRE, ""), w.random.uniform(1.3, 2.6)
    css = f"font:{scale:.1f}em/1.15 '{w.theme.heading_font}';{align}margin-bottom:.6em;"
    css += w.pick(BOLD, BOLD, BOLD + CAPITALS, "")
    html = w.div(Label.TITLE, w.text.heading(2, 12), css, w.theme.accent)
    lines = [
        ", ".join(w.text.name() for _ in range(w.random.randint(1, 4))),
        w.company(),
        w.date(),
        f"Version {scale:.1f}",
    ]
    for line in lines:
        if w.chance(0.5):
            html += w.div(
                Label.PARAGRAPH, line, f"{align}{w.pick('', '', BOLD, ITALIC, 'font-size:1.2em;')}margin-bottom:.7em;"
            )
    return f'<div style="margin-bottom:1.5em">{html}</div>'


def front_matter(w: Writer, width: float) -> str:
    """Return the start of an article: its title, authors, affiliations, abstract and keywords."""
    align, count = w.pick(CENTRE, ""), w.random.randint(1, 4)
    html = (
        w.div(Label.FURNITURE, w.text.heading(1, 2), f"{BOLD}{CAPITALS}margin-bottom:1.5em;") if w.chance(0.3) else ""
    )
    css = f"font:{w.random.uniform(1.2, 2.2):.1f}em/1.15 '{w.theme.heading_font}';{align}{w.pick(BOLD, BOLD, '')}"
    html += w.div(Label.TITLE, w.text.heading(5, 18), css, w.theme.accent)
    mark = w.pick("", "<sup>{}</sup>", "<sup>{}</sup>")
    authors = ", ".join(w.text.name() + mark.format(k + 1) for k in range(count))
    css = f"{align}margin:1em 0 .5em;font-size:{w.pick('1', '1.1', '1.3')}em;{w.pick('', BOLD, BOLD, CAPITALS)}"
    html += w.div(Label.PARAGRAPH, authors, css)
    css = f"{align}font-size:{w.pick('.8', '.9', '1')}em;{w.pick('', ITALIC)}"
    for number in range(1, count + 1):
        html += w.div(Label.PARAGRAPH, f"{mark.format(number)} {w.text.heading(3, 8)}, {w.text.heading(1, 2)}", css)
    html += heading(w, 1, w.pick("Abstract", w.text.heading(1, 1))) if w.chance(0.7) else "<br>"
    css = f"{w.theme.align}font-size:{w.pick('.85', '.9', '1')}em;margin-bottom:1em;"
    keywords = f"<b>{w.text.heading(1, 1)}:</b> {'; '.join(w.text.phrase(1, 3) for _ in range(4))}"
    return html + w.div(Label.PARAGRAPH, w.prose(4, 8), css) + w.div(Label.PARAGRAPH, keywords, css)


def chapter(w: Writer, width: float) -> str:
    css = f"font-size:{w.random.uniform(1.4, 2.8):.1f}em;"
    css += f"margin:{w.pick('0', '.4', '.4', '3')}em 0 {w.pick('.5', '1', '2')}em;"
    number = (
        f"{w.text.label('divisions')} {w.random.randint(1, 19)}{w.pick('<br>', '. ', ': ')}" if w.chance(0.5) else ""
    )
    return heading(w, 0, number + w.text.heading(1, 8), css)
