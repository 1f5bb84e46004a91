"""Chooses the instruction for int8 products: the fastest one that gives correct results on this CPU.

All instructions give the same bits, so the choice affects only the speed.
"""

import functools
from pathlib import Path
from typing import cast

import numpy as np

from corpus.errors import RunError
from corpus.resources.cache import ensure_cached
from corpus.stages.annotate.engine.int8 import INT8_MAX, Int8Layer
from corpus.stages.annotate.engine.int8_intrinsics import Instruction, supported_instructions
from corpus.stages.annotate.engine.maxout import PIECES
from corpus.util.kernel_cache import kernel_folder

WIDTH, TOKENS = 96, 53  # The tokens fill one block and part of a tile.
MAX_ERROR = 1e-4  # for outputs with a standard deviation of 1; float32 rounding stays under a tenth of this


@functools.cache
def choose_instruction() -> Instruction:
    """Return the instruction to use. The self-test runs once for each CPU, and its result is kept in the cache."""
    folder = kernel_folder(Path(__file__))
    try:
        ensure_cached(folder, lambda new: (new / "instruction").write_text(_find_correct_instruction()))
        instruction = (folder / "instruction").read_text()
    except RunError:  # The cache is read-only.
        instruction = _find_correct_instruction()
    if not instruction:
        raise RunError('8-bit products give wrong results on this CPU. Set annotate.engine to "arrays".')
    return cast(Instruction, instruction)


def _find_correct_instruction() -> str:
    return next(filter(passes_selftest, supported_instructions()), "")


def passes_selftest(instruction: Instruction) -> bool:
    """Compare a layer with NumPy, on whole numbers that quantisation does not change."""
    rng = np.random.default_rng(0)
    # Half of the numbers have the largest magnitude, which would make a sum of 16 bits saturate.
    weights, rows = (
        rng.integers(-2 * INT8_MAX, 2 * INT8_MAX, shape).clip(-INT8_MAX, INT8_MAX).astype(np.float32)
        for shape in ((3 * WIDTH, PIECES * WIDTH), (TOKENS + 2, WIDTH))
    )
    windows = np.hstack([rows[:-2], rows[1:-1], rows[2:]]).astype(np.int64)
    maxima = (windows @ weights.astype(np.int64)).reshape(TOKENS, PIECES, WIDTH).max(axis=1)
    expected = rows[1:-1] + (maxima - maxima.mean(axis=1, keepdims=True)) / maxima.std(axis=1, keepdims=True)
    bias, norm = np.zeros(PIECES * WIDTH, np.float32), np.array([[1] * WIDTH, [0] * WIDTH], np.float32)
    Int8Layer.from_weights(weights, bias, norm, [norm], instruction)(rows, np.array([0, TOKENS], np.int32), 1, 0)
    return bool(np.abs(rows[:TOKENS] - expected).max() < MAX_ERROR)
