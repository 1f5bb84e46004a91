"""Computes the geometry of the report's line charts. The template draws them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

WIDTH, HEIGHT = 460, 220
LEFT, RIGHT, TOP, BOTTOM = 46, 14, 12, 40  # pixels; the margins that hold the axis labels

MAX_TICK_STEPS = 6  # on one axis


class LineChart(NamedTuple):
    lines: list[list[tuple[float, float]]]  # in pixels
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def line_chart(*lines: Sequence[tuple[float, float]], integer_x: bool = False) -> LineChart:
    """Scale the lines to pixels. Both axes start at zero and end on a round number."""
    xs, ys = (
        _choose_ticks(max((point[axis] for line in lines for point in line), default=1), axis == 0 and integer_x)
        for axis in (0, 1)
    )

    def to_pixel_x(x: float) -> float:
        return round(LEFT + x / xs[-1] * (WIDTH - LEFT - RIGHT), 1)

    def to_pixel_y(y: float) -> float:
        return round(HEIGHT - BOTTOM - y / ys[-1] * (HEIGHT - TOP - BOTTOM), 1)

    return LineChart(
        [[(to_pixel_x(x), to_pixel_y(y)) for x, y in line] for line in lines],
        [(to_pixel_x(x), f"{x:,g}") for x in xs],
        [(to_pixel_y(y), f"{y:,g}") for y in ys],
    )


def _choose_ticks(largest: float, integers_only: bool) -> list[float]:
    """Return evenly spaced round numbers, from zero to at least `largest`."""
    largest = largest or 1
    unit = 10.0 ** math.floor(math.log10(largest / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if largest <= MAX_TICK_STEPS * unit * factor)
    if integers_only:
        step = max(step, 1)
    return [step * number for number in range(math.ceil(largest / step - 1e-9) + 1)]
