"""Writes labelled HTML elements in the design of one document."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from training.layout.labels import Label, encode_colour
from training.layout.text import RandomText
from training.layout.web.theme import SANS, SERIF, WHITE, Theme, is_dark, to_css

LINK_COLOUR = 0x0563C1
CHARACTER_WIDTH = 0.5  # em; the mean in running text
_MONTHS = ("January", "March", "April", "June", "July", "September", "October", "December")
_SYLLABLE_END = re.compile(r"(?<=[a-z]{2}[aeiou])(?=[b-df-hj-np-tv-z][aeiou][a-z]{2})")
_SLIPS = (  # of an author who formats each block by hand
    "padding-top:.5em;", "padding-top:1.2em;", "padding-bottom:.6em;", "padding-bottom:2.5em;", "margin-left:.5em;",
    "margin-right:3em;", "line-height:1.1;", "line-height:1.6;", "text-align:justify;", "word-spacing:.2em;",
    "zoom:.92;",
)  # fmt: skip

Block = Callable[["Writer", float], str]  # It takes the width of the column, and returns HTML.


class Writer:
    def __init__(self, theme: Theme) -> None:
        self.theme, self.random, self.chance = theme, theme.random, theme.chance
        self.text = RandomText(self.random)
        self.section = [self.random.randint(1, 9), 1, 1]  # the number of the last heading, at each level
        self.max_height = theme.text_height  # of a figure in the frame that is being written
        self.page_number = 1
        self._background, self._label, self._block = WHITE, Label.UNKNOWN, 0
        self._habits: dict[str, bool] = {}
        self._choices: dict[str, str] = {}

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def habit(self, name: str, probability: float) -> bool:
        """Return whether the document has this habit. The answer is drawn once, and then stays the same."""
        return self._habits.setdefault(name, self.chance(probability))

    def usual(self, name: str, *choices: str) -> str:
        """Return the same choice throughout the document."""
        return self._choices.setdefault(name, self.pick(*choices))

    @contextmanager
    def on(self, background: int | None) -> Iterator[str]:
        """Keep the text readable on this background, and yield the CSS that paints it."""
        previous = self._background
        self._background = previous if background is None else background
        yield "" if background is None else f"background:{to_css(background)};"
        self._background = previous

    def start_block(self, label: Label) -> None:
        self._label, self._block = label, self._block + 1

    def ink(self, colour: int | None = None) -> str:
        """Return the CSS colour for text of the current block."""
        if self.theme.look.is_ocr:
            colour = 0
        elif is_dark(self._background):
            colour = WHITE
        return to_css(encode_colour(self.theme.ink if colour is None else colour, self._label, self._block))

    def div(self, label: Label, html: str, css: str = "", colour: int | None = None) -> str:
        """Return a block. In its HTML, <a> is a link and <em> has the accent colour."""
        self.start_block(label)
        if label in (Label.PARAGRAPH, Label.LIST_ITEM, Label.HEADING) and self.chance(self.theme.untidy_share):
            css += self.pick(*_SLIPS, f"font-family:'{self.pick(*SANS, *SERIF)}';")
        for tag, tag_colour in (("a", LINK_COLOUR), ("em", self.theme.accent)):
            html = html.replace(f"<{tag}>", f'<{tag} style="color:{self.ink(tag_colour)}">')
        return f'<div style="{css}color:{self.ink(colour)}">{html}</div>'

    def prose(self, low: int = 1, high: int = 6) -> str:
        """Return sentences with emphasis, links and footnote marks."""
        sentences = []
        for _ in range(self.random.randint(low, high)):
            sentence = self.text.sentence()
            if self.theme.is_hyphenated:
                sentence = _SYLLABLE_END.sub("\xad", sentence)
            if self.theme.look.is_ocr:
                sentence = f'<span style="font-size:{self.random.uniform(0.95, 1.05):.2f}em">{sentence}</span>'
            elif self.chance(self.theme.emphasis_share):
                words = self.text.phrase(1, self.random.choice([2, 4, 12]))
                pattern = self.pick("<b>{}</b>", "<b>{}</b>", "<i>{}</i>", "<a><u>{}</u></a>", "(“<b>{}</b>”)")
                sentence = sentence.replace(" ", f" {pattern.format(words)} ", 1)
            elif self.chance(self.theme.emphasis_share / 3):
                pattern = self.pick("<b>{}</b>", "<i>{}</i>", "<u>{}</u>", "<small>{}</small>", "{} <a>{}</a>")
                sentence = pattern.format(sentence, self.text.url())
            if self.theme.has_footnotes and self.chance(0.12):
                sentence += f"<sup>{self.random.randint(1, 60)}</sup>"
            sentences.append(sentence)
        text = " ".join(sentences)
        return text.removesuffix(".") if self.chance(self.theme.untidy_share / 2) else text

    def date(self) -> str:
        month, day, year = self.pick(*_MONTHS), self.random.randint(1, 28), self.text.year()
        return self.pick(
            f"{month} {day}, {year}", f"{day} {month} {year}", f"{month} {year}", f"{day}/{day % 12 + 1}/{year}"
        )

    def company(self) -> str:
        return self.text.phrase(1, 3).title() + self.pick(", Inc.", " Corporation", " plc", " Group", " S.A.", " LLC")

    def fill(self, blocks: Mapping[Block, float], width: float, height: float) -> str:
        """Return enough random blocks for a column of this size. The frame hides those that do not fit."""
        parts = []
        while height > 0:
            parts.append(self.random.choices(list(blocks), list(blocks.values()))[0](self, width))
            height -= self._estimate_height(parts[-1], width)
        return "".join(parts)

    def _estimate_height(self, html: str, width: float) -> float:
        drawn = sum(map(float, re.findall(r'height="(\d+)pt"', html)))
        text = re.sub(r"<svg.*?</svg>|<[^>]*>|[-. ]{9,}", "", html)
        lines = 0.72 * len(text) * CHARACTER_WIDTH * self.theme.size / width + 0.6 * (
            html.count("<div") + html.count("<tr")
        )
        return drawn + lines * self.theme.size * self.theme.leading


def hang(marker: str, html: str, width: float) -> str:
    """Return text that hangs beside its marker. `width` is in em."""
    style = f"flex:none;min-width:{width:.1f}em;padding-right:.3em"
    parts = f'<span style="{style}">{marker}</span><span style="flex:1">{html}</span>'
    return f'<span style="display:flex;text-indent:0">{parts}</span>'


def add_leader(html: str, unit: str, leading: float) -> str:
    """Return the text, with the rest of its last line filled with dots or dashes.

    The surplus wraps into lines that have no height, and lies below the edge at which the block is clipped.
    """
    leader = f'<span style="line-break:anywhere">{unit * (240 // len(unit))}</span>'
    css = "display:block;flex:1;line-height:0;clip-path:inset(0 0 .12em);contain:inline-size"
    return f'<span style="{css}"><span style="line-height:{leading:.2f}">{html}</span>{leader}</span>'


def side_by_side(parts: list[str], css: str = "") -> str:
    cells = "".join(f'<div style="flex:1;min-width:0">{part}</div>' for part in parts)
    return f'<figure style="display:flex;gap:1.5em;{css}">{cells}</figure>'


def place(left: float, top: float, width: float, height: float, html: str, css: str = "") -> str:
    box = f"left:{left:.1f}pt;top:{top:.1f}pt;width:{width:.1f}pt;height:{height:.1f}pt"
    return f'<div style="position:absolute;{box};{css}">{html}</div>'


def flow(html: str, columns: int, gutter: float, css: str = "height:100%") -> str:
    """Return columns of text. What does not fit runs into further columns, which are not printed."""
    return (
        f'<div style="columns:{columns};column-gap:{gutter:.0f}pt;column-fill:auto;overflow:hidden;{css}">{html}</div>'
    )
