"""A flat table as a file: Parquet, CSV or a workbook."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, Any, Protocol, TypeVar

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from corpus.export import xlsx
from corpus.export.whole import plain

R = TypeVar("R")
ROWS_AT_ONCE = 50_000  # as XML; an array of Arrow holds 2 GB
LIST_BREAK = "; "
# A spreadsheet takes these for the start of a formula, but not in a number or alone.
_FORMULA, _HARMLESS = r"^\s*[-=+@]", r"^(?:[-+]?\d+(?:\.\d+)?|.)$"


class Pieces(Protocol):
    def __call__(self, then: Callable[[pa.Table], R], /) -> Iterator[R]:
        """A table in pieces, each passed through `then`, perhaps on other threads."""


def write_table(kind: str, name: str, empty: pa.Table, pieces: Pieces, file: IO[bytes]) -> None:
    if kind == "parquet":
        with pq.ParquetWriter(file, empty.schema, compression="zstd", compression_level=1) as writer:
            for piece in filter(len, pieces(lambda table: table.cast(empty.schema))):
                writer.write_table(piece)
    elif kind == "csv":
        write_csv(empty, pieces, file)
    else:
        made = pieces(lambda table: [xlsx.rows_of(name, _plain(own)) for own in _slices(table)])
        xlsx.write_workbook(file, name, _plain(empty), chain.from_iterable(made))


def _slices(table: pa.Table) -> Iterator[pa.Table]:
    return (table.slice(first, ROWS_AT_ONCE) for first in range(0, len(table), ROWS_AT_ONCE))


def write_csv(empty: pa.Table, pieces: Pieces, file: IO[bytes]) -> None:
    file.write(_csv(empty.rename_columns(_inert(pa.array(empty.column_names)).to_pylist()), has_header=True))
    file.writelines(pieces(_csv))


def _csv(table: pa.Table, has_header: bool = False) -> Any:
    columns = [_inert(own) if own.type == pa.string() else own for own in _plain(table).columns]
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(
        pa.table(columns, table.column_names), sink, pyarrow.csv.WriteOptions(include_header=has_header)
    )
    return sink.getvalue()


def _inert(texts: pa.Array) -> pa.Array:
    """With an apostrophe before each text that a spreadsheet would run."""
    distinct = pc.unique(texts)
    risky = distinct.filter(pc.and_not(*(pc.match_substring_regex(distinct, own) for own in (_FORMULA, _HARMLESS))))
    return (
        pc.if_else(pc.is_in(texts, risky), pc.binary_join_element_wise("'", texts, ""), texts) if len(risky) else texts
    )


def _plain(table: pa.Table) -> pa.Table:
    """Only numbers, flags and text: a list of texts is joined, and whatever else is nested becomes JSON."""
    return pa.table([_plain_column(own.combine_chunks()) for own in table.columns], table.column_names)


def _plain_column(column: pa.Array) -> pa.Array:
    kind = column.type
    if kind in (pa.string(), pa.bool_()) or pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return column
    if pa.types.is_list(kind) and kind.value_type == pa.string():
        return pc.binary_join(column, LIST_BREAK)
    if pa.types.is_nested(kind):
        values = column.to_pylist(maps_as_pydicts="strict")
        texts = [None if own is None else orjson.dumps(own, plain, orjson.OPT_NON_STR_KEYS) for own in values]
    else:
        texts = [None if own is None else plain(own) for own in column.to_pylist()]
    return pa.array(texts, pa.string())
