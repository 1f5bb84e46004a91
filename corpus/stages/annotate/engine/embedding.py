"""spaCy's hashed embeddings, cached for each word."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus.stages.annotate.engine.batch import TokenBatch, find_layers, require
from corpus.stages.annotate.engine.features import FEATURES, WordFeatures
from corpus.stages.annotate.engine.hashing import HashTable, add_hashed_rows
from corpus.stages.annotate.engine.lexicon import ensure_rows
from corpus.stages.annotate.engine.matrix import Floats, Ints, apply_affine, pack_affine
from corpus.stages.annotate.engine.maxout import apply_maxout_and_norm, get_layer_norm_params, get_maxout_params


class StaticVectors:
    """A pipeline's word vectors, already projected to the width of an encoder. Row 0 is for unknown words."""

    def __init__(self, vectors: Any, projection: Floats) -> None:
        from spacy.attrs import ORTH

        is_keyed_by_orth = getattr(vectors, "mode", None) == "default" and vectors.attr == ORTH
        require(is_keyed_by_orth, "word vectors other than a table by spelling")
        self._rows = HashTable.from_mapping({key: row + 1 for key, row in vectors.key2row.items()}, np.int32)
        self._table = apply_affine(pack_affine(projection.T), np.pad(vectors.data, ((1, 0), (0, 0))))

    def __getitem__(self, orths: NDArray[np.uint64]) -> Floats:
        rows: Ints = self._rows.get(orths, 0)
        return self._table[rows]


class EmbeddingCache:
    """A table of word embeddings. An embedding does not depend on the word's context, so it is computed only once."""

    def __init__(self, model: Any, config: dict[str, Any], vocab: Any, features: WordFeatures) -> None:
        require(config["@architectures"] == "spacy.MultiHashEmbed.v2", "another kind of embedding")
        self._feature_names = list(config["attrs"])
        require(set(self._feature_names) <= {*FEATURES, "SPACY"}, "an embedding of other token attributes")
        self._features = features
        # The layer's input is a concatenation of sums of table rows. So the tables are multiplied by their part of the
        # weights in advance, and a new word needs only additions.
        weights, self._bias = get_maxout_params(*find_layers(model, "maxout"))
        parts = iter(np.split(weights, len(weights) // config["width"]))
        self._hash_tables = [
            (apply_affine(pack_affine(next(parts)), table.get_param("E")), table.attrs["seed"])
            for table in find_layers(model, "hashembed")
        ]
        self._vectors = [
            (StaticVectors(vocab.vectors, layer.get_param("W")), pack_affine(next(parts)))
            for layer in find_layers(model, "static_vectors")
        ]
        self.norm = get_layer_norm_params(*find_layers(model, "layernorm"))
        # The index is a token code: 2 * word id, plus 1 if a space follows. An entry is 0 until it is computed.
        self._row_by_code = np.zeros(0, np.int32)
        self.row_count = 1
        self.table: Floats = np.zeros((1, self.norm.shape[1]), np.float32)

    def lookup_rows(self, batch: TokenBatch) -> Ints:
        """Return each token's row in `table`, and compute the rows of new words. Row 0 is all zeros."""
        codes = 2 * batch.word_ids + (batch.space_after & ("SPACY" in self._feature_names))
        self._row_by_code = ensure_rows(self._row_by_code, codes.max() + 1)
        new_codes = np.unique(codes[self._row_by_code[codes] == 0])
        if len(new_codes):
            first, self.row_count = self.row_count, self.row_count + len(new_codes)
            self.table = ensure_rows(self.table, self.row_count)
            apply_maxout_and_norm(self._score(new_codes), self.norm, self.table[first : self.row_count])
            self._row_by_code[new_codes] = np.arange(first, self.row_count)
        return self._row_by_code[codes]

    def _score(self, codes: NDArray[Any]) -> Floats:
        """Apply the weights of the maxout layer to the hashed features and the static vector of each word."""
        columns = dict(zip(FEATURES, self._features[codes >> 1].T, strict=True), SPACY=codes & 1)
        scores = np.tile(self._bias, (len(codes), 1))
        for name, (table, seed) in zip(self._feature_names, self._hash_tables, strict=True):
            add_hashed_rows(np.ascontiguousarray(columns[name], np.uint64), seed, table, scores)
        for vectors, layer in self._vectors:
            scores += apply_affine(layer, vectors[columns["ORTH"]])
        return scores
