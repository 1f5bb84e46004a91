"""How this project compiles and caches its Numba kernels."""

import functools
import platform
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numba.extending
from numba.core.caching import FunctionCache, UserWideCacheLocator
from numba.core.codegen import get_host_cpu_features
from numba.core.runtime import rtsys

from corpus.util.kernel_cache import kernel_folder, read_cpu_info

Function = TypeVar("Function", bound=Callable[..., Any])

_ARM_FEATURES = {"asimddp": "dotprod", "i8mm": "i8mm"}  # the names that Linux and LLVM use


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code in the user's cache."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    previous = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{ContentLocator.__name__}"
    try:
        with suppress(RuntimeError):  # There is no writable cache, so each process compiles for itself.
            dispatcher._cache = _QuickCache(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = previous
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Compile a small helper into each kernel that calls it."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy")(function))


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define a function for kernels by its signature and the LLVM code that it emits."""
    return cast(Callable[..., Any], numba.extending.intrinsic(definition))


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads a kernel without first importing all of Numba's compiler, which only a cache miss needs."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(signature, target_context)


@functools.cache
def target_features() -> frozenset[str]:
    """Return the features of the CPU that kernels are compiled for, by LLVM's names."""
    if platform.machine() == "arm64":  # All of Apple's Arm CPUs have the dot product.
        return frozenset({"neon", "dotprod"})
    if platform.machine() == "aarch64":  # LLVM does not report the features for int8.
        reported = read_cpu_info().get("Features", "").split()
        return frozenset({"neon", *(_ARM_FEATURES[name] for name in reported if name in _ARM_FEATURES)})
    flags = get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
    enabled = {flag[1:] for flag in flags.split(",") if flag.startswith("+")}
    return frozenset(enabled | {"sse2"} if platform.machine() == "x86_64" else enabled)


class ContentLocator(UserWideCacheLocator):  # type: ignore[misc]
    """Caches a kernel under a hash of the CPU, of its module and of all our modules that it imports from.

    Numba's own cache goes by path and watches one file. This one is shared by every copy of the code (a
    read-only install, a job shipped to a node), and notices a change to a callee or a constant.
    """

    def __init__(self, function: Callable[..., Any], source: str) -> None:
        super().__init__(function, source)
        self._folder = kernel_folder(Path(source))

    def get_cache_path(self) -> str:
        return str(self._folder)

    @classmethod
    def from_function(cls, function: Callable[..., Any], source: str) -> Self | None:
        locator = cls(function, source)
        try:
            locator.ensure_cache_path()
        except OSError:
            return None
        return locator
