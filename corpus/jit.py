"""How this project compiles its Numba kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk (beside the source, or in the user's cache if read-only).

    Numba notices a change to a kernel's own file only: after editing a kernel that another file calls,
    run `make clean-kernels`.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def float_kernel(function: Function) -> Function:
    """A kernel whose float loops may be vectorised: sums are reordered, and NaN is assumed away."""
    flags = {"reassoc", "contract", "nsz", "arcp", "nnan", "ninf"}
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=flags)(function))
