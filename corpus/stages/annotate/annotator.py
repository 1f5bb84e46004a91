"""Sends each piece of text to the model of its language, and keeps the loaded models within bounds."""

import functools
import gc
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus.model.document import ModelUse
from corpus.resources.spacy_models import DOMAIN
from corpus.resources.storage import OCR, Resource, is_for_all
from corpus.stages.annotate.columns import CHUNK_TAGS, Columns, Engine
from corpus.stages.annotate.pieces import Piece
from corpus.stages.annotate.tables import TAGGED, Tagged
from corpus.util.timing import StageTimer

BATCH_CHARACTERS = 20_000  # some 4,000 tokens, whose vectors stay in the processor's cache
MAX_LOADED = 8  # languages
# Distinct words over all languages, at about 3 KB each. spaCy never forgets a string, so past this the
# engine with the most is loaded anew. Results do not depend on what is remembered.
MAX_REMEMBERED = 120_000
_LABELS = ("text", "lemma", "pos", "tag", "morph", "dep", "entity")


class Annotator:
    def __init__(self, models: Mapping[str, Resource], engine: str, is_domain: bool = False) -> None:
        self._models, self._is_domain = models, is_domain
        recognisers = {key.removeprefix(DOMAIN): model for key, model in models.items() if key.startswith(DOMAIN)}
        self._domain = Annotator(recognisers, engine, is_domain=True) if recognisers else None
        self._engine_name = engine
        self._loaded: dict[str | None, Engine] = {}  # the most recently used last

    def tag(self, pieces: Sequence[Piece], timer: StageTimer) -> Tagged:
        by_language: defaultdict[str | None, list[Piece]] = defaultdict(list)
        for piece in pieces:
            by_language[piece.language].append(piece)
        tables, uses = [], set()
        for language, own in by_language.items():
            model = self._models.get(language or "")
            for batch in _batches(own):
                engine = self._engine(language, model, timer)
                tables.append(_table(batch, engine.annotate([piece.text for piece in batch])))
                uses.add(ModelUse(language or "und", model.name if model else None, engine.name))
                timer.heartbeat()
        tokens = pa.Table.from_batches(tables, TAGGED)
        if len(by_language) > 1:  # a block has one language, and its tokens are in order
            tokens = tokens.take(np.argsort(tokens["block"].to_numpy(), kind="stable"))
        if self._domain and (own := [piece for piece in pieces if piece.language in self._domain._models]):
            found = self._domain.tag(own, timer)
            tokens = tokens.set_column(len(TAGGED) - 1, "domain", _aligned(found.tokens, tokens))
            uses.update(found.models)
        return Tagged(tokens, sorted(uses))

    def _engine(self, language: str | None, model: Resource | None, timer: StageTimer) -> Engine:
        loaded = self._loaded
        if sum(engine.remembered for engine in loaded.values()) > MAX_REMEMBERED:
            self._unload(max(loaded, key=lambda code: loaded[code].remembered))
        if language not in loaded:
            with timer.loading():
                from corpus.stages.annotate.loading import load_engine, load_tokeniser

                if len(loaded) >= MAX_LOADED:
                    self._unload(next(iter(loaded)))
                loaded[language] = (
                    load_engine(model, self._engine_name, not self._is_domain) if model else load_tokeniser(language)
                )
                loaded[language].annotate(["Ready."])  # kernels load on their first call
        loaded[language] = loaded.pop(language)
        return loaded[language]

    def _unload(self, language: str | None) -> None:
        del self._loaded[language]
        gc.collect()  # a pipeline is full of cycles


def shared_annotator(models: Mapping[str, Resource], engine: str) -> Annotator:
    """Pipelines that differ in other stages, as those of a service do, load each model once between them."""
    own = (key for key in models if key != OCR and (not is_for_all(key) or key.startswith(DOMAIN)))
    return _annotator(frozenset((key, models[key]) for key in own), engine)


@functools.lru_cache(maxsize=4)
def _annotator(models: frozenset[tuple[str, Resource]], engine: str) -> Annotator:
    return Annotator(dict(models), engine)


def _batches(pieces: Sequence[Piece]) -> Iterator[Sequence[Piece]]:
    first = characters = 0
    for end, piece in enumerate(pieces, 1):
        characters += len(piece.text)
        if characters >= BATCH_CHARACTERS or end == len(pieces):
            yield pieces[first:end]
            first, characters = end, 0


def _aligned(found: pa.Table, tokens: pa.Table) -> pa.Array:
    """For each token, the entity tag of the found token that it starts in. The two tokenisers may differ."""
    own, starts = (
        (table["block"].to_numpy().astype(np.int64) << 32) + table["start"].to_numpy() for table in (found, tokens)
    )
    nearest = np.maximum(np.searchsorted(own, starts, "right") - 1, 0)
    is_outside = found["block"].to_numpy()[nearest] != tokens["block"].to_numpy()
    tags = found["entity"].combine_chunks().take(pa.array(nearest, mask=is_outside))
    return pc.if_else(pa.array(own[nearest] == starts), tags, pc.replace_substring_regex(tags, "^B-", "I-"))


def _table(pieces: Sequence[Piece], columns: Columns) -> pa.RecordBatch:
    blocks, offsets = np.repeat(np.array([piece[:2] for piece in pieces], np.int32), columns.counts, axis=0).T
    chunk = pa.nulls(len(blocks), pa.string()) if columns.chunk is None else pa.array(CHUNK_TAGS).take(columns.chunk)
    arrays = {name: getattr(columns, name) for name in (*_LABELS, "starts_sentence", "head")}
    arrays |= {"block": blocks, "start": columns.start + offsets, "end": columns.end + offsets, "chunk": chunk}
    arrays["domain"] = pa.nulls(len(blocks), pa.string())
    return pa.RecordBatch.from_pydict(arrays, TAGGED)
