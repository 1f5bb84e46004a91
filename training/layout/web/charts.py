"""Column, line, bar and pie charts."""

from itertools import accumulate, pairwise

from training.layout.web.canvas import Canvas, on_circle
from training.layout.web.theme import WHITE


def _make_categories(c: Canvas, count: int) -> list[str]:
    year, kind = c.w.text.year(), c.random.randrange(7)
    if kind < 2:
        return [c.w.text.heading(1, 3) for _ in range(count)]
    pattern = ["{0}", "{0}", "FY{1:02}", "Q{2} {1:02}", "{3}"][kind - 2]
    return [pattern.format(year + k, (year + k) % 100, k % 4 + 1, 5 * k) for k in range(count)]


def _choose_format(c: Canvas) -> tuple[str, float]:
    """Return a pattern for values, and the largest value."""
    return c.random.choice(
        [("{:.0f}%", 100), ("{:.1f}%", 40), ("{:,.0f}", 6000), ("{:.1f}", 12), ("${:,.0f}", 600), ("{:.0f}", 60)]
    )


def _draw_frame(c: Canvas, series: int) -> tuple[float, float]:
    """Draw a border, a title and a legend, or some of them. Return the top and the bottom of the space that is left."""
    top, bottom, size = 1.5 * c.size, c.height, c.size
    if not c.w.theme.look.is_designed and c.w.chance(0.5):
        c.box(0, 0, c.width, c.height, None, 0xBBBBBB)
        if c.w.chance(0.6):
            c.text(
                c.width / 2,
                top,
                c.w.text.heading(2, 7),
                scale=1.25,
                is_bold=c.w.chance(0.5),
                width=c.width,
                max_lines=1,
            )
            top += 2 * size
    elif c.w.chance(0.3):
        c.text(0, size, c.w.pick("(%)", "$ million", "(in thousands)", f"({c.w.text.phrase(1, 3)})"), "start")
        top += 1.5 * size
    if series > 1:
        step = min(c.width * 0.9 / series, 11 * size)
        left, is_above = c.random.choice([size, (c.width - step * series) / 2]), c.w.chance(0.3)
        y = top if is_above else bottom - size
        for k in range(series):
            c.box(left + k * step, y - size * 0.35, size * 0.7, size * 0.7, c.colour(k))
            c.text(left + k * step + size, y, c.w.text.heading(1, 2), "start", width=step - size, max_lines=1)
        top, bottom = (top + 2 * size, bottom) if is_above else (top, bottom - 2 * size)
    return top, bottom


def plot(c: Canvas) -> None:
    """Draw columns, stacked columns, lines or points over an axis."""
    kind, series = (
        c.w.pick("columns", "columns", "stacks", "lines", "lines", "points"),
        c.random.choice([1, 1, 2, 3, 4]),
    )
    count, (pattern, largest) = c.random.randint(3, max(3, min(13, int(c.width / c.size / 4.5)))), _choose_format(c)
    top, bottom = _draw_frame(c, series)
    left, right, bottom = c.size, c.width - c.size, bottom - 2.8 * c.size
    has_axis = kind in ("lines", "points") or c.w.chance(0.55)
    if has_axis:
        left += 3.5 * c.size
        if c.w.chance(0.35):
            c.text(c.size, (top + bottom) / 2, c.w.text.heading(1, 4), angle=-90, width=bottom - top, max_lines=1)
            c.text(c.width / 2, bottom + 2.2 * c.size, c.w.text.heading(1, 4))
            left, bottom = left + c.size, bottom - 0.8 * c.size
        ticks, grid = c.random.randint(3, max(3, min(9, int((bottom - top) / c.size / 1.6)))), c.w.chance(0.6)
        for k in range(ticks + 1):
            y = bottom - (bottom - top) * k / ticks
            c.text(left - c.size / 2, y, pattern.format(largest * k / 10), "end")
            c.line([(left, y), (right if grid else left + 3, y)], 0xCCCCCC)
    c.line([(left, top if has_axis and c.w.chance(0.6) else bottom), (left, bottom), (right, bottom)])
    step, angle = (right - left) / count, c.random.choice([0] * 8 + [-45, -90])
    xs = [left + (k + 0.5) * step for k in range(count)]
    for x, name in zip(xs, _make_categories(c, count), strict=True):
        c.text(
            x, bottom + 1.4 * c.size, name[:7] if angle else name, width=max(step, 3 * c.size), max_lines=2, angle=angle
        )
    has_values, bases, is_bold = not has_axis or c.w.chance(0.3), [bottom] * count, c.w.chance(0.3)
    for index in range(series):
        shares, colour = [c.random.uniform(0.25, 0.95) for _ in xs], c.colour(index)
        if kind == "lines":
            c.line([(x, bottom - share * (bottom - top)) for x, share in zip(xs, shares, strict=True)], colour)
        for k, (x, share) in enumerate(zip(xs, shares, strict=True)):
            height, value = share * (bottom - top), pattern.format(share * largest)
            if kind == "stacks":
                bases[k] -= height / series
                c.box(x - step * 0.38, bases[k], step * 0.76, height / series, colour)
                if has_values and height / series > c.size:
                    c.text(x, bases[k] + height / series / 2, value, on=colour)
                continue
            if kind == "columns":
                x += step * 0.75 * ((index + 0.5) / series - 0.5)
                c.box(x - step * 0.35 / series, bottom - height, step * 0.7 / series, height, colour)
            elif kind == "points" or has_values:
                c.disc(x, bottom - height, 2, colour)
            if has_values and step / series > 1.8 * c.size:
                c.text(x, bottom - height - 0.8 * c.size, value, is_bold=is_bold)


