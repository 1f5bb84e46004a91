"""Tests whether int8 products are correct and faster on the host CPU.

The result is cached on disk, so that all workers and all runs on that CPU make the same choice.
"""

import functools
import hashlib
import time

import numpy as np
from llvmlite import binding

from corpus.resources.cache import ensure_cached
from corpus.stages.annotate.engine.int8 import Int8Layer
from corpus.stages.annotate.engine.int8_intrinsics import supported_instructions
from corpus.stages.annotate.engine.matrix import Floats
from corpus.stages.annotate.engine.maxout import PIECES
from corpus.stages.annotate.engine.winograd import WinogradLayer
from corpus.util.cache import cache_folder

WIDTH, TOKENS = 96, 2000
MAX_ERROR = 0.15  # for outputs with a standard deviation of 1; rounding gives a third of this, saturation far more
MIN_SPEEDUP = 1.1
TIMING_REPEATS = 8


@functools.cache
def find_int8_problem() -> str | None:
    """Return the reason not to use int8 on this CPU, or None if there is none."""
    cpu = f"{binding.get_host_cpu_name()} {binding.get_host_cpu_features().flatten()} {supported_instructions()}"
    folder = cache_folder() / "kernels" / f"int8-selftest-{hashlib.sha256(cpu.encode()).hexdigest()[:16]}"
    ensure_cached(folder, lambda new: (new / "problem").write_text(compare_layers(*build_test_layers()) or ""))
    return (folder / "problem").read_text() or None


def build_test_layers() -> tuple[Int8Layer, WinogradLayer]:
    rng = np.random.default_rng(0)
    # Weights of -1 and 1 give the largest possible products after quantisation.
    weights = rng.choice([-1, 1], (3 * WIDTH, PIECES * WIDTH)).astype(np.float32)
    bias, norm = np.zeros(PIECES * WIDTH, np.float32), np.array([[1] * WIDTH, [0] * WIDTH], np.float32)
    return Int8Layer.from_weights(weights, bias, norm, [norm]), WinogradLayer.from_weights(weights, bias, norm)


def compare_layers(layer: Int8Layer, exact: WinogradLayer) -> str | None:
    """Return a reason if the int8 layer is wrong or not faster than the float32 layer, or else None."""
    (actual, seconds), (expected, exact_seconds) = _run_timed(layer), _run_timed(exact)
    if not np.abs(actual - expected).max() < MAX_ERROR:
        return "8-bit products come out wrong on this CPU"
    return None if seconds * MIN_SPEEDUP < exact_seconds else "8-bit products are no faster on this CPU"


def _run_timed(layer: Int8Layer | WinogradLayer) -> tuple[Floats, float]:
    """Return the layer's output for a fixed random input, and its shortest time in seconds."""
    bounds, times = np.array([0, TOKENS], np.int32), []
    inputs = np.random.default_rng(1).uniform(-1, 1, (TOKENS + 16, WIDTH)).astype(np.float32)
    for _ in range(TIMING_REPEATS):
        rows, started = inputs.copy(), time.thread_time()
        layer(rows, bounds, 1, 0)
        times.append(time.thread_time() - started)
    return rows[:TOKENS], min(times)
