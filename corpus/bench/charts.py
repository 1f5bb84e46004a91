"""The geometry of the report's line charts. The template draws them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

WIDTH, HEIGHT = 460, 220
LEFT, RIGHT, TOP, BOTTOM = 46, 14, 12, 40  # margins for the axes


class Chart(NamedTuple):
    lines: list[list[tuple[float, float]]]  # in pixels
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def line_chart(*lines: Sequence[tuple[float, float]], whole_x: bool = False) -> Chart:
    """Both axes start at zero and end on a round number."""
    xs, ys = (
        _ticks(max((point[axis] for line in lines for point in line), default=1), axis == 0 and whole_x)
        for axis in (0, 1)
    )

    def across(x: float) -> float:
        return round(LEFT + x / xs[-1] * (WIDTH - LEFT - RIGHT), 1)

    def up(y: float) -> float:
        return round(HEIGHT - BOTTOM - y / ys[-1] * (HEIGHT - TOP - BOTTOM), 1)

    return Chart(
        [[(across(x), up(y)) for x, y in line] for line in lines],
        [(across(x), f"{x:,g}") for x in xs],
        [(up(y), f"{y:,g}") for y in ys],
    )


def _ticks(largest: float, whole: bool) -> list[float]:
    largest = largest or 1
    unit = 10.0 ** math.floor(math.log10(largest / 5))
    task_report = max(next(unit * factor for factor in (1, 2, 5, 10) if largest <= 6 * unit * factor), whole)
    return [task_report * number for number in range(math.ceil(largest / task_report - 1e-9) + 1)]
