"""What compiled kernels depend on: their source code and the CPU. This module does not import Numba or LLVM."""

import functools
import hashlib
import os
import platform
import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from corpus.util.cache import cache_folder

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (corpus[\w.]*) import", re.MULTILINE)
_NUMBA_SETTINGS = ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX", "NUMBA_BOUNDSCHECK")
# LLVM derives a CPU's name and features from these fields, on x86 and on Arm. Others, like the clock rate, vary.
_CPU_FIELDS = ("vendor_id", "cpu family", "model", "stepping", "flags", "CPU implementer", "CPU part", "Features")


def kernel_folder(source: Path) -> Path:
    """Return the folder for what is compiled from this module for this CPU."""
    return cache_folder() / "kernels" / f"{source.stem}-{hash_parts(source_digest(source), describe_target())}"


@functools.cache
def source_digest(source: Path) -> str:
    """Hash a module and all our modules that it imports from."""
    text = source.read_text("utf-8")
    imported = (_ROOT / f"{name.replace('.', '/')}.py" for name in _IMPORT.findall(text))
    return hash_parts(text, *(source_digest(path) for path in imported if path.exists()))


def describe_target() -> str:
    """Describe the CPU and the settings that Numba compiles for."""
    return f"{platform.machine()} {read_cpu_info() or _ask_llvm()} {list(map(os.environ.get, _NUMBA_SETTINGS))}"


@functools.cache
def read_cpu_info() -> dict[str, str]:
    """Return the model and the features of the first CPU, as Linux reports them. Other systems give no fields."""
    fields = {}
    with suppress(OSError), open("/proc/cpuinfo") as file:
        for line in takewhile(str.strip, file):
            name, _, value = map(str.strip, line.partition(":"))
            if name in _CPU_FIELDS:
                fields[name] = value
    return fields


def hash_parts(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


def _ask_llvm() -> str:
    from llvmlite import binding

    with suppress(RuntimeError):  # On some systems, LLVM knows only the name.
        return f"{binding.get_host_cpu_name()} {binding.get_host_cpu_features().flatten()}"
    return str(binding.get_host_cpu_name())
