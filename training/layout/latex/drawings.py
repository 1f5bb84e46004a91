"""Plots, diagrams and pictures. They are drawn with PDF operators, which is much faster than TikZ."""

import math

from training.layout.labels import Label
from training.layout.latex.writer import PALETTE, Writer, lighten, to_rgb


class Canvas:
    """Lengths are in points from the bottom left."""

    def __init__(self, writer: Writer, width: float, height: float) -> None:
        self.writer, self.width, self.height = writer, width, height
        self._operators: list[str] = []
        self._texts: list[str] = []
        self.size = writer.pick(4.5, 5, 6, 6, 7, 7, 8, 9)

    def line(self, points: list[tuple[float, float]], colour: int = 0, thickness: float = 0.5) -> None:
        path = " ".join(f"{x:.1f} {y:.1f} {'l' if index else 'm'}" for index, (x, y) in enumerate(points))
        self._operators.append(f"{to_rgb(colour)} RG {thickness} w {path} S")

    def box(self, x: float, y: float, width: float, height: float, colour: int, paint: str = "f") -> None:
        self._operators.append(f"0 G .5 w {to_rgb(colour)} rg {x:.1f} {y:.1f} {width:.1f} {height:.1f} re {paint}")

    def oval(self, x: float, y: float, width: float, height: float, colour: int, paint: str = "f") -> None:
        left, right, top, bottom = f"{x:.1f}", f"{x + width:.1f}", f"{y + 7 * height / 6:.1f}", f"{y - height / 6:.1f}"
        middle = f"{y + height / 2:.1f}"
        upper, lower = f"{left} {top} {right} {top} {right}", f"{right} {bottom} {left} {bottom} {left}"
        self._operators.append(
            f"0 G {to_rgb(colour)} rg {left} {middle} m {upper} {middle} c {lower} {middle} c {paint}"
        )

    def image(self, x: float, y: float, width: float, height: float) -> None:
        pixels = f"BI /W 4 /H 4 /BPC 8 /CS /RGB /F /AHx ID {self.writer.random.randbytes(48).hex()}> EI"
        self._operators.append(f"q {width:.1f} 0 0 {height:.1f} {x:.1f} {y:.1f} cm {pixels} Q")

    def text(self, x: float, y: float, content: str, anchor: str = "", angle: int = 0) -> None:
        content = rf"\rotatebox{{{angle}}}{{{content}}}" if angle else content
        self._texts.append(rf"\put({x:.1f},{y:.1f}){{\makebox(0,0)[{anchor}]{{{content}}}}}")

    def to_latex(self) -> str:
        font = self.writer.pick(*[r"\fontfamily{phv}"] * 4, r"\fontfamily{ptm}", r"\sffamily", "")
        start = rf"{{\unitlength=1bp {font}\fontpoints{{{self.size}}}{self.writer.ink(Label.FIGURE_TEXT)}"
        shapes = r"\put(0,0){\pdfliteral{q " + "\n".join(self._operators) + " Q}}"
        texts = "%\n".join(self._texts)
        return rf"{start}\begin{{picture}}({self.width:.0f},{self.height:.0f}){shapes}{texts}\end{{picture}}}}"


