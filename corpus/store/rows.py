"""A document as a row of the schema, and back."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import accumulate
from operator import attrgetter
from typing import Any

import pyarrow as pa

from corpus.model.document import Block, Box, Cell, Correction, Document, ModelUse, Problem
from corpus.store.schema import SCHEMA

CELLS_AT_ONCE = 50_000  # as Python tuples, on their way into Arrow
_BLOCK = SCHEMA.field("blocks").type.value_type
_CELL = _BLOCK.field("cells").type.value_type
_BARE_BLOCK = pa.struct([field for field in _BLOCK if field.name != "cells"])
_ROW = pa.struct([field for field in SCHEMA if field.name != "blocks"])
_PLAIN_FIELDS = [field.name for field in fields(Document) if field.name not in ("blocks", "annotation")]
_OF_LATER_STAGES = ("values", "header", "references", "citations", "fields", "content")
STRUCTURE_COLUMNS = [name for name in (*_PLAIN_FIELDS, "blocks") if name not in _OF_LATER_STAGES]


def row_of(document: Document, fingerprint: str) -> pa.RecordBatch:
    annotation = document.annotation
    values = {name: getattr(document, name) for name in _PLAIN_FIELDS} | {
        "fingerprint": fingerprint,
        "token_count": len(annotation.tokens) if annotation else 0,
        "tokens": dict.fromkeys(SCHEMA.field("tokens").type.names, ()),
        "sentences": [],
        "entities": [],
    }
    columns = dict(zip(_ROW.names, pa.array([values], _ROW).flatten(), strict=True))
    columns["blocks"] = _one_list(_blocks_array(document.blocks))
    if annotation:
        kind = columns["tokens"].type
        lists = [_one_list(annotation.tokens[name].combine_chunks()) for name in kind.names]
        columns["tokens"] = pa.StructArray.from_arrays(lists, type=kind)
        for name, table in (("sentences", annotation.sentences), ("entities", annotation.entities)):
            columns[name] = _one_list(table.to_struct_array().combine_chunks())
    return pa.RecordBatch.from_pydict(columns, SCHEMA)


def batch_of(row: pa.Buffer | bytes, schema: pa.Schema = SCHEMA) -> pa.RecordBatch:
    """Rows are sent and staged as one Arrow message each, without the schema."""
    return pa.ipc.read_record_batch(pa.py_buffer(row), schema)


def document_of(row: pa.RecordBatch) -> Document:
    """The document of a one-row batch, as it was before annotation."""
    (values,) = row.select(STRUCTURE_COLUMNS).to_pylist(maps_as_pydicts="strict")
    values["modified"] = row["modified"][0].value
    values["error"] = values["error"] and Problem(**values["error"])
    for name, record in (("warnings", Problem), ("corrections", Correction), ("models", ModelUse)):
        values[name] = [record(**own) for own in values[name]]
    values["blocks"] = list(map(block_of, values["blocks"]))
    return Document(**values)


def _blocks_array(blocks: Sequence[Block]) -> pa.Array:
    cells, of_cell = [cell for block in blocks for cell in block.cells], attrgetter(*_CELL.names)
    chunks = [
        pa.array(list(map(of_cell, cells[first : first + CELLS_AT_ONCE])), _CELL)
        for first in range(0, len(cells) or 1, CELLS_AT_ONCE)
    ]
    offsets = pa.array([0, *accumulate(len(block.cells) for block in blocks)], pa.int32())
    columns = pa.array(list(map(attrgetter(*_BARE_BLOCK.names), blocks)), _BARE_BLOCK).flatten()
    columns.insert(_BLOCK.get_field_index("cells"), pa.ListArray.from_arrays(offsets, pa.concat_arrays(chunks)))
    return pa.StructArray.from_arrays(columns, type=_BLOCK)


def block_of(values: dict[str, Any]) -> Block:
    for holder in (values, *values["cells"]):
        holder["boxes"] = [Box(**box) for box in holder["boxes"]]
    values["cells"] = [Cell(**cell) for cell in values["cells"]]
    return Block(**values)


def _one_list(values: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(pa.array([0, len(values)], pa.int32()), values)
