"""Writes a flat table as a Parquet, CSV or Excel file."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, Any, Protocol, TypeVar

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from corpus.export import xlsx
from corpus.export.json import to_serializable

R = TypeVar("R")
XLSX_BATCH_ROWS = 50_000  # The XML of one batch must fit into an Arrow array, which holds 2 GB.
LIST_SEPARATOR = "; "
# A spreadsheet reads these characters as the start of a formula, unless the text is a number or a single character.
_FORMULA_START, _NOT_A_FORMULA = r"^\s*[-=+@]", r"^(?:[-+]?\d+(?:\.\d+)?|.)$"


class BatchMapper(Protocol):
    def __call__(self, function: Callable[[pa.Table], R], /) -> Iterator[R]:
        """Yield `function(batch)` for each batch of a table. The function may run on other threads."""


def write_table(format_name: str, name: str, empty_table: pa.Table, map_batches: BatchMapper, file: IO[bytes]) -> None:
    """Write the flat table called `name`. `empty_table` gives its schema, and `map_batches` gives its rows."""
    if format_name == "parquet":
        with pq.ParquetWriter(file, empty_table.schema, compression="zstd", compression_level=1) as writer:
            for batch in filter(len, map_batches(lambda table: table.cast(empty_table.schema))):
                writer.write_table(batch)
    elif format_name == "csv":
        write_csv(empty_table, map_batches, file)
    elif name == "figures":
        from corpus.export.figures_sheet import write_figures_sheet

        write_figures_sheet(pa.concat_tables([empty_table, *map_batches(lambda table: table)]), file)
    else:
        xml_batches = map_batches(
            lambda table: [xlsx.format_rows(name, _simplify_table(batch)) for batch in _split_for_xlsx(table)]
        )
        xlsx.write_workbook(file, name, _simplify_table(empty_table), chain.from_iterable(xml_batches))


def _split_for_xlsx(table: pa.Table) -> Iterator[pa.Table]:
    return (table.slice(start, XLSX_BATCH_ROWS) for start in range(0, len(table), XLSX_BATCH_ROWS))


def write_csv(empty_table: pa.Table, map_batches: BatchMapper, file: IO[bytes]) -> None:
    column_names = _escape_formulas(pa.array(empty_table.column_names)).to_pylist()
    file.write(_to_csv(empty_table.rename_columns(column_names), include_header=True))
    file.writelines(map_batches(_to_csv))


def _to_csv(table: pa.Table, include_header: bool = False) -> Any:
    columns = [
        _escape_formulas(column) if column.type == pa.string() else column for column in _simplify_table(table).columns
    ]
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(
        pa.table(columns, table.column_names), sink, pyarrow.csv.WriteOptions(include_header=include_header)
    )
    return sink.getvalue()


def _escape_formulas(texts: pa.Array) -> pa.Array:
    """Put an apostrophe before each text that a spreadsheet would run as a formula."""
    distinct = pc.unique(texts)
    is_formula = pc.and_not(
        pc.match_substring_regex(distinct, _FORMULA_START), pc.match_substring_regex(distinct, _NOT_A_FORMULA)
    )
    formulas = distinct.filter(is_formula)
    if not len(formulas):
        return texts
    return pc.if_else(pc.is_in(texts, formulas), pc.binary_join_element_wise("'", texts, ""), texts)


def _simplify_table(table: pa.Table) -> pa.Table:
    """Return a table of only numbers, booleans and text. Lists of texts are joined; other nested values become JSON."""
    return pa.table([_simplify_column(column.combine_chunks()) for column in table.columns], table.column_names)


def _simplify_column(column: pa.Array) -> pa.Array:
    data_type = column.type
    if data_type in (pa.string(), pa.bool_()) or pa.types.is_integer(data_type) or pa.types.is_floating(data_type):
        return column
    if pa.types.is_list(data_type) and data_type.value_type == pa.string():
        return pc.binary_join(column, LIST_SEPARATOR)
    if pa.types.is_nested(data_type):
        texts = [
            None if value is None else orjson.dumps(value, to_serializable, orjson.OPT_NON_STR_KEYS)
            for value in column.to_pylist(maps_as_pydicts="strict")
        ]
    else:
        texts = [None if value is None else to_serializable(value) for value in column.to_pylist()]
    return pa.array(texts, pa.string())
