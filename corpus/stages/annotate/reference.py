"""Annotation through `nlp.pipe`: for any pipeline, and the reference that the array engine is held to."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from corpus.stages.annotate.columns import Columns, chunk_marks

TEXTS_AT_ONCE = 64  # the fastest batch size measured for the official pipelines


class SpacyEngine:
    def __init__(self, nlp: Any, name: str = "spacy", needs_sentences: bool = True) -> None:
        self.name = name
        self._nlp = nlp
        assigned = {what for pipe in nlp.pipe_names for what in nlp.get_pipe_meta(pipe).assigns}
        if needs_sentences and "token.is_sent_start" not in assigned:
            nlp.add_pipe("sentencizer", first=True)
        self._strings_at_start = len(nlp.vocab.strings)

    @property
    def remembered(self) -> int:
        return len(self._nlp.vocab.strings) - self._strings_at_start

    def annotate(self, texts: Sequence[str]) -> Columns:
        docs = list(self._nlp.pipe(texts, batch_size=TEXTS_AT_ONCE))
        tokens = [token for doc in docs for token in doc]
        has_chunks = self._nlp.vocab.get_noun_chunks and all(
            doc.has_annotation("DEP") and doc.has_annotation("POS") for doc in docs
        )
        return Columns(
            counts=np.array([len(doc) for doc in docs]),
            start=np.array([token.idx for token in tokens]),
            end=np.array([token.idx + len(token) for token in tokens]),
            head=np.array([token.head.i - token.i for token in tokens]),
            starts_sentence=np.array([token.i == 0 or bool(token.is_sent_start) for token in tokens]),
            chunk=np.concatenate(list(map(chunk_marks, docs))) if has_chunks else None,
            text=_strings(token.text for token in tokens),
            lemma=_strings(token.lemma_ for token in tokens),
            pos=_strings(token.pos_ for token in tokens),
            tag=_strings(token.tag_ for token in tokens),
            morph=_strings(str(token.morph) for token in tokens),
            dep=_strings(token.dep_ for token in tokens),
            entity=_strings(f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type else t.ent_iob_ for t in tokens),
        )


def _strings(labels: Iterable[str]) -> pa.Array:
    return pa.array([label or None for label in labels], pa.string())
