"""Helpers for the kernels that compute features. Each of them fills records whose fields are all float32."""

import math

import numpy as np

from corpus.model.glyphs import StructRow
from corpus.util.jit import inline


def feature_record(names: str) -> np.dtype[np.void]:
    return np.dtype([(name, "f4") for name in names.split()])


@inline
def soft(value: float) -> float:
    """Keep small values as they are, and compress large ones."""
    return math.copysign(math.log1p(min(abs(value), 200.0)), value)


@inline
def nearness(distance: float) -> float:
    """Return 1 for no distance, 0.5 for a distance of 1, and almost 0 for a large one."""
    return 1 / (1 + abs(distance))


@inline
def mix_hash(seed: int, value: int) -> int:
    """Return a 40-bit hash of a value, continuing from the hash `seed`."""
    return ((seed * 1_000_003) ^ (seed >> 23) ^ value) & 0xFF_FFFF_FFFF


@inline
def style_key(phrase: StructRow) -> int:
    return int(np.int64(phrase.font_hash) << 16 | np.int64(min(phrase.size * 2 + 0.5, 60_000.0)))
