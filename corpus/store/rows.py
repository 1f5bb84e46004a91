"""A document as a row of the schema, and back."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import pyarrow as pa

from corpus.document import Block, Box, Cell, Document, Problem
from corpus.store.dataset import Dataset
from corpus.store.parts import open_part
from corpus.store.schema import SCHEMA

_ROW = pa.struct(SCHEMA)
_CELL_FIELDS = [field.name for field in fields(Cell)]
_PLAIN_FIELDS = [field.name for field in fields(Document) if field.name not in ("blocks", "annotation")]


def row_of(document: Document, fingerprint: str) -> pa.Buffer:
    """The row as one Arrow message, to send or to stage."""
    annotation = document.annotation
    values = {name: getattr(document, name) for name in _PLAIN_FIELDS} | {
        "fingerprint": fingerprint,
        "blocks": list(map(_block_values, document.blocks)),
        "models": annotation.models if annotation else [],
        "token_count": len(annotation.tokens) if annotation else 0,
        "tokens": dict.fromkeys(SCHEMA.field("tokens").type.names, ()),
        "sentences": [],
        "entities": [],
    }
    columns = dict(zip(SCHEMA.names, pa.array([values], _ROW).flatten(), strict=True))
    if annotation:
        kind = columns["tokens"].type
        lists = [_one_list(annotation.tokens[name].combine_chunks()) for name in kind.names]
        columns["tokens"] = pa.StructArray.from_arrays(lists, type=kind)
        for name, table in (("sentences", annotation.sentences), ("entities", annotation.entities)):
            columns[name] = _one_list(table.to_struct_array().combine_chunks())
    return pa.RecordBatch.from_pydict(columns, SCHEMA).serialize()


def batch_of(row: pa.Buffer | bytes) -> pa.RecordBatch:
    return pa.ipc.read_record_batch(pa.py_buffer(row), SCHEMA)


def document_of(row: pa.Buffer | bytes) -> Document:
    """The document as it was before annotation."""
    batch = batch_of(row)
    (values,) = batch.select([*_PLAIN_FIELDS, "blocks"]).to_pylist(maps_as_pydicts="strict")
    values["modified"] = batch["modified"][0].value
    values["error"] = values["error"] and Problem(**values["error"])
    values["warnings"] = [Problem(**warning) for warning in values["warnings"]]
    values["blocks"] = list(map(_block_of, values["blocks"]))
    return Document(**values)


def blocks_in(dataset: Dataset, pattern: str = "") -> Iterator[tuple[str, list[Block]]]:
    """Each source that has `pattern` in it, with its blocks."""
    for location in dataset.parts():
        with open_part(location) as part:
            for batch in part.batches(["source", "blocks"]):
                for source, blocks in zip(batch["source"].to_pylist(), batch["blocks"], strict=True):
                    if pattern in source:
                        yield source, list(map(_block_of, blocks.as_py()))


def _block_values(block: Block) -> dict[str, Any]:
    return vars(block) | {"cells": list(map(vars, block.cells))} if block.cells else vars(block)


def _block_of(values: dict[str, Any]) -> Block:
    for holder in (values, *values["cells"]):
        holder["boxes"] = [Box(**box) for box in holder["boxes"]]
    values["cells"] = [Cell(**{name: cell[name] for name in _CELL_FIELDS}) for cell in values["cells"]]
    return Block(**values)


def _one_list(values: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(pa.array([0, len(values)], pa.int32()), values)
