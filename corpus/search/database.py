"""DuckDB over the parts of a dataset, read where they are."""

import glob
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import duckdb
import pyarrow as pa

from corpus.errors import RunError, UsageError
from corpus.store.flat import TABLES
from corpus.store.selection import Selection
from corpus.util.location import Location

Connection: TypeAlias = duckdb.DuckDBPyConnection
ROWS_AT_ONCE = 100_000
_SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}  # no download, no files


@contextmanager
def connected(chosen: Selection) -> Iterator[Connection]:
    """The view `dataset` has the chosen rows, each with the name of its part as `filename`."""
    with duckdb.connect(config=_SETTINGS) as connection:
        if not chosen.parts:
            raise RunError("The dataset has no rows yet.")
        if not chosen.parts[0].is_local:  # through pyarrow, which has the credentials
            connection.register_filesystem(_file_system(chosen.parts[0]))
        connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
        try:
            choose(connection, chosen, chosen.parts)
            yield connection
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise RunError(str(error)) from None
        except duckdb.Error as error:
            raise UsageError(str(error)) from None


def choose(connection: Connection, chosen: Selection, parts: Sequence[Location]) -> None:
    files = ", ".join(quoted(glob.escape(file_name(part))) for part in parts)
    wanted = [f"contains(source, {quoted(chosen.source)})"] * bool(chosen.source)
    wanted += [f"language in ({', '.join(map(quoted, chosen.languages))})"] * bool(chosen.languages)
    connection.execute(
        f"create or replace view dataset as from read_parquet([{files}], filename = true, hive_partitioning = false)"
        f" where {' and '.join(wanted) or 'true'}"
    )


def file_name(part: Location) -> str:
    return part.path if part.is_local else f"parts://{part.path}"


def _file_system(part: Location) -> Any:
    from fsspec.implementations.arrow import ArrowFSWrapper

    own = {"protocol": "parts", "_strip_protocol": staticmethod(lambda path: path.removeprefix("parts://"))}
    return type("Parts", (ArrowFSWrapper,), own)(part.fs)


@contextmanager
def sql(chosen: Selection, statement: str) -> Iterator[pa.RecordBatchReader]:
    """The result of a statement that may name any flat table, and `dataset` for the rows as they are stored."""
    with connected(chosen) as connection:
        for name in set(re.findall(r"\w+", statement.lower())).intersection(TABLES):
            connection.register(name, _Stream(chosen, name))
        try:
            result = connection.sql(statement)
        except duckdb.ParserException as error:
            hint = '\nThe tables "values" and "references" need their double quotes, since SQL has those words.'
            raise UsageError(
                f"{error}{hint * bool(re.search(r'(?i)(from|join) +(values|references)', statement))}"
            ) from None
        if result is None:
            raise UsageError("The statement was carried out, and gives no rows to show.")
        yield result.to_arrow_reader(ROWS_AT_ONCE)


class _Stream:
    """A flat table that is made anew for each scan, and so is never in memory as a whole."""

    def __init__(self, chosen: Selection, name: str) -> None:
        self._chosen, self._name = chosen, name

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self._chosen.reader(self._name).__arrow_c_stream__(requested_schema)


def quoted(text: str) -> str:
    return "'" + text.replace("\0", "").replace("'", "''") + "'"
