"""The random design of one document. Lengths are in points, unless they are in CSS and have another unit."""

import colorsys
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

# These are all TrueType fonts. Chromium embeds other kinds without their names, which tell what is bold.
SERIF = ("Liberation Serif", "Liberation Serif", "Liberation Serif", "Caladea", "Caladea", "DejaVu Serif")
SANS = ("Liberation Sans", "Liberation Sans", "Carlito", "Carlito", "Open Sans", "Lato", "Roboto", "Roboto Condensed")
MONO = ("Liberation Mono",)
PORTRAIT = ((612, 792), (595, 842))
LANDSCAPE = ((792, 612), (842, 595))
WHITE = 0xFFFFFF
BOLD, ITALIC, UNDERLINE = "font-weight:700;", "font-style:italic;", "text-decoration:underline;"
SMALL_CAPITALS = "font-variant:small-caps;"
CAPITALS, CENTRE = "text-transform:uppercase;", "text-align:center;"


@dataclass(frozen=True)
class Look:
    """The range of designs in a family. A share is the probability that a document has the trait."""

    papers: tuple[tuple[int, int], ...] = PORTRAIT
    fonts: tuple[str, ...] = SERIF + SANS
    sizes: tuple[float, float] = (10, 12)
    leadings: tuple[float, float] = (1.13, 1.45)
    margins: tuple[float, float] = (50, 90)
    columns: tuple[int, ...] = (1,)
    heading_scales: tuple[float, ...] = (1, 1, 1.1, 1.2, 1.35, 1.5, 1.8)  # of the top level, against the body's size
    colour_share: float = 0.45
    justified_share: float = 0.3
    indented_share: float = 0.1
    numbered_share: float = 0.4
    footnote_share: float = 0.25
    furniture_share: float = 0.9
    is_designed: bool = False
    is_filing: bool = False
    is_legal: bool = False
    is_ocr: bool = False
    reprint_share: float = 0  # A reprint is a web page that was printed, with its old page numbers in the text.


class HeadingStyle(NamedTuple):
    css: str
    colour: int
    fill: int | None


def to_css(colour: int) -> str:
    return f"#{colour:06x}"


def make_colour(hue: float, lightness: float, saturation: float) -> int:
    return int.from_bytes(bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue % 1, lightness, saturation)))


def is_dark(colour: int) -> bool:
    red, green, blue = colour.to_bytes(3)
    return 0.3 * red + 0.59 * green + 0.11 * blue < 150


