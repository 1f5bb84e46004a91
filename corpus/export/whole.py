"""All of a document as JSON."""

import re
from typing import Any, get_args

import orjson

from corpus.model.document import Block, Cluster
from corpus.store.record import Record, Token
from corpus.store.schema import FORMAT_VERSION, SCHEMA
from corpus.values.nested import nested

_APART = ("blocks", "sentences", "tokens", "values")  # the columns that JSON has in another form
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")


def as_json(record: Record) -> bytes:
    whole = {"format": FORMAT_VERSION} | {name: record[name] for name in SCHEMA.names if name not in _APART}
    whole["blocks"] = list(map(_block, record.blocks))
    whole["values"] = [value._asdict() | {"value": native(value.kind, value.value)} for value in record.values]
    tokens = _tokens(record)
    whole["sentences"] = [
        sentence._asdict()
        | {"cluster_index": get_args(Cluster).index(sentence.cluster)}
        | {"tokens": tokens[sentence.tokens.start : sentence.tokens.stop]}
        for sentence in record.sentences
    ]
    whole["columns"] = {name: record[name] for name in record.row.schema.names[len(SCHEMA) :]}
    return orjson.dumps(whole, plain, orjson.OPT_APPEND_NEWLINE)


def native(kind: str | None, value: str | None) -> Any:
    """A number is written as one, with all its digits."""
    is_number = kind not in ("date", "time", "duration") and value and _NUMBER.fullmatch(value)
    return orjson.Fragment(value) if value and is_number else value


def plain(value: Any) -> Any:
    """What orjson has no form for: a box, or a decimal or bytes in a column of the user's own."""
    return value._asdict() if hasattr(value, "_asdict") else value.hex() if isinstance(value, bytes) else str(value)


def _block(block: Block) -> dict[str, Any]:
    return _attributes(block) | {
        "cells": [_attributes(cell) | {"value": native(cell.kind, cell.value)} for cell in block.cells],
        "table": nested(block.cells, lambda cell: native(cell.kind, cell.value)) if block.cells else None,
    }


def _attributes(holder: Any) -> dict[str, Any]:
    return {name: getattr(holder, name) for name in holder.__slots__}


def _tokens(record: Record) -> list[dict[str, Any]]:
    columns = (record.token_column(name).to_pylist() for name in Token._fields[2:])
    return [
        {
            "token": token, "start": start, "end": end, "text": text, "lemma": lemma, "pos": pos, "tag": tag,
            "morph": morph, "head": head, "dep": dep, "chunk": chunk, "entity": entity,
        }
        for token, (start, end, text, lemma, pos, tag, morph, head, dep, chunk, entity)
        in enumerate(zip(*columns, strict=True))
    ]  # fmt: skip
