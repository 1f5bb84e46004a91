"""spaCy's hashed embeddings, cached for each word."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ORTH
from thinc.api import NumpyOps

from corpus.stages.annotate.engine.batch import TokenBatch, find_layers, require
from corpus.stages.annotate.engine.lexicon import FEATURES, TokenLexicon, ensure_rows
from corpus.stages.annotate.engine.matrix import Floats, Ints, apply_affine, pack_affine
from corpus.stages.annotate.engine.maxout import apply_maxout_and_norm, get_layer_norm_params, get_maxout_params

_OPS = NumpyOps()


class EmbeddingCache:
    """A table of word embeddings. An embedding does not depend on the word's context, so it is computed only once."""

    def __init__(self, model: Any, config: dict[str, Any], vocab: Any, lexicon: TokenLexicon) -> None:
        require(config["@architectures"] == "spacy.MultiHashEmbed.v2", "another kind of embedding")
        self._features = list(config["attrs"])
        require(set(self._features) <= {*FEATURES, "SPACY"}, "an embedding of other token attributes")
        self._lexicon = lexicon
        self._hash_tables = [(table.get_param("E"), table.attrs["seed"]) for table in find_layers(model, "hashembed")]
        self._vectors = vocab.vectors
        self._projections = [pack_affine(layer.get_param("W").T) for layer in find_layers(model, "static_vectors")]
        if self._projections:
            is_keyed_by_orth = getattr(self._vectors, "mode", None) == "default" and self._vectors.attr == ORTH
            require(is_keyed_by_orth, "word vectors other than a table by spelling")
        self._maxout = pack_affine(*get_maxout_params(*find_layers(model, "maxout")))
        self.norm = get_layer_norm_params(*find_layers(model, "layernorm"))
        # The index is a token code: 2 * word id, plus 1 if a space follows. An entry is 0 until it is computed.
        self._row_by_code = np.zeros(0, np.int32)
        self.row_count = 1
        self.table: Floats = np.zeros((1, self.norm.shape[1]), np.float32)

    def lookup_rows(self, batch: TokenBatch) -> Ints:
        """Return each token's row in `table`, and compute the rows of new words. Row 0 is all zeros."""
        codes = 2 * batch.word_ids + (batch.space_after & ("SPACY" in self._features))
        self._row_by_code = ensure_rows(self._row_by_code, 2 * len(self._lexicon.texts))
        new_codes = np.unique(codes[self._row_by_code[codes] == 0])
        if len(new_codes):
            first, self.row_count = self.row_count, self.row_count + len(new_codes)
            self.table = ensure_rows(self.table, self.row_count)
            apply_maxout_and_norm(
                apply_affine(self._maxout, self._build_inputs(new_codes)), self.norm, self.table[first : self.row_count]
            )
            self._row_by_code[new_codes] = np.arange(first, self.row_count)
        return self._row_by_code[codes]

    def _build_inputs(self, codes: NDArray[Any]) -> Floats:
        """Return the input of the maxout layer: the hashed features and the static vector of each word."""
        columns = dict(zip(FEATURES, self._lexicon.features[codes >> 1].T, strict=True), SPACY=codes & 1)
        parts: list[Any] = []
        for name, (table, seed) in zip(self._features, self._hash_tables, strict=True):
            keys: Any = np.ascontiguousarray(columns[name], np.uint64)
            parts.append(_OPS.gather_add(table, _OPS.hash(keys, seed) % len(table)))
        for projection in self._projections:
            rows = self._vectors.find(keys=columns["ORTH"].tolist())
            parts.append(apply_affine(projection, self._vectors.data[rows] * (rows >= 0)[:, None]))
        return np.hstack(parts)