def bars(c: Canvas) -> None:
    series, (pattern, largest) = c.random.choice([1, 1, 1, 2, 3]), _choose_format(c)
    top, bottom = _draw_frame(c, series)
    left, anchor = c.width * c.random.uniform(0.2, 0.42), c.w.pick("start", "end")
    span = c.width - left - 4 * c.size
    if c.w.chance(0.4):
        bottom -= 2 * c.size
        c.line([(left, top), (left, bottom), (left + span, bottom)])
        for k in range(5):
            c.text(left + span * k / 4, bottom + c.size, pattern.format(largest * k / 4))
    count = max(2, min(int((bottom - top) / c.size / c.random.uniform(1.5, 3.2)), 14))
    step, is_inside, is_aligned = (bottom - top) / count, series > 1 or c.w.chance(0.25), c.w.chance(0.25)
    names = _make_categories(c, count) if c.w.chance(0.4) else [c.w.text.heading(1, 5) for _ in range(count)]
    for k, name in enumerate(names):
        x, y = left, top + (k + 0.5) * step
        c.text(
            2 if anchor == "start" else left - 4, y, name, anchor, width=left - 6, max_lines=int(step / c.size / 1.25)
        )
        for index in range(series):
            share = c.random.uniform(0.3, 1) / series
            c.box(x, y - step * 0.36, span * share, step * 0.72, c.colour(index))
            x, value = x + span * share, pattern.format(share * largest)
            if is_inside:
                c.text(x - 3, y, value, "end", on=c.colour(index))
            else:
                c.text(left + span + 3 if is_aligned else x + 3, y, value, "start")


def pie(c: Canvas) -> None:
    top, bottom = _draw_frame(c, 1)
    sizes, has_legend = [c.random.uniform(1, 5) for _ in range(c.random.randint(2, 6))], c.w.chance(0.55)
    radius = max(min(c.width * 0.22, (bottom - top) / 2 - 1.8 * c.size), 10)
    x, y, is_ring = c.width * (0.27 if has_legend else 0.5), (top + bottom) / 2, c.w.chance(0.5)
    edges, spacing = [0, *accumulate(size / sum(sizes) for size in sizes)], c.size * c.random.uniform(1.3, 2)
    for k, (start, end) in enumerate(pairwise(edges)):
        (x0, y0), (x1, y1) = on_circle(x, y, radius, start), on_circle(x, y, radius, end)
        c.shape(
            f'path d="M{x},{y} L{x0},{y0} A{radius},{radius} 0 {int(end - start > 0.5)} 1 {x1},{y1}Z"',
            c.colour(k),
            WHITE,
        )
    if is_ring:
        c.disc(x, y, radius * 0.58, WHITE)
        c.text(x, y, c.w.text.number(), scale=min(radius / c.size / 4, 2.4), is_bold=True, on=WHITE)
    has_value_column = has_legend and c.w.chance(0.4)
    for k, (start, end) in enumerate(pairwise(edges)):
        middle, value, name = (start + end) / 2, f"{end - start:.0%}", c.w.text.heading(1, 3)
        if not has_legend:
            anchor = "start" if middle < 0.5 else "end"
            c.text(*on_circle(x, y, radius + 1.3 * c.size, middle), f"{name} {value}", anchor, width=c.width * 0.24)
            continue
        row = y + (k - len(sizes) / 2 + 0.5) * spacing
        c.box(c.width * 0.55, row - c.size * 0.35, c.size * 0.7, c.size * 0.7, c.colour(k))
        c.text(c.width * 0.55 + 1.2 * c.size, row, name, "start", width=c.width * 0.3, max_lines=1)
        if has_value_column:
            c.text(c.width - 2, row, value, "end")
        else:
            c.text(*on_circle(x, y, radius * 0.78, middle), value, on=c.colour(k))


CHARTS = (plot, plot, plot, plot, bars, bars, pie, pie)
