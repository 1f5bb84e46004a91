"""Geometry that both Python code and kernels use. A module with kernels compiles it with `inline`."""

from collections.abc import Sequence

EDGE_UNITS = 1000  # `Box.edges` divides the length of a line into this many units.
FIRST_IDEOGRAPH, LAST_IDEOGRAPH = 0x2E80, 0x9FFF  # In `Box.edges`, each Chinese or Japanese character is a word.


def boxes_overlap(a: Sequence[float], b: Sequence[float], margin: float = 0.0) -> bool:
    """Return whether two boxes overlap, or are less than `margin` apart. Each starts with left, top, right, bottom."""
    return a[0] - margin < b[2] and b[0] - margin < a[2] and a[1] - margin < b[3] and b[1] - margin < a[3]
