"""Running headers and footers, navigation tabs and stamps in the margin."""

from training.layout.labels import Label
from training.layout.web.figures import draw, photo
from training.layout.web.theme import BOLD, CAPITALS, CENTRE, ITALIC, SMALL_CAPITALS, to_css
from training.layout.web.writer import Writer, place


class Furniture:
    """The furniture of one document. In its texts, # stands for the page number and @ for one of its names."""

    def __init__(self, w: Writer) -> None:
        self.w, theme, look = w, w.theme, w.theme.look
        self.is_drawn_first, self.is_mirrored = w.chance(0.6), w.chance(0.4) and not look.is_legal
        self.size = min(theme.size * w.random.uniform(0.65, 1.2 if w.chance(0.35) else 1), 13)
        self.css = f"font-size:{self.size:.1f}pt;line-height:1.2;"
        self.css += w.pick("", "", "", "", ITALIC, BOLD, BOLD, CAPITALS, BOLD + CAPITALS, SMALL_CAPITALS)
        self.css += f"font-family:'{w.pick(theme.font, theme.heading_font)}';"
        self.colour = w.random.choice([theme.ink, theme.ink, theme.accent, 0x707070])
        # The header ends at `head_end` and the footer starts at `foot_top`, however many lines they have.
        rooms = [theme.top - 2.4 * self.size - 12, theme.bottom - 2.4 * self.size - 12]
        gaps = [4 + w.random.uniform(0, 1) * room for room in rooms]
        self.head_end, self.foot_top = theme.top - gaps[0], theme.height - theme.bottom + gaps[1]
        self.head_top = self.head_end - 2.4 * self.size - 4
        self.rules = [w.chance(0.3), w.chance(0.25)]
        self.fills = [
            w.random.choice([theme.accent, theme.tint]) if theme.is_colourful and w.chance(0.15) else None
            for _ in range(2)
        ]
        self.strips = [["", "", ""], ["", "", ""]]  # the left, middle and right text of the header and of the footer
        self.names = [w.text.heading(2, 7), w.pick(w.text.name(), w.text.heading(1, 5))]  # on odd and on even pages
        self.tabs: list[str] = []
        self.side_text, self.has_logo = "", False
        if min(rooms) > 0 and w.chance(look.furniture_share) and not theme.is_reprint:
            self._choose_texts()

    def _choose_texts(self) -> None:
        w, look, (head, foot) = self.w, self.w.theme.look, self.strips
        name = w.pick("@", "@", f"{w.company()} {w.text.heading(1, 2)} {w.text.year()}")
        number = w.pick(
            *["#"] * 7, "Page #", f"Page # of {w.random.randint(9, 320)}", "- # -", "-#-", "A-#", "<b>#</b>"
        )
        if not look.is_legal and w.chance(0.3):
            number = w.pick("# | {}", "# | {}", "{} | #", "<b>#</b>&emsp;{}", "{} • #", "#&emsp;&emsp;{}").format(name)
        texts = [
            name,
            name,
            w.text.heading(1, 5),
            w.company(),
            w.date(),
            w.text.url()[:30],
            f"{name}<br>{w.pick(w.date(), w.text.doi(), w.text.name())}",
            f"© {w.text.year()} {w.company()}",
            f"<big><big>{w.text.heading(1, 2)}</big></big>",
        ]
        counts = [0, 0, 1] if look.is_legal or look.is_filing or name in number else [0, 1, 1, 2, 2, 3]
        for text in w.random.sample(texts, w.random.choice(counts)):
            w.random.choice([head, head, foot])[w.random.choice([0, 0, 1, 2])] = text
        if w.chance(0.1):  # how to cite the document, or a disclaimer
            text = w.pick(f"{w.text.reference()} {w.text.doi()}", w.text.sentence(14, 30))
            foot[:] = [text[: int(3 * w.theme.text_width / self.size)], "", ""]
        side = w.random.choices([0, 1, 2], [1, 6, 2] if look.is_legal or look.is_filing else [2, 3, 5])[0]
        (foot if w.chance(0.75) else head)[2 if len(foot[0]) > 70 else side] = number
        if look.is_filing and w.chance(0.7):
            head[0] = "<a><u>Table of Contents</u></a>"
        if look.is_filing and w.chance(0.3):
            head[1] = f"<b>{w.company().upper()}<br>{w.text.heading(3, 5).upper()} (Continued)</b>"
        if look.is_designed and w.chance(0.3):
            self.tabs = [w.text.heading(1, 2) for _ in range(w.random.randint(3, 6))]
        if w.chance(0.2 if look.is_designed else 0.04):
            self.side_text = w.text.heading(2, 8)
        self.has_logo = not head[0] and not self.tabs and w.chance(0.2)

    def write(self, number: int) -> str:
        w, theme = self.w, self.w.theme
        html = ""
        for index, (texts, top) in enumerate(zip(self.strips, (self.head_top, self.foot_top), strict=True)):
            if self.tabs and not index:
                html += self._write_tabs(number)
            elif any(texts) and (index or number > 1 or w.habit("header on first page", 0.5)):
                html += self._write_strip(
                    texts[::-1] if self.is_mirrored and number % 2 == 0 else texts, index, top, number
                )
        if self.has_logo and not self.is_mirrored:
            html += place(theme.left, self.head_top - 4, 60, 22, draw(w, [photo], 60, 22))
        if self.side_text:
            with w.on(self.fills[0] or self.fills[1]) as fill:
                text = w.div(
                    Label.FURNITURE,
                    self.side_text,
                    f"{self.css}{CENTRE}writing-mode:vertical-rl;height:100%;padding:4pt;",
                    self.colour,
                )
            html += place(theme.width - 22, theme.top, 22, theme.text_height / 2, text, fill)
        return html

    def _write_strip(self, texts: list[str], index: int, top: float, number: int) -> str:
        w, theme = self.w, self.w.theme
        with w.on(self.fills[index]) as fill:
            cells = [
                w.div(
                    Label.FURNITURE,
                    text.replace("#", str(number)).replace("@", self.names[self.is_mirrored and number % 2 == 0]),
                    f"flex:{'auto' if text else 1};text-align:{align};",
                    self.colour,
                )
                for text, align in zip(texts, ("left", "center", "right"), strict=True)
            ]
        rule = f"border-{('bottom', 'top')[index]}:1px solid {to_css(self.colour)};" if self.rules[index] else ""
        band = place(0, top - 4, theme.width, 2.4 * self.size + 8, "", fill) if fill else ""
        row = f'<div style="display:flex;gap:1em;padding:2pt 0;{rule}{self.css}">{"".join(cells)}</div>'
        css = f"display:grid;align-content:{('end', 'start')[index]}"
        return band + place(theme.left, top, theme.text_width, 2.4 * self.size + 4, row, css)

    def _write_tabs(self, number: int) -> str:
        w, theme, html = self.w, self.w.theme, ""
        for index, text in enumerate([*self.tabs, str(number)] if "#" in "".join(self.strips[0]) else self.tabs):
            is_current = index == number // 3 % len(self.tabs)
            with w.on((theme.accent if is_current else theme.tint) if self.rules[1] else None) as fill:
                rule = f"border-bottom:1px solid {to_css(theme.accent)};" if self.rules[0] else ""
                css = f"padding:.4em .8em;white-space:nowrap;{fill}{rule}{BOLD if is_current else ''}"
                html += w.div(Label.FURNITURE, text, css + ("flex:auto;" if self.is_mirrored else ""), self.colour)
        return place(
            theme.left,
            self.head_top,
            theme.text_width,
            1.9 * self.size,
            html,
            f"display:flex;gap:3pt;overflow:hidden;{self.css}",
        )


def write_reprinted_header(w: Writer) -> str:
    """Return what follows an old page break in a reprint."""
    letter = f"{w.company()}<br>{w.date()}<br>Page #"
    text = w.usual("reprinted header", "", "", "", "<a><u><b>Table of Contents</b></u></a>", letter)
    css = f"margin-bottom:{w.usual('below reprinted header', '.6', '1.2', '2')}em;"
    return w.usual("page break", "<hr>", "") + w.div(Label.FURNITURE, text.replace("#", str(w.page_number)), css)


def write_reprinted_number(w: Writer) -> str:
    text = w.usual("reprinted number", "#", "#", "#", "-#-", "- # -", "Page #", "Page # of 40", "A-#")
    css = f"margin:{w.usual('above reprinted number', '.3', '1', '2')}em 0 1em;"
    css += w.usual("side of reprinted number", CENTRE, CENTRE, CENTRE, "text-align:right;")
    return w.div(Label.FURNITURE, text.replace("#", str(w.page_number)), css)