class Theme:
    def __init__(self, random: Random, look: Look) -> None:
        self.random, self.look = random, look
        choice, uniform, chance = random.choice, random.uniform, self.chance
        self.width, self.height = choice(look.papers)
        self.margin = uniform(*look.margins)
        self.left = self.margin * choice([1, 1, 1, 0.8, 1.25])
        self.top, self.bottom = (max(self.margin * uniform(0.85, 1.35), uniform(40, 60)) for _ in range(2))
        self.is_reprint = chance(look.reprint_share)
        if self.is_reprint or chance(0.06):
            self.top, self.bottom = uniform(8, 40), uniform(15, 40)
        elif not look.is_designed and chance(0.2):
            self.top, self.bottom = self.top * uniform(1, 1.6), self.bottom * uniform(1, 1.9)
        self.text_width, self.text_height = self.width - self.left - self.margin, self.height - self.top - self.bottom
        self.columns, self.gutter = choice(look.columns), uniform(11, 28)
        self.font, self.size = choice(look.fonts), round(2 * uniform(*look.sizes)) / 2
        self.heading_font = choice(SANS + SERIF[3:]) if chance(0.35) and not look.is_legal else self.font
        self.leading = uniform(*look.leadings)

        self.is_colourful = chance(look.colour_share)
        hue, saturation = choice([0.58, 0.6, random.random()]), uniform(0.45, 0.95) if self.is_colourful else 0
        self.ink = choice([0, 0, 0x231F20, 0x404040, 0x58595B]) if self.is_colourful else choice([0, 0, 0, 0x231F20])
        self.accent = make_colour(hue, uniform(0.2, 0.42), saturation) if self.is_colourful else self.ink
        self.tint = make_colour(hue, uniform(0.82, 0.95), saturation)
        step = choice([0.02, 0.13, 0.37])
        self.palette = [make_colour(hue + k * step, uniform(0.25, 0.7), saturation) for k in range(6)]

        self.is_justified = chance(look.justified_share)
        self.is_hyphenated = self.is_justified and not look.is_legal and chance(0.5)
        self.align = "text-align:justify;" if self.is_justified else ""
        self.indent = uniform(1, 4 if self.columns == 1 else 1.6) if chance(look.indented_share) else 0  # em
        self.spacing = 0 if self.indent and chance(0.25 if look.is_legal else 0.7) else uniform(0.4, 1.3)  # em
        self.paragraph_css = f"{self.align}text-indent:{self.indent:.1f}em;margin:0 0 {self.spacing:.2f}em;"
        self.emphasis_share = choice([0, 0.03, 0.1, 0.25])  # of sentences
        self.untidy_share = choice([0, 0, 0.1, 0.35])  # of blocks
        self.has_footnotes, self.is_numbered = chance(look.footnote_share), chance(look.numbered_share)
        self.bullets = [choice("•••••●▪■–-›»·"), choice("o–-◦▪•"), choice("▪•-")]
        self.list_indent, self.hang = choice([0, 0, 0.8, 1.6, 2.5]), uniform(0.9, 2.4)  # em
        self.item_spacing = choice([0, 0, 0.2, 0.4, self.spacing, self.spacing])  # em
        self.caption_css = f"font-size:{choice([0.75, 0.8, 0.85, 0.9, 0.9, 1, 1, 1, 1.15])}em;line-height:1.2;"
        self.caption_css += choice(["", "", "", BOLD, BOLD, BOLD, ITALIC, ITALIC, BOLD + CAPITALS]) + choice(
            ["", "", CENTRE]
        )
        self.caption_colour, self.caption_mark = choice([self.ink, self.accent]), choice([".", ".", ":", ":", "", " –"])
        self.table_seed = random.random()
        scale = choice(look.heading_scales)
        self.headings = [self._make_heading_style(1 + (scale - 1) * share, share == 1) for share in (1, 0.4, 0)]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _make_heading_style(self, scale: float, is_top: bool) -> HeadingStyle:
        choice, uniform = self.random.choice, self.random.uniform
        colour = choice([self.accent, self.accent, self.ink])
        styles = [BOLD] * 9 + [BOLD + CAPITALS] * (5 if is_top else 1) + [BOLD + ITALIC, CAPITALS]
        styles += [choice([SMALL_CAPITALS, BOLD + SMALL_CAPITALS, CAPITALS + "letter-spacing:.1em;"])]
        if not is_top:
            styles += [ITALIC, ITALIC, BOLD + ITALIC]
        if not self.look.is_designed:
            styles += [UNDERLINE, BOLD + UNDERLINE, CAPITALS, CAPITALS if is_top else ""]
        if scale > 1.15 or colour != self.ink:
            styles += [""] * 6 + [ITALIC, "font-weight:500;", "font-weight:300;" if scale > 1.4 else ""]
        after = choice([0, 0.2, 0.4, self.spacing, self.spacing]) + (0.3 if is_top else 0)
        after += choice([0, 0, 0, uniform(0.3, 1.2)])
        before = max(self.spacing, after, 0.7) + choice([0, uniform(0.2, 1.2), uniform(0.2, 2.4)])
        css = f"font-family:'{self.heading_font}';font-size:{scale:.2f}em;line-height:{uniform(1.1, 1.3):.2f};"
        css += f"margin:{before / scale:.2f}em 0 {after / scale:.2f}em;{choice(styles)}"
        if is_top and self.chance(0.55 if self.look.is_legal else 0.05 if self.look.is_designed else 0.2):
            css += CENTRE
        if self.chance(0.12) and not self.look.is_legal:
            css += f"border-{choice(['bottom', 'bottom', 'top'])}:1px solid {to_css(self.accent)};padding:.2em 0;"
        has_fill = self.is_colourful and self.chance(0.1 if is_top else 0.03)
        return HeadingStyle(css, colour, choice([self.accent, self.tint]) if has_fill else None)
