"""Builds the schema of a run that has custom stages."""

from collections.abc import Sequence

import pyarrow as pa

from corpus.errors import UsageError
from corpus.store.flat import FLAT_TABLES
from corpus.store.schema import SCHEMA, with_custom_columns


def schema_for_stages(stages: Sequence[tuple[str, pa.Schema]]) -> pa.Schema:
    """`stages` has the name and the columns of each. Column names must differ in more than case, as SQL ignores it."""
    if not stages:
        return SCHEMA
    taken = {*SCHEMA.names, *FLAT_TABLES["documents"].build(pa.RecordBatch.from_pylist([], SCHEMA)).column_names}
    for stage, columns in stages:
        for name in columns.names:
            if name.lower() in taken:
                raise UsageError(f"The stage {stage} has a column {name}, but that name is taken. Rename the column.")
            taken.add(name.lower())
    return with_custom_columns(field for _, columns in stages for field in columns)
