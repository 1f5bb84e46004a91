"""How this project compiles and caches its Numba kernels."""

import functools
import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numba.extending
from numba.core.caching import FunctionCache, UserWideCacheLocator
from numba.core.runtime import rtsys

from corpus.util.cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (corpus[\w.]*) import", re.MULTILINE)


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


class ContentLocator(UserWideCacheLocator):  # type: ignore[misc]
    """Caches a kernel under a hash of its module and of all our modules that it imports from.

    Numba's own cache goes by path and watches one file. This one is shared by every copy of the code (a
    read-only install, a job shipped to a node), and notices a change to a callee or a constant.
    """

    def __init__(self, function: Callable[..., Any], source: str) -> None:
        super().__init__(function, source)
        checked = "-checked" if numba.config.BOUNDSCHECK else ""  # Numba's own index does not tell these apart
        self._folder = cache_folder() / "kernels" / f"{Path(source).stem}-{_content_digest(Path(source))}{checked}"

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


@functools.cache
def _content_digest(source: Path) -> str:
    text = source.read_text("utf-8")
    imported = (_ROOT / f"{name.replace('.', '/')}.py" for name in _IMPORT.findall(text))
    digests = [_content_digest(path) for path in imported if path.exists()]
    return hashlib.sha256("".join([text, *digests]).encode()).hexdigest()[:16]
