"""Tries 8-bit products on the CPU at hand. The verdict is kept, so that all workers and runs on it agree."""

import functools
import hashlib
import time
from pathlib import Path

import numpy as np
from llvmlite import binding

from corpus.resources.storage import ensure_cached
from corpus.stages.annotate.engine.int8 import Int8Layer
from corpus.stages.annotate.engine.matrix import Floats
from corpus.stages.annotate.engine.maxout import PIECES
from corpus.stages.annotate.engine.octets import instructions
from corpus.stages.annotate.engine.winograd import ExactLayer
from corpus.util.cache import cache_folder

WIDTH, TOKENS = 96, 2000
MOST_ERROR = 0.15  # of outputs whose spread is 1; rounding gives a third of this, and saturation far more
LEAST_GAIN = 1.1


@functools.cache
def int8_trouble() -> str | None:
    """What speaks against them here, if anything."""
    cpu = f"{binding.get_host_cpu_name()} {binding.get_host_cpu_features().flatten()} {instructions()}"
    folder = cache_folder() / "kernels" / f"trial-{hashlib.sha256(cpu.encode()).hexdigest()[:16]}"

    def make(scratch: Path) -> Path:
        (made := scratch / "made").mkdir()
        (made / "trouble").write_text(trouble_with(*trial_layers()) or "")
        return made

    ensure_cached(folder, make)
    return (folder / "trouble").read_text() or None


def trial_layers() -> tuple[Int8Layer, ExactLayer]:
    chance = np.random.default_rng(0)
    weights = chance.choice([-1, 1], (3 * WIDTH, PIECES * WIDTH)).astype(np.float32)  # the largest products there are
    bias, norm = np.zeros(PIECES * WIDTH, np.float32), np.array([[1] * WIDTH, [0] * WIDTH], np.float32)
    return Int8Layer.of(weights, bias, norm, [norm]), ExactLayer.of(weights, bias, norm)


def trouble_with(layer: Int8Layer, exact: ExactLayer) -> str | None:
    (found, seconds), (wanted, exact_seconds) = _tried(layer), _tried(exact)
    if not np.abs(found - wanted).max() < MOST_ERROR:
        return "8-bit products come out wrong on this CPU"
    return None if seconds * LEAST_GAIN < exact_seconds else "8-bit products are no faster on this CPU"


def _tried(layer: Int8Layer | ExactLayer) -> tuple[Floats, float]:
    bounds, times = np.array([0, TOKENS], np.int32), []
    given = np.random.default_rng(1).uniform(-1, 1, (TOKENS + 16, WIDTH)).astype(np.float32)
    for _ in range(8):
        rows, began = given.copy(), time.thread_time()
        layer(rows, bounds, 1, 0)
        times.append(time.thread_time() - began)
    return rows[:TOKENS], min(times)
