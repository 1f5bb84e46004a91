"""The libraries that must have the same version on all machines of a run.

A submitted job first runs `python -m corpus.runs.cluster.versions NAME`, where NAME is its uploaded folder. This module
imports only the standard library, so it can report a library that is missing.
"""

import importlib.metadata
import json
import sys
from collections.abc import Mapping

from actors.runtime_env import find_uploaded_folder

VERSIONS_FILE = "versions.json"
# These decide the content of a row, or their objects are sent between machines.
LIBRARIES = ("chardet", "numba", "pdfminer.six", "pyarrow", "pycld2", "pydantic", "pypdfium2", "ray", "spacy")


def installed_versions() -> dict[str, str]:
    """Return the major and minor version of Python and of each library."""
    found = {"Python": f"{sys.version_info.major}.{sys.version_info.minor}"}
    for name in LIBRARIES:
        try:
            found[name] = ".".join(importlib.metadata.version(name).split(".")[:2])
        except importlib.metadata.PackageNotFoundError:
            found[name] = "missing"
    return found


def describe_mismatch(expected: Mapping[str, str]) -> str | None:
    """Say what is different on this machine, if anything is."""
    here = installed_versions()
    wrong = [f"{name} is {here[name]}, not {version}" for name, version in expected.items() if here[name] != version]
    return f"{'; '.join(wrong)}. Install the same versions everywhere (see constraints.txt)." if wrong else None


if __name__ == "__main__":
    folder = find_uploaded_folder(sys.argv[1])
    assert folder
    if mismatch := describe_mismatch(json.loads((folder / VERSIONS_FILE).read_text())):
        sys.exit(f"Error: On the cluster, {mismatch}")