def _plot(canvas: Canvas) -> None:
    writer, size, random = canvas.writer, canvas.size, canvas.writer.random
    left, bottom, right, top = 4.5 * size, 3.5 * size, canvas.width - 4, canvas.height - 2 * size
    width, height = right - left, top - bottom
    kind = writer.pick("lines", "lines", "lines", "bars", "bars", "dots", "image")
    if writer.chance(0.7):
        canvas.box(left, bottom, width, height, writer.pick(0xFFFFFF, 0xFFFFFF, 0xEAEAF2), "B")
    else:
        canvas.line([(left, top), (left, bottom), (right, bottom)])
    count, step, has_grid = random.randint(3, 7), writer.pick(0.1, 0.2, 0.25, 1, 5, 10, 20, 500, 0), writer.chance(0.35)
    for tick in range(count):
        y = bottom + height * tick / (count - 0.7)
        canvas.line([(left - 2, y), (right if has_grid else left, y)], 0xB0B0B0 if has_grid else 0)
        canvas.text(left - 3, y, f"{tick * step:g}" if step else f"$10^{{{tick - 3}}}$", "r")
    count, first, step = (
        min(random.randint(3, 9), int(width / size / 3) + 1),
        writer.pick(0, 0, 2005),
        writer.pick(1, 2, 10),
    )
    colours, angle = random.sample(PALETTE, random.randint(1, 4)), writer.pick(0, 0, 45)
    for tick in range(count):
        x = left + width * (tick + 0.5) / count
        canvas.line([(x, bottom - 2), (x, top if has_grid else bottom)], 0xB0B0B0 if has_grid else 0)
        if kind != "bars":
            canvas.text(x, bottom - 3, str(first + tick * step), "t")
            continue
        canvas.text(x, bottom - 3, writer.heading(1, 1)[:6], "t", angle)
        bar = 0.75 * width / count / len(colours)
        for index, colour in enumerate(colours):
            start, value = x + (index - len(colours) / 2) * bar, random.uniform(0.1, 0.85)
            canvas.box(start, bottom, bar, height * value, colour)
            if bar > 2 * size:
                canvas.text(start + bar / 2, bottom + height * value + 2, f"{value * 100:.1f}", "b")
    if kind == "image":
        canvas.image(left, bottom, width, height)
    for colour in colours:
        rate, level, points = random.uniform(1, 7), random.uniform(0.25, 0.7), []
        for index in range(25):
            value = level + 0.2 * math.sin(rate * index / 24) + random.uniform(-0.02, 0.02)
            points.append((left + width * index / 24, bottom + height * value))
            if kind == "dots":
                canvas.oval(points[-1][0] - 2, bottom + height * (value + random.uniform(-0.1, 0.1)), 2.5, 2.5, colour)
        if kind == "lines":
            canvas.line(points, colour, 1)
    _label_plot(canvas, colours, (left + right) / 2, top)


def _label_plot(canvas: Canvas, colours: list[int], middle: float, top: float) -> None:
    writer, size = canvas.writer, canvas.size
    names = [writer.pick(writer.heading(1, 3), writer.heading(1, 2), writer.maths.fill("$@S$ (@W)")) for _ in range(2)]
    canvas.text(middle, 0, names[0], "b")
    canvas.text(size / 2, canvas.height / 2, names[1], angle=90)
    if writer.chance(0.35):
        canvas.text(middle, top + 3, writer.pick("", r"\bfseries ") + writer.heading(1, 3), "b")
    if len(colours) > 1:
        x, has_maths = writer.pick(6 * size, max(canvas.width - 11 * size, 6 * size)), writer.chance(0.3)
        if writer.chance(0.5):
            canvas.box(x - 2, top - 3, 10 * size, -size * (1.3 * len(colours) + 0.4), 0xFFFFFF, "B")
        for index, colour in enumerate(colours):
            y = top - 3 - size * (1.3 * index + 0.9)
            canvas.line([(x, y), (x + 1.6 * size, y)], colour, 1.2)
            canvas.text(
                x + 2 * size, y, writer.maths.fill("$@S = @N$") if has_maths else writer.heading(1, 2)[:14], "l"
            )


