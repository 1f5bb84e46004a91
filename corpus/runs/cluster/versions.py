"""The libraries that must be the same on all machines of a run. Needs nothing but the standard library."""

import importlib.metadata
import sys
from collections.abc import Mapping

# Those that decide a row's content, or whose objects travel between machines.
LIBRARIES = ("chardet", "numba", "pdfminer.six", "pyarrow", "pycld2", "pydantic", "pypdfium2", "ray", "spacy")


def versions() -> dict[str, str]:
    """Up to the minor release."""
    found = {"Python": f"{sys.version_info.major}.{sys.version_info.minor}"}
    for name in LIBRARIES:
        try:
            found[name] = ".".join(importlib.metadata.version(name).split(".")[:2])
        except importlib.metadata.PackageNotFoundError:
            found[name] = "missing"
    return found


def mismatch(expected: Mapping[str, str]) -> str | None:
    """What is different on this machine, in words."""
    here = versions()
    wrong = [f"{name} is {here[name]}, not {version}" for name, version in expected.items() if here[name] != version]
    return f"{'; '.join(wrong)}. Install the same versions everywhere (see constraints.txt)." if wrong else None
