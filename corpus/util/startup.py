"""Savings on the start of our own processes. None of this is for a user's process."""

import sys


class _NoPandas:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ImportError(name)


def skip_pandas() -> None:
    """pyarrow imports pandas on its first conversion, only to see whether it was given a Series. That takes as long
    as a search. Told once that there is none, it does not look again until someone asks it for a DataFrame."""
    import pyarrow

    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        pyarrow.array([0])
    finally:
        sys.meta_path.remove(finder)
