"""Tests that the engine's kernels give the same bits on every CPU, and that they are compiled once for each CPU."""

import os
import pickle
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llvmlite import ir

from benchmarks import x86
from corpus.errors import RunError
from corpus.resources.records import Resources
from corpus.runs import kernels
from corpus.stages.annotate.engine import int8, int8_intrinsics, int8_selftest, matrix, tiles
from corpus.stages.annotate.engine.int8 import Int8Layer
from corpus.stages.annotate.engine.int8_intrinsics import ARITHMETIC, supported_instructions
from corpus.stages.annotate.engine.matrix import FLOAT32, apply_affine, pack_affine
from corpus.stages.annotate.engine.maxout import padded_start_row
from corpus.stages.annotate.engine.simd import emit_shuffle
from corpus.stages.annotate.engine.winograd import WinogradLayer
from corpus.util import kernel_cache

BOUNDS = np.array([0, 1, 54, 54, 61], np.int32)  # four texts, one of which is empty
TOKEN_ROWS = [
    padded_start_row.py_func(BOUNDS, text, 1) + token for text, n in enumerate(np.diff(BOUNDS)) for token in range(n)
]


def random_floats(*shapes):
    rng = np.random.default_rng(0)
    return [rng.standard_normal(shape, np.float32) for shape in shapes]


def run_layer(instruction=None):
    """Return the output of an int8 layer, or of the float32 layer if no instruction is given."""
    weights, bias, norm, rows = random_floats((96, 96), 96, (2, 32), (90, 32))
    if instruction:
        layer = Int8Layer.from_weights(weights, bias, norm, [np.array([[1] * 32, [0] * 32])], instruction)
    else:
        layer = WinogradLayer.from_weights(weights, bias, norm)
    pickle.loads(pickle.dumps(layer))(rows, BOUNDS, 1, 0)
    return rows[TOKEN_ROWS]


def emulate_x86_intrinsic(builder, name, result_type, *operands):
    """Emit vpdpbusd or pmaddwd in portable code, as Intel's manual defines them."""
    *sums, first, second = operands
    wide, group = ir.VectorType(result_type.element, first.type.count), first.type.count // result_type.count
    extend_first = builder.zext if "vpdpbusd" in name else builder.sext
    products = builder.mul(extend_first(first, wide), builder.sext(second, wide))
    total = sums[0] if sums else result_type(None)
    for k in range(group):
        total = builder.add(total, emit_shuffle(builder, range(k, wide.count, group), products))
    return total


@given(st.integers(0, 60), st.integers(1, 40), st.integers(1, 80))
def test_matrix_multiplication_agrees_with_numpy(rows, inputs, outputs):
    x, weights, bias = random_floats((rows, inputs), (inputs, outputs), outputs)
    assert np.allclose(apply_affine(pack_affine(weights, bias), x)[:, :outputs], x @ weights + bias, atol=1e-4)


@pytest.mark.parametrize("feature", ["sse2", "avx2", "avx512bw", "neon"])
def test_every_tile_gives_the_same_bits_and_writes_only_its_rows(feature, monkeypatch):
    x, weights, bias = random_floats((53, 37), (37, 80), 80)
    layer, out = pack_affine(weights, bias), np.zeros((60, 80), np.float32)
    expected = apply_affine(layer, x)
    monkeypatch.setattr(tiles, "target_features", lambda: {feature})
    numba.njit(matrix.matmul.py_func)(x, *layer, out)
    assert np.array_equal(out[:53], expected)
    assert not out[53:].any()


@pytest.mark.parametrize("instruction", supported_instructions())
def test_every_instruction_of_this_cpu_gives_the_same_bits(instruction):
    assert int8_selftest.passes_selftest(instruction)
    assert np.array_equal(run_layer(instruction), run_layer("portable"))
    assert 0 < np.abs(run_layer(instruction) - run_layer()).max() < 0.2


@pytest.mark.parametrize(
    ("instruction", "feature"), [("vpdpbusd", "avx512bw"), ("vpdpbusd", "avx2"), ("pmaddwd", "avx512bw")]
)
def test_emulated_x86_instructions_give_the_same_bits(instruction, feature, monkeypatch):
    expected = run_layer("portable")
    monkeypatch.setattr(tiles, "target_features", lambda: {feature})
    monkeypatch.setattr(int8_intrinsics, "_emit_x86_intrinsic", emulate_x86_intrinsic)
    monkeypatch.setattr(int8, "_convolve", numba.njit(error_model="numpy")(int8._convolve.py_func))
    assert int8_selftest.passes_selftest(instruction)
    assert np.array_equal(run_layer(instruction), expected)


