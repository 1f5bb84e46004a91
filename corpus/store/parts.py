"""Reads and writes the Parquet files of the table."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from corpus.store.schema import SCHEMA, with_columns
from corpus.util.location import Location

ROW_GROUP_BYTES = 32_000_000  # before compression; what a reader or a writer holds at once
_SECONDS_KEY = b"corpus.seconds"  # timings are in the footer, so that rows are the same in every run


def _leaves(path: str, kind: Any) -> Iterator[tuple[str, Any]]:
    if pa.types.is_struct(kind):
        for field in kind:
            yield from _leaves(f"{path}.{field.name}", field.type)
    elif pa.types.is_list(kind):
        yield from _leaves(f"{path}.list.element", kind.value_type)
    else:
        yield path, kind


_COLUMNS = dict(leaf for field in SCHEMA for leaf in _leaves(field.name, field.type))
_PATHS = {path.replace(".list.element", ""): path for path in _COLUMNS}
_OPTIONS = {
    "compression": "zstd",
    "compression_level": 1,
    "use_dictionary": [path for path, kind in _COLUMNS.items() if kind == pa.string()],
    "column_encoding": {path: "DELTA_BINARY_PACKED" for path, kind in _COLUMNS.items() if kind == pa.int32()},
    "write_statistics": [path for path in _COLUMNS if "." not in path],
}


def write_part(
    target: Location, batches: Iterable[pa.RecordBatch], seconds: Mapping[str, float], schema: pa.Schema = SCHEMA
) -> int:
    """Write rows, and give the file's size. `seconds` is read when the rows are all written."""
    with target.writing() as stream:
        encode_part(stream, batches, seconds, schema)
        return int(stream.tell())


def encode_part(
    stream: Any, batches: Iterable[pa.RecordBatch], seconds: Mapping[str, float], schema: pa.Schema
) -> None:
    with pq.ParquetWriter(stream, schema, **_OPTIONS) as writer:
        for group in _row_groups(batches):
            writer.write_batch(pa.concat_batches(group) if len(group) > 1 else group[0])
        writer.add_key_value_metadata({_SECONDS_KEY: json.dumps(seconds)})


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[list[pa.RecordBatch]]:
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        size += batch.get_total_buffer_size() + 20_000  # its hundreds of arrays weigh as well
        if size >= ROW_GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


class Part:
    def __init__(self, file: Any) -> None:
        self._parquet = pq.ParquetFile(file)
        self.group_count: int = self._parquet.num_row_groups

    @property
    def seconds(self) -> Counter[str]:
        return Counter(json.loads(self._parquet.metadata.metadata.get(_SECONDS_KEY, "{}")))

    def columns(self, names: list[str]) -> pa.Table:
        return self._parquet.read(names, use_threads=False)

    @cached_property
    def schema(self) -> pa.Schema:
        """Ours, with the columns of the user's own stages after it."""
        return with_columns(list(self._parquet.schema_arrow)[len(SCHEMA) :])

    def group(self, number: int, names: Sequence[str] | None = None) -> pa.RecordBatch:
        """A name may be that of a field within a column, such as `blocks.kind`; the rest of it is then not read."""
        paths = names and [_PATHS.get(name, name) for name in names]
        table = self._parquet.read_row_group(number, paths, use_threads=False)
        if set(names or ()) <= set(self.schema.names):
            table = table.cast(pa.schema(map(self.schema.field, table.column_names), SCHEMA.metadata))
        return pa.record_batch([column.combine_chunks() for column in table.columns], table.schema)

    def groups(self, names: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        return (self.group(number, names) for number in range(self.group_count))


@contextmanager
def open_part(location: Location) -> Iterator[Part]:
    with location.fs.open_input_file(location.path) as file:
        try:
            part = Part(file)
        except pa.ArrowInvalid:
            raise OSError(f"{location} is not a Parquet file; move it away, and its rows are made again") from None
        yield part
