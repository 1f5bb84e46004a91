"""Makes our own processes start faster. Never call this in a user's process."""

import sys


class _NoPandas:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ImportError(name)


def skip_pandas() -> None:
    """Keep pyarrow from importing pandas, which is slow.

    It does so on its first conversion, only to check whether it was given a Series. Once that import has failed, it
    does not try again until someone asks it for a DataFrame.
    """
    import pyarrow

    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        pyarrow.array([0])
    finally:
        sys.meta_path.remove(finder)