@pytest.mark.parametrize("cpu", x86.CPUS.values(), ids=x86.CPUS)
def test_inner_loops_for_x86_use_the_best_instruction_and_spill_no_register(cpu):
    instruction = supported_instructions(cpu.features)[0]
    assert instruction == ("vpdpbusd" if cpu.features & {"avxvnni", "avx512vnni"} else "pmaddwd")
    for arithmetic, name in ((FLOAT32, "vfmadd"), (ARITHMETIC[instruction], instruction)):
        loop = x86.compile_inner_loop(cpu, arithmetic)
        assert loop.count(name) >= 12
        assert ("%zmm" in loop) == ("avx512bw" in cpu.features)
        assert "%rsp" not in loop


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CORPUS_CACHE", str(tmp_path / "cache"))
    int8_selftest.choose_instruction.cache_clear()
    yield tmp_path / "cache"
    int8_selftest.choose_instruction.cache_clear()


def break_instructions(monkeypatch, broken):
    """Make these instructions get one weight wrong by one."""

    def pack_weights(weights, instruction):
        packed, initial_sums = int8_intrinsics.pack_weights(weights, instruction)
        if instruction in broken:
            packed.flat[0] -= np.sign(packed.flat[0])
        return packed, initial_sums

    monkeypatch.setattr(int8, "pack_weights", pack_weights)


def test_a_wrong_instruction_is_replaced_by_the_next_and_the_choice_is_kept(empty_cache, monkeypatch):
    if len(instructions := supported_instructions()) < 2:
        pytest.skip("This CPU has only the portable code.")
    break_instructions(monkeypatch, instructions[:1])
    assert int8_selftest.choose_instruction() == instructions[1]
    int8_selftest.choose_instruction.cache_clear()
    break_instructions(monkeypatch, instructions)
    assert int8_selftest.choose_instruction() == instructions[1]


def test_int8_is_refused_if_every_instruction_is_wrong(empty_cache, monkeypatch):
    break_instructions(monkeypatch, supported_instructions())
    with pytest.raises(RunError, match="wrong results on this CPU"):
        int8_selftest.choose_instruction()


def test_an_instruction_is_chosen_without_a_cache(empty_cache):
    empty_cache.write_text("This file is in the way of the folder.")
    assert int8_selftest.choose_instruction() == supported_instructions()[0]


@pytest.fixture
def compilations(empty_cache, monkeypatch):
    """Return a list that gets the name of the engine whenever the kernels would be compiled."""
    engines = []

    def process_sample(_resources, engine):
        time.sleep(0.05)
        engines.append(engine)

    monkeypatch.setattr(kernels, "_process_sample", process_sample)
    return engines


def test_workers_wait_while_one_of_them_compiles_and_says_so(compilations, caplog):
    def start_worker(_):
        kernels.compile_kernels(Resources())
        return len(compilations)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(start_worker, range(4))) == [1] * 4
    assert caplog.text.count("Compiling code") == 1


def test_kernels_are_compiled_again_for_another_cpu_or_engine(compilations, models, monkeypatch):
    def count_after_starting(engine="arrays"):
        for _ in range(2):
            kernels.compile_kernels(Resources(pipelines=models), engine=engine)
        return len(compilations)

    assert [count_after_starting(), count_after_starting("int8")] == [1, 2]
    monkeypatch.setattr(kernel_cache, "read_cpu_info", lambda: {"model": "106", "flags": "avx2"})
    assert count_after_starting() == 3
    monkeypatch.setattr(kernel_cache, "read_cpu_info", lambda: {"model": "106", "flags": "avx2 avx512f"})
    assert count_after_starting() == 4
    monkeypatch.setitem(os.environ, "NUMBA_CPU_NAME", "generic")
    assert count_after_starting() == 5


def test_only_a_change_to_a_kernel_or_its_imports_causes_compiling(compilations, tmp_path, monkeypatch):
    package = shutil.copytree(kernels._PACKAGE, tmp_path / "corpus", ignore=shutil.ignore_patterns("__pycache__"))

    def count_after_changing(name):
        with (package / name).open("a") as file:
            file.write("# changed\n")
        kernel_cache.source_digest.cache_clear()
        kernels.compile_kernels(Resources())
        return len(compilations)

    kernels.compile_kernels(Resources())
    monkeypatch.setattr(kernels, "_PACKAGE", package)
    monkeypatch.setattr(kernel_cache, "_ROOT", tmp_path)
    changed = ["cli/summary.py", "stages/annotate/engine/simd.py", "model/geometry.py"]
    assert list(map(count_after_changing, changed)) == [1, 2, 3]
    monkeypatch.setattr(kernels, "_hash_kernels", lambda _: pytest.fail("Unchanged sources were read."))
    kernels.compile_kernels(Resources())
