"""Estimates the speed of the engine's matrix products on x86-64 CPUs. It runs on any CPU.

The products are compiled for each CPU, and llvm-mca simulates their inner loop, with all data in the L1 cache. The
estimates leave out the rest of a layer and any change in clock rate. They need a recent llvm-mca, such as version 22.

The peak is the simulated rate of the loop's multiplications alone. LLVM's models are not exact: for example, version 22
gives Ice Lake and Sapphire Rapids one unit for 512-bit float products, although their server models have two.
"""

import argparse
import re
import shutil
import subprocess
import sys
from typing import NamedTuple

from llvmlite import binding, ir

from corpus.stages.annotate.engine.int8_intrinsics import ARITHMETIC, supported_instructions
from corpus.stages.annotate.engine.matrix import FLOAT32
from corpus.stages.annotate.engine.tiles import Arithmetic, Operands, choose_tile, emit_product
from corpus.stages.annotate.engine.winograd import PRODUCTS, TILE_SIZE

TRIPLE = "x86_64-unknown-linux-gnu"
ITERATIONS = 1000
WINOGRAD_SAVING = 3 * TILE_SIZE / PRODUCTS  # The int8 layer needs this many times the products of the float32 layer.
_MULTIPLY = re.compile(r"^\s*(?:\{vex\}\s*)?(?:vfmadd|vpmaddwd|vpdpbusd).*%([xyz])mm\d+$", re.MULTILINE)
_LANES = {"x": 4, "y": 8, "z": 16}
_AVX2 = frozenset({"sse2", "avx2", "fma"})
_AVX512 = _AVX2 | {"avx512f", "avx512bw"}


class Cpu(NamedTuple):
    llvm_name: str
    features: frozenset[str]


CPUS = {
    "Skylake": Cpu("skylake", _AVX2),
    "Zen 3": Cpu("znver3", _AVX2),
    "Alder Lake": Cpu("alderlake", _AVX2 | {"avxvnni"}),
    "Skylake-SP": Cpu("skylake-avx512", _AVX512),
    "Cascade Lake": Cpu("cascadelake", _AVX512 | {"avx512vnni"}),
    "Ice Lake-SP": Cpu("icelake-server", _AVX512 | {"avx512vnni"}),
    "Sapphire Rapids": Cpu("sapphirerapids", _AVX512 | {"avx512vnni", "avxvnni"}),
    "Zen 4": Cpu("znver4", _AVX512 | {"avx512vnni"}),
}


def compile_inner_loop(cpu: Cpu, arithmetic: Arithmetic) -> str:
    """Return the assembly code of the loop over the inputs of one tile."""
    module = ir.Module()
    module.triple = TRIPLE
    pointers = [arithmetic.factor_type.as_pointer()] * 2 + [arithmetic.sum_type.as_pointer()] * 2
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), [*pointers, *[ir.IntType(64)] * 4]), "product")
    builder = ir.IRBuilder(function.append_basic_block())
    emit_product(builder, Operands(*function.args), arithmetic, choose_tile(cpu.features))
    builder.ret_void()

    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    machine = binding.Target.from_triple(TRIPLE).create_target_machine(cpu.llvm_name, opt=3)
    parsed = binding.parse_assembly(str(module))
    passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(parsed, passes)
    return find_inner_loop(machine.emit_assembly(parsed))


def find_inner_loop(assembly: str) -> str:
    """Return the loop with the most multiplications, among the loops that contain no other."""
    loops = re.finditer(r"^(\.LBB\w+):\n(?:\t.*\n)*?\tj\w+\t\1\n", assembly, re.MULTILINE)
    return max((loop[0] for loop in loops), key=lambda loop: len(_MULTIPLY.findall(loop)))


def estimate_rate(llvm_mca: str, cpu: Cpu, loop: str) -> float:
    """Return how many sums the loop updates per cycle."""
    command = [llvm_mca, f"-mtriple={TRIPLE}", f"-mcpu={cpu.llvm_name}", f"-iterations={ITERATIONS}"]
    report = subprocess.run(command, input=loop, capture_output=True, text=True)
    if "not a recognized processor" in report.stderr or not (cycles := re.search(r"Cycles: +(\d+)", report.stdout)):
        sys.exit(f"{llvm_mca} cannot simulate {cpu.llvm_name}. Pass a newer one with --llvm-mca.\n{report.stderr}")
    return sum(_LANES[register] for register in _MULTIPLY.findall(loop)) * ITERATIONS / int(cycles[1])


def describe_cpu(llvm_mca: str, cpu: Cpu) -> str:
    """Return the cells of the CPU's row in the table."""
    instruction = supported_instructions(cpu.features)[0]
    float_loop, int8_loop = (compile_inner_loop(cpu, kind) for kind in (FLOAT32, ARITHMETIC[instruction]))
    multiplications = "\n".join(match[0] for match in _MULTIPLY.finditer(float_loop))
    floats, peak, integers = (estimate_rate(llvm_mca, cpu, loop) for loop in (float_loop, multiplications, int8_loop))
    speedup = integers * ARITHMETIC[instruction].group / floats / WINOGRAD_SAVING
    return f"{floats / peak:.0%} | `{instruction}` | {speedup:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llvm-mca", default="llvm-mca", help="The llvm-mca program, such as llvm-mca-22.")
    llvm_mca = parser.parse_args().llvm_mca
    if not shutil.which(llvm_mca):
        sys.exit(f"{llvm_mca} is not on PATH. On Debian, install llvm-22 and pass --llvm-mca llvm-mca-22.")
    print("| CPU | float32, share of peak | int8 instruction | int8 products, times as fast as float32 |")
    print("| --- | --- | --- | --- |")
    for name, cpu in CPUS.items():
        print(f"| {name} | {describe_cpu(llvm_mca, cpu)} |")


if __name__ == "__main__":
    main()
