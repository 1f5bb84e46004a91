"""Flow charts, maps, timelines and infographics."""

from itertools import pairwise, product

from training.layout.web.canvas import Canvas, on_circle
from training.layout.web.theme import WHITE


def flow_chart(c: Canvas) -> None:
    rows = max(1, min(int(c.height / c.size / 5), c.random.randint(2, 6)))
    step, radius, longest = c.height / rows, c.random.choice([0, 0, 5, 14]), c.random.choice([3, 5, 12])
    height, style, is_bold = min(step * 0.66, 6 * c.size), c.random.randrange(3), c.w.chance(0.3)
    parents: list[float] = []
    for row in range(rows):
        count = c.random.randint(1 if rows > 1 else 2, max(2, min(int(c.width / c.size / 8), 5)))
        width, y = min(c.width / count * 0.8, 17 * c.size), (row + 0.5) * step
        xs, fill = [(k + 0.5) * c.width / count for k in range(count)], [WHITE, c.w.theme.tint, c.colour(row)][style]
        for x in xs:
            if parents:
                parent = parents[int(x / c.width * len(parents))]
                c.line([(parent, y - step + height / 2), (parent, y - step / 2), (x, y - step / 2)])
                c.arrow((x, y - step / 2), (x, y - height / 2))
                if c.w.chance(0.12):
                    c.text(x + 4, y - height / 2 - c.size * 0.7, c.w.pick("Yes", "No"), "start", scale=0.85)
            c.box(x - width / 2, y - height / 2, width, height, fill, 0x444444 if style < 2 else None, radius)
            lines = int(height / c.size / 1.25)
            c.text(x, y, c.w.text.heading(1, longest), on=fill, width=width - 4, max_lines=lines, is_bold=is_bold)
        parents = xs


