"""The nested rows as flat tables: one of sentences, one of entities, and so on. Each has the `source` first."""

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from corpus.model.document import Block
from corpus.store.schema import SCHEMA

ITEM_BREAK = " | "  # in `forms`, between the sellers, say
TITLE_COLUMNS = ("metadata", "header", "blocks.kind", "blocks.text")
_Ints = npt.NDArray[np.int64]
_Columns = dict[str, Any]
PLACES = ("blocks.page", "blocks.boxes.page", "blocks.boxes.start")
_BLOCK = ("kind", "zone", "page", "level", "section", "role", "language", "ocr", "confidence", "caption_of", "text")
_CELL = (
    "page", "row", "column", "row_span", "column_span", "is_header", "row_path", "row_label", "period_end",
    "period_months", "kind", "value", "unit", "ambiguous", "text",
)  # fmt: skip
_FILE = ("source", "status", "mime", "language", "pages", "token_count", "size", "modified", "sha256")
_HEADER = ("authors", "affiliations", "date", "doi", "keywords", "abstract")


class _Unnested:
    """The records of a list column, all rows together."""

    def __init__(self, lists: pa.Array) -> None:
        self.records = lists.flatten()
        lengths = _ints(pc.list_value_length(lists))
        self.parents = np.repeat(np.arange(len(lists)), lengths)
        self.firsts = np.cumsum(lengths) - lengths  # of each parent
        self.numbers = np.arange(len(self.records)) - self.firsts[self.parents]  # within each parent

    def __getitem__(self, name: str) -> pa.Array:
        return pc.struct_field(self.records, name)

    def columns(self, names: Sequence[str] | None = None) -> _Columns:
        return {name: self[name] for name in names or self.records.type.names}

    def keyed(self, rows: pa.RecordBatch, number: str | None = None) -> _Columns:
        key = {"source": rows["source"].take(self.parents)}
        return key | ({number: self.numbers.astype(np.int32)} if number else {})


def _documents(rows: pa.RecordBatch) -> _Columns:
    error, header, warnings = rows["error"], rows["header"], _Unnested(rows["warnings"])
    columns = {name: rows[name] for name in _FILE} | {"title": titles(rows)}
    columns |= {name: pc.struct_field(header, name) for name in _HEADER}
    columns |= {"error_kind": pc.struct_field(error, "kind"), "error": pc.struct_field(error, "message")}
    offsets = pa.array([*warnings.firsts, len(warnings.records)], pa.int32())
    columns |= {"warnings": pa.ListArray.from_arrays(offsets, warnings["message"]), "metadata": rows["metadata"]}
    return columns | {name: rows[name] for name in rows.schema.names if name not in SCHEMA.names}


def titles(rows: pa.RecordBatch) -> pa.Array:
    """That of an article's header, or else the first block that is a title, or else what the file says."""
    blocks = _Unnested(rows["blocks"])
    found = np.flatnonzero(pc.equal(blocks["kind"], "title"))[::-1]
    first = np.full(len(rows), -1)
    first[blocks.parents[found]] = found
    printed = blocks["text"].take(pa.array(first, mask=first < 0))
    stated = pc.map_lookup(rows["metadata"], "title", "first")
    return pc.coalesce(pc.struct_field(rows["header"], "title"), printed, stated)


def _blocks(rows: pa.RecordBatch) -> _Columns:
    blocks = _Unnested(rows["blocks"])
    return blocks.keyed(rows, "block") | blocks.columns(_BLOCK)


def _sentences(rows: pa.RecordBatch) -> _Columns:
    sentences, blocks = _Unnested(rows["sentences"]), _Unnested(rows["blocks"])
    at = blocks.firsts[sentences.parents] + _ints(sentences["block"])
    alike = list(map(_plain_block, blocks["kind"].to_pylist(), blocks["zone"].to_pylist()))

    def counted(flags: Sequence[bool]) -> Any:
        """For each sentence, how many blocks of its document have the flag, up to its own."""
        sums = np.cumsum([0, *flags])
        return (sums[at + 1] - sums[blocks.firsts[sentences.parents]]).astype(np.int32)

    texts = blocks["text"].to_pylist()
    spans = zip(at.tolist(), sentences["start"].to_pylist(), sentences["end"].to_pylist(), strict=True)
    return sentences.keyed(rows, "sentence") | sentences.columns() | {
        "page": _pages(blocks, at, sentences["start"]),
        "section": counted([block.kind == "heading" for block in alike]),
        "paragraph": counted([block.is_annotated for block in alike]) - 1,
        "cluster": pa.array([block.cluster for block in alike], pa.string()).take(at),
        "text": pa.array([texts[block][start:end] for block, start, end in spans], pa.string()),
    }  # fmt: skip


def _tokens(rows: pa.RecordBatch) -> _Columns:
    lists = dict(zip(rows["tokens"].type.names, rows["tokens"].flatten(), strict=True))
    tokens, blocks = _Unnested(lists["block"]), _Unnested(rows["blocks"])
    columns = {name: own.flatten() for name, own in lists.items()}
    page = _pages(blocks, blocks.firsts[tokens.parents] + _ints(tokens.records), columns["start"])
    return tokens.keyed(rows, "token") | {"page": page} | columns