def _diagram(canvas: Canvas) -> None:
    writer, size = canvas.writer, canvas.size
    columns = max(int(canvas.width / size / writer.random.uniform(8, 14)), 1)
    rows = max(int(canvas.height / size / writer.random.uniform(4.5, 8)), 1)
    width, height = canvas.width / columns, canvas.height / rows
    is_graph, tint = writer.chance(0.25), writer.pick(0.7, 0.85, 1)
    if writer.chance(0.3):
        canvas.box(0, 0, canvas.width, canvas.height, 0xF4F4F4, writer.pick("f", "B"))
    for cell in writer.random.sample(range(rows * columns), math.ceil(0.8 * rows * columns)):
        x, y = (cell % columns + 0.5) * width, (cell // columns + writer.pick(0.5, 0.5, 0.4, 0.6)) * height
        if cell % columns < columns - 1:
            end = x + 0.62 * width
            canvas.line([(x + size, y), (end, y), (end - 3, y + 2), (end - 3, y - 2), (end, y)])
        if cell >= columns and writer.chance(0.6):
            canvas.line([(x, y - size), (x + (size if is_graph else 0), y - 0.75 * height)])
            if writer.chance(0.3):
                canvas.text(x + 4, y - height / 2, writer.maths.fill("@W", "$@S$"), "l")
        fill = lighten(writer.pick(*PALETTE), tint)
        if is_graph:
            canvas.oval(x - 1.3 * size, y - 1.3 * size, 2.6 * size, 2.6 * size, fill, "B")
            canvas.text(x, y, writer.maths.fill("$@S$"))
            continue
        shape = writer.pick(canvas.box, canvas.box, canvas.oval)
        shape(x - 0.38 * width, y - 1.5 * size, 0.76 * width, 3 * size, fill, writer.pick("B", "B", "f"))
        words = r"\\".join(writer.heading(1, 2)[: int(1.3 * width / size)] for _ in range(writer.pick(1, 2)))
        canvas.text(x, y, rf"\shortstack{{{words}}}")


def _pictures(canvas: Canvas) -> None:
    writer = canvas.writer
    if writer.chance(0.55):
        canvas.image(0, 0, canvas.width, canvas.height)
        return
    columns, rows, margin = max(int(canvas.width / writer.pick(55, 80)), 1), writer.pick(1, 2, 3), 2 * canvas.size
    width, height = (canvas.width - margin) / columns, (canvas.height - margin) / rows
    bottom, title_y = writer.pick((0, canvas.height - margin / 2), (margin, margin / 2))
    for cell in range(rows * columns):
        x, y = margin + cell % columns * width, bottom + cell // columns * height
        canvas.image(x, y, width - 3, height - 3)
        if cell < columns:
            canvas.text(x + width / 2, title_y, writer.heading(1, 1))
        if rows > 1 and not cell % columns:
            canvas.text(margin / 2, y + height / 2, writer.heading(1, 1)[:7], angle=90)


def draw_figure(writer: Writer, width: float) -> str:
    """Return one panel or rows of panels."""
    draw = writer.pick(_plot, _plot, _plot, _diagram, _diagram, _pictures, _pictures)
    columns = writer.random.randint(1, max(int(width / 110), 1)) if draw is _plot or writer.chance(0.2) else 1
    rows = writer.pick(1, 1, 2) if columns > 1 else 1
    panel_width = width / columns * writer.random.uniform(0.88 if columns > 1 else 0.65, 0.96)
    height = min(max(panel_width * writer.random.uniform(0.5, 0.85), 75), writer.paper[1] / 4)
    marks, size, panels = writer.pick("", "corner", "below"), writer.pick(5, 6, 7), []
    for index in range(rows * columns):
        canvas, letter = Canvas(writer, panel_width, height), chr(ord("a") + index)
        if columns > 1:
            canvas.size = size
            if marks == "corner":
                canvas.text(0, height, rf"\fontpoints{{9}}\bfseries {letter.upper()}", "tl")
        draw(canvas)
        content = rf"\shrinktofit{{{canvas.to_latex()}}}"
        if columns > 1 and marks == "below":
            content += rf"\par\medskip\footnotesize{writer.ink(Label.CAPTION)}({letter}) {writer.heading(1, 4)}"
        end = r"\hfil" if (index + 1) % columns else r"\par\smallskip"
        panels.append(rf"\parbox[t]{{{0.98 / columns:.3f}\linewidth}}{{\centering{content}}}{end}")
    return "".join(panels)
