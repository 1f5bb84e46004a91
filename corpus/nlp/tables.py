"""Makes a document's tokens, sentences and entities from its tagged pieces, however those were shared out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus.document import Annotation, Block, ModelUse

_LABELS = ("text", "lemma", "pos", "tag", "morph", "dep", "chunk", "entity")
TAGGED = pa.schema(
    [(name, pa.int32()) for name in ("block", "start", "end", "head")]  # `head` is relative to the token
    + [("starts_sentence", pa.bool_())]
    + [(name, pa.string()) for name in _LABELS]
)


class Tagged(NamedTuple):
    """The tokens of consecutive pieces. Nothing in them depends on the pieces before."""

    tokens: pa.Table
    models: list[ModelUse]


def assemble(parts: Sequence[Tagged], blocks: Sequence[Block]) -> Annotation:
    table = pa.concat_tables(part.tokens for part in parts)
    columns = {name: table[name].combine_chunks() for name in TAGGED.names}
    block, start, end, head = (columns[name].to_numpy() for name in ("block", "start", "end", "head"))
    starts_sentence = columns.pop("starts_sentence").to_numpy(zero_copy_only=False)
    columns["sentence"] = pa.array(np.cumsum(starts_sentence, dtype=np.int32) - 1)
    unparsed = columns["dep"].is_null().to_numpy(zero_copy_only=False)
    columns["head"] = pa.array(head + np.arange(len(head), dtype=np.int32), mask=unparsed)
    if columns["pos"].null_count < len(block):  # a tagged word without features has "", not null
        columns["morph"] = pc.if_else(columns["pos"].is_valid(), columns["morph"].fill_null(""), columns["morph"])

    firsts = np.flatnonzero(starts_sentence)
    lasts = np.append(firsts, len(block))[1:] - 1
    sentences = pa.table({"block": block[firsts], "start": start[firsts], "end": end[lasts]})

    begins, inside = (
        pc.starts_with(columns["entity"], prefix).fill_null(False).to_numpy(zero_copy_only=False)
        for prefix in ("B-", "I-")
    )
    firsts = np.flatnonzero(begins)
    lasts = np.flatnonzero((begins | inside) & ~np.append(inside, False)[1:])
    spans = {"block": block[firsts], "start": start[firsts], "end": end[lasts]}
    texts = [blocks[b].text[s:e] for b, s, e in zip(*(column.tolist() for column in spans.values()), strict=True)]
    labels = pc.utf8_slice_codeunits(columns["entity"].take(firsts), 2)
    entities = pa.table(spans | {"text": pa.array(texts, pa.string()), "label": labels})
    return Annotation(pa.table(columns), sentences, entities, sorted({use for part in parts for use in part.models}))