def network(c: Canvas) -> None:
    """Draw scattered boxes or ovals of several sizes, with lines between them."""
    columns, rows = max(2, min(int(c.width / c.size / 10), 4)), max(1, min(int(c.height / c.size / 5), 4))
    width, height, uniform = c.width / columns, c.height / rows, c.random.uniform
    cells = c.random.sample(list(product(range(columns), range(rows))), max(2, columns * rows * 2 // 3))
    centres = [((column + uniform(0.45, 0.55)) * width, (row + uniform(0.4, 0.6)) * height) for column, row in cells]
    for start, end in pairwise(sorted(centres)):
        c.line([start, end])
    is_plain, radius, longest = c.w.chance(0.6), c.random.choice([0, 0, 99]), c.random.choice([2, 6, 14])
    for index, (x, y) in enumerate(centres):
        fill, box_width, box_height = WHITE if is_plain else c.colour(index), width * uniform(0.7, 0.9), height * 0.7
        c.box(x - box_width / 2, y - box_height / 2, box_width, box_height, fill, 0, radius)
        c.text(
            x, y, c.w.text.heading(1, longest), on=fill, width=box_width - 6, max_lines=int(box_height / c.size / 1.25)
        )


def cycle(c: Canvas) -> None:
    count, x, y, reach = c.random.randint(3, 7), c.width / 2, c.height / 2, min(c.width, c.height) / 2
    radius, is_outside = reach * 0.3, c.width > 1.6 * c.height and c.w.chance(0.6)
    c.disc(x, y, reach * 0.69, None, 0x999999)
    c.text(x, y, c.w.text.heading(1, 3), scale=1.2, is_bold=True, width=reach * 0.7)
    for k in range(count):
        turns = (k + 0.5) / count
        centre = on_circle(x, y, reach * 0.69, turns)
        if is_outside:
            c.icon(*centre, radius * 0.8, c.colour(k))
            side, anchor = (1, "start") if turns <= 0.5 else (-1, "end")
            c.text(centre[0] + side * radius * 1.2, centre[1], c.w.text.heading(2, 9), anchor, width=x - reach * 1.1)
        else:
            c.disc(*centre, radius, c.colour(k))
            c.text(*centre, c.w.text.heading(1, 3), on=c.colour(k), width=radius * 2, scale=0.9)


def labelled_picture(c: Canvas) -> None:
    """Draw a map, a technical drawing or a photograph, with scattered labels."""
    kind, uniform = c.w.pick("map", "map", "drawing", "photo"), c.random.uniform
    if kind == "photo":
        c.photo(0, 0, c.width, c.height)
    else:
        for k in range(c.random.randint(8, 30)):
            x, y, radius = (
                c.width * uniform(0.2, 0.8),
                c.height * uniform(0.25, 0.75),
                min(c.width, c.height) * uniform(0.05, 0.24),
            )
            if kind == "map":
                c.blob(x, y, radius, c.w.theme.tint if k % 4 else 0xCCCCCC, WHITE)
            else:
                c.box(x - radius, y - radius / 2, radius * 2, radius, None, 0x333333, c.random.choice([0, radius]))
    columns, rows = max(int(c.width / c.size / 9), 2), max(int(c.height / c.size / 4), 2)
    has_values, has_leaders = c.w.chance(0.35), c.w.chance(0.5)
    for column, row in c.random.sample(
        list(product(range(columns), range(rows))), min(columns * rows // 2, c.random.randint(4, 18))
    ):
        x, y = (column + uniform(0.05, 0.3)) * c.width / columns, (row + uniform(0.3, 0.5)) * c.height / rows
        if has_leaders:
            c.line([(x - 2, y), ((x + c.width / 2) / 2, (y + c.height / 2) / 2 + c.size)])
        else:
            c.disc(x - 4, y, 2, c.colour(0))
        c.text(
            x,
            y,
            c.w.text.heading(1, 4),
            "start",
            is_bold=has_values,
            width=8 * c.size,
            max_lines=1 if has_values else 2,
        )
        if has_values:
            c.text(x, y + 1.2 * c.size, c.w.text.number(), "start")


def timeline(c: Canvas) -> None:
    count, y, year = max(2, min(int(c.width / c.size / 9), 7)), c.height / 2, c.w.text.year()
    step, has_chevrons, alternates = c.width / count, c.w.chance(0.5), c.w.chance(0.5)
    c.arrow((0, y), (c.width, y))
    lines = max(1, min(int(c.height / c.size / 2.4) - 3, 4))
    for k in range(count):
        x, side, half = (k + 0.5) * step, -1 if alternates and k % 2 else 1, 1.4 * c.size
        if has_chevrons:
            left, right = k * step, (k + 1) * step - 9
            corners = [
                (left, y - half),
                (right, y - half),
                (right + 8, y),
                (right, y + half),
                (left, y + half),
                (left + 8, y),
            ]
            c.line(corners, None, c.colour(k))
            c.text(x, y, c.w.text.heading(1, 1), on=c.colour(k), is_bold=True)
        else:
            c.disc(x, y, 4, c.colour(k))
            c.text(x, y - side * half, str(year + 2 * k), scale=1.4, is_bold=True, colour=c.w.theme.accent)
        c.line([(x, y + side * half), (x, y + side * 1.5 * half)])
        c.text(
            x,
            y + side * c.size * (2.5 + 0.6 * lines),
            c.w.text.sentence(3, 10)[:-1],
            width=step * 0.95,
            max_lines=lines,
        )


def infographic(c: Canvas) -> None:
    """Draw a grid of icons or rings, each with a number and a few words."""
    columns, rows = max(1, min(int(c.width / c.size / 11), 5)), max(1, min(int(c.height / c.size / 9), 3))
    width, height, has_rings, scale = c.width / columns, c.height / rows, c.w.chance(0.35), c.random.uniform(1.3, 2.4)
    radius = min(width, height) * 0.22
    for row, column in product(range(rows), range(columns)):
        x, y = (column + 0.5) * width, row * height + radius + 3
        below = y + radius + 1.3 * c.size
        if has_rings:
            c.disc(x, y, radius, c.colour(column))
            c.disc(x, y, radius * 0.8, WHITE)
            c.text(x, y, f"{c.random.randint(5, 99)}%", scale=radius / c.size / 1.8, is_bold=True, on=WHITE)
        else:
            c.icon(x, y, radius, c.colour(column))
            c.text(x, below, c.w.text.number(), scale=scale, is_bold=True, colour=c.w.theme.accent)
            below += 1.6 * c.size
        c.text(x, below + c.size / 2, c.w.text.heading(1, 6), width=width * 0.9, max_lines=2)


def pyramid(c: Canvas) -> None:
    count = max(2, min(int(c.height / c.size / 3.5), 5))
    step, x = c.height / count, c.width * 0.3
    for k in range(count):
        upper, lower, y = x * (k + 1.5) / (count + 1.5), x * (k + 2.5) / (count + 1.5), k * step
        c.line(
            [(x - upper, y), (x + upper, y), (x + lower, y + step - 2), (x - lower, y + step - 2)], None, c.colour(k)
        )
        c.text(x, y + step / 2, c.w.text.heading(1, 2), on=c.colour(k), is_bold=True, width=2 * upper, max_lines=2)
        c.text(x + lower + 8, y + step / 2, c.w.text.heading(2, 9), "start", width=c.width * 0.37, max_lines=2)


def framework(c: Canvas) -> None:
    """Draw pillars of short points under a common roof, with arrows between them."""
    count, roof = max(2, min(int(c.width / c.size / 12), 5)), 2.4 * c.size
    step, bullet, radius = c.width / count, c.w.pick("", "• ", "– "), c.random.choice([0, 6])
    c.box(0, 0, c.width, roof, c.colour(0), None, radius)
    c.text(c.width / 2, roof / 2, c.w.text.heading(2, 5), on=c.colour(0), is_bold=True, width=c.width, max_lines=1)
    for k in range(count):
        x = k * step + 7
        c.arrow((x + step / 2 - 7, roof), (x + step / 2 - 7, 1.5 * roof))
        c.box(x, 1.5 * roof, step - 14, c.height - 1.5 * roof, c.w.theme.tint, c.colour(k), radius)
        c.text(x + step / 2 - 7, 2 * roof, c.w.text.heading(1, 2), is_bold=True, on=WHITE, width=step - 14, max_lines=1)
        if k:
            c.arrow((x - 13, c.height * 0.6), (x - 1, c.height * 0.6))
        for row in range(3, min(int(c.height / roof), 9)):
            c.text(
                x + 4,
                row * roof,
                bullet + c.w.text.heading(1, 5),
                "start",
                on=WHITE,
                width=step - 20,
                max_lines=2,
                scale=0.9,
            )


DIAGRAMS = (
    framework,
    flow_chart,
    flow_chart,
    network,
    network,
    cycle,
    labelled_picture,
    labelled_picture,
    timeline,
    infographic,
    pyramid,
)
