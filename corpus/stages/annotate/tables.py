"""Makes a document's tokens, sentences and entities from its tagged pieces, however those were shared out."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus.model.document import Annotation, Block, ModelUse
from corpus.stages.annotate.chunks import with_verbs_and_prepositions
from corpus.stages.annotate.entities import spans_of

if TYPE_CHECKING:
    from corpus.stages.annotate.gazetteer import Gazetteer

_LABELS = (
    "text",
    "lemma",
    "pos",
    "tag",
    "morph",
    "dep",
    "chunk",
    "entity",
    "domain",
)  # the last, by a user's recogniser
TAGGED = pa.schema(
    [(name, pa.int32()) for name in ("block", "start", "end", "head")]  # `head` is relative to the token
    + [("starts_sentence", pa.bool_())]
    + [(name, pa.string()) for name in _LABELS]
)


class Tagged(NamedTuple):
    """The tokens of consecutive pieces. Nothing in them depends on the pieces before."""

    tokens: pa.Table
    models: list[ModelUse]


def assemble(parts: Sequence[Tagged], blocks: Sequence[Block], gazetteers: Sequence["Gazetteer"] = ()) -> Annotation:
    """Of entities that overlap, a gazetteer's wins over the general model's, and a user's recogniser's over both."""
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

    if columns["chunk"].null_count < len(block):
        columns["chunk"] = with_verbs_and_prepositions(columns, head, starts_sentence)

    domain = columns.pop("domain")
    found = general = spans_of(columns["entity"], "model")
    for gazetteer in gazetteers if len(block) else ():
        found = found.under(gazetteer.find(table))
    if domain.null_count < len(block):
        found = found.under(spans_of(domain, "domain"))
    if found is not general:
        columns["entity"] = found.tags(len(block))
    spans = {"block": block[found.firsts], "start": start[found.firsts], "end": end[found.ends - 1]}
    texts = [blocks[b].text[s:e] for b, s, e in zip(*(column.tolist() for column in spans.values()), strict=True)]
    labels, ids, origins = found.columns()
    entities = pa.table(spans | {"text": pa.array(texts, pa.string()), "label": labels, "id": ids, "origin": origins})
    return Annotation(pa.table(columns), sentences, entities, sorted({use for part in parts for use in part.models}))