def _spans(name: str, rows: pa.RecordBatch) -> _Columns:
    spans, blocks = _Unnested(rows[name]), _Unnested(rows["blocks"])
    page = _pages(blocks, blocks.firsts[spans.parents] + _ints(spans["block"]), spans["start"])
    return spans.keyed(rows) | {"page": page} | spans.columns()


def _values(rows: pa.RecordBatch) -> _Columns:
    return _with_number(_spans("values", rows))


def _cells(rows: pa.RecordBatch) -> _Columns:
    blocks = _Unnested(rows["blocks"])
    cells = _Unnested(blocks["cells"])
    of_block = blocks.keyed(rows, "block") | blocks.columns(["section"])
    return _with_number({name: pc.take(own, cells.parents) for name, own in of_block.items()} | cells.columns(_CELL))


def _references(rows: pa.RecordBatch) -> _Columns:
    references = _Unnested(rows["references"])
    return references.keyed(rows, "reference") | references.columns()


def _fields(rows: pa.RecordBatch) -> _Columns:
    fields = _Unnested(rows["fields"])
    return fields.keyed(rows) | fields.columns()


def forms(rows: pa.RecordBatch, names: Sequence[str]) -> pa.Table:
    """A row for each document that has fields, and a column for each of `names`.

    The items of a group stand side by side in each column, with a gap where one lacks the field.
    """
    made = []
    for source, fields in zip(rows["source"].to_pylist(), rows["fields"].to_pylist(), strict=True):
        values: defaultdict[str, defaultdict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for field in fields:
            values[field["name"]][field["item"]].append(field["value"])
        form: dict[str, Any] = {
            name: ITEM_BREAK.join("; ".join(items[item]) for item in range(max(items) + 1))
            for name, items in values.items()
        }
        doubted = list(dict.fromkeys(field["name"] for field in fields if field["review"]))
        made += [form | {"#source": source, "#review": doubted}] if fields else []
    kinds = {"#source": pa.string(), "#review": pa.list_(pa.string())} | dict.fromkeys(names, pa.string())
    own = [f"{name}_" if name in ("source", "review") else name for name in names]
    return pa.Table.from_pylist(made, pa.schema(kinds)).rename_columns(["source", "review", *own])


def pages_at(row: pa.RecordBatch, blocks: pa.Array, starts: pa.Array) -> pa.Array:
    """For places in one document, of which the columns PLACES are read."""
    return _pages(_Unnested(row["blocks"]), _ints(blocks), starts)


def _pages(blocks: _Unnested, at: _Ints, starts: pa.Array) -> pa.Array:
    """The page of each place in a block, which may run over several."""
    boxes = _Unnested(blocks["boxes"])
    keys = (boxes.parents << 32) + _ints(boxes["start"])
    order = np.argsort(keys, kind="stable")
    before = np.searchsorted(keys[order], (at << 32) + _ints(starts), "right") - 1
    box = np.append(order, len(order))[before]  # none, where no box comes before
    is_foreign = np.append(boxes.parents, -1)[box] != at
    return pc.coalesce(boxes["page"].take(pa.array(box, mask=is_foreign)), blocks["page"].take(at))


def _with_number(columns: _Columns) -> _Columns:
    is_number = pc.is_in(columns["kind"], pa.array(["money", "percent", "number", "quantity"]))
    return columns | {"number": pc.if_else(is_number, columns["value"], None).cast(pa.float64())}


@functools.cache
def _plain_block(kind: Any, zone: Any) -> Block:
    return Block(kind, "", zone=zone)


def _ints(array: pa.Array) -> _Ints:
    return np.asarray(array.fill_null(0), np.int64)


class Flat(NamedTuple):
    columns: Callable[[pa.RecordBatch], _Columns]
    reads: tuple[str, ...]  # besides `source`

    def of(self, rows: pa.RecordBatch) -> pa.Table:
        return pa.table(self.columns(rows))


FLAT: Mapping[str, Flat] = {
    "documents": Flat(_documents, (*_FILE[1:], "error", "warnings", *TITLE_COLUMNS)),
    "blocks": Flat(_blocks, tuple(f"blocks.{name}" for name in _BLOCK)),
    "sentences": Flat(_sentences, ("sentences", "blocks.kind", "blocks.zone", "blocks.text", *PLACES)),
    "tokens": Flat(_tokens, ("tokens", *PLACES)),
    "entities": Flat(functools.partial(_spans, "entities"), ("entities", *PLACES)),
    "values": Flat(_values, ("values", *PLACES)),
    "cells": Flat(_cells, ("blocks.section", *(f"blocks.cells.{name}" for name in _CELL))),
    "references": Flat(_references, ("references",)),
    "citations": Flat(functools.partial(_spans, "citations"), ("citations", *PLACES)),
    "fields": Flat(_fields, ("fields",)),
}  # fmt: skip
FORMS = "forms"
TABLES = (*FLAT, FORMS)
