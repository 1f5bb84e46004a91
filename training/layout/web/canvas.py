"""Draws an SVG figure, all of whose text is labelled as figure text."""

import base64
import io
import math
import textwrap

from PIL import Image

from training.layout.labels import Label
from training.layout.web.theme import SANS, to_css
from training.layout.web.writer import CHARACTER_WIDTH, Writer

Point = tuple[float, float]


def make_photo(w: Writer, is_dark: bool = False) -> str:
    """Return the URL of a tiny blurred image. Only the place of an image matters to the model."""
    pixels = bytes(w.random.randrange(20, 110 if is_dark else 230) for _ in range(27))
    Image.frombytes("RGB", (3, 3), pixels).save(file := io.BytesIO(), "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def on_circle(x: float, y: float, radius: float, turns: float) -> Point:
    return x + radius * math.sin(turns * math.tau), y - radius * math.cos(turns * math.tau)


class Canvas:
    def __init__(self, w: Writer, width: float, height: float) -> None:
        self.w, self.random, self.width, self.height = w, w.random, width, height
        self.size = max(min(w.theme.size * w.random.uniform(0.6, 1.15), width / 22, height / 9), 4.5)
        self._parts: list[str] = []

    def colour(self, index: int) -> int:
        return self.w.theme.palette[index % len(self.w.theme.palette)]

    def text(
        self,
        x: float,
        y: float,
        text: str,
        anchor: str = "middle",
        *,
        scale: float = 1,
        is_bold: bool = False,
        on: int | None = None,
        width: float = 999,
        max_lines: int = 3,
        angle: int = 0,
        colour: int | None = None,
    ) -> None:
        """Write lines whose middle is at the height `y`. `on` is the colour behind them."""
        size = self.size * scale
        lines = textwrap.wrap(text, max(int(width / size / CHARACTER_WIDTH / 1.1), 4))[: max(max_lines, 1)]
        self.w.start_block(Label.FIGURE_TEXT)
        with self.w.on(on):
            style = f'fill="{self.w.ink(colour)}" font-size="{size:.1f}" text-anchor="{anchor}"'
        style += ' font-weight="700"' if is_bold else ""
        style += f' transform="rotate({angle} {x:.1f} {y:.1f})"' if angle else ""
        for index, line in enumerate(lines):
            baseline = y + size * (0.35 + 1.2 * (index - (len(lines) - 1) / 2))
            self._parts.append(f'<text x="{x:.1f}" y="{baseline:.1f}" {style}>{line}</text>')

    def shape(self, element: str, fill: int | None, stroke: int | None = None) -> None:
        paint = f'fill="{"none" if fill is None else to_css(fill)}"'
        paint += "" if stroke is None else f' stroke="{to_css(stroke)}" stroke-width=".7"'
        self._parts.append(f"<{element} {paint}/>")

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: int | None,
        stroke: int | None = None,
        radius: float = 0,
    ) -> None:
        self.shape(
            f'rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" rx="{radius:.0f}"', fill, stroke
        )

    def disc(self, x: float, y: float, radius: float, fill: int | None, stroke: int | None = None) -> None:
        self.shape(f'circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"', fill, stroke)

    def line(self, points: list[Point], stroke: int | None = 0x777777, fill: int | None = None) -> None:
        self.shape(f'polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in points)}"', fill, stroke)

    def arrow(self, start: Point, end: Point) -> None:
        turns = math.atan2(start[0] - end[0], end[1] - start[1]) / math.tau
        self.line([start, end])
        self.line([on_circle(*end, 5, turns - 0.07), end, on_circle(*end, 5, turns + 0.07)], None, 0x555555)

    def blob(self, x: float, y: float, radius: float, fill: int | None, stroke: int | None = None) -> None:
        """Draw an irregular shape, such as a country or a part of an icon."""
        points = [on_circle(x, y, radius * self.random.uniform(0.55, 1), k / 18) for k in range(18)]
        text = [f"{x:.1f},{y:.1f}" for x, y in points]
        self.shape(f'path d="M{text[-1]} {self.w.pick("Q", "Q", "L")}{" ".join(text)}Z"', fill, stroke)

    def icon(self, x: float, y: float, radius: float, colour: int) -> None:
        if self.w.habit("solid icons", 0.5):
            self.disc(x, y, radius, colour)
            self.blob(x, y, radius * 0.65, 0xFFFFFF)
        else:
            self.blob(x, y, radius, None, colour)
            self.blob(x, y, radius / 2, colour)

    def photo(self, x: float, y: float, width: float, height: float) -> None:
        box = f'x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}"'
        self._parts.append(f'<image {box} preserveAspectRatio="none" href="{make_photo(self.w)}"/>')

    def to_html(self, css: str = "margin:0 auto") -> str:
        font = self.w.theme.font if self.w.theme.look.is_designed else self.w.pick(*SANS, self.w.theme.font)
        size = (
            f'width="{self.width:.0f}pt" height="{self.height:.0f}pt" viewBox="0 0 {self.width:.0f} {self.height:.0f}"'
        )
        return f'<svg {size} font-family="{font}" style="overflow:visible;{css}">{"".join(self._parts)}</svg>'
