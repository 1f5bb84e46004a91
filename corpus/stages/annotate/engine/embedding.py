"""spaCy's hashed embeddings, remembered for each word."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ORTH
from thinc.api import NumpyOps

from corpus.stages.annotate.engine.batch import Batch, layers, require
from corpus.stages.annotate.engine.lexicon import FEATURES, Lexicon, grown
from corpus.stages.annotate.engine.matrix import Floats, Ints, affine, apply
from corpus.stages.annotate.engine.maxout import by_piece, gain_and_shift, mix

_OPS = NumpyOps()


class Embedding:
    """A word's embedding does not depend on its context, so it is computed once."""

    def __init__(self, model: Any, config: dict[str, Any], vocab: Any, lexicon: Lexicon) -> None:
        require(config["@architectures"] == "spacy.MultiHashEmbed.v2", "another kind of embedding")
        self._features = list(config["attrs"])
        require(set(self._features) <= {*FEATURES, "SPACY"}, "an embedding of other token attributes")
        self._lexicon = lexicon
        self._hashed = [(table.get_param("E"), table.attrs["seed"]) for table in layers(model, "hashembed")]
        self._vectors = vocab.vectors
        self._projections = [affine(layer.get_param("W").T) for layer in layers(model, "static_vectors")]
        if self._projections:
            plain = getattr(self._vectors, "mode", None) == "default" and self._vectors.attr == ORTH
            require(plain, "word vectors other than a table by spelling")
        self._mix = affine(*by_piece(*layers(model, "maxout")))
        self.norm = gain_and_shift(*layers(model, "layernorm"))
        self._row_of = np.zeros(0, np.int32)  # by 2 * word + followed by a space; 0 until computed
        self.used = 1
        self.table: Floats = np.zeros((1, self.norm.shape[1]), np.float32)

    def rows(self, batch: Batch) -> Ints:
        """Each token's row in `table`. Row 0 is all zeros."""
        codes = 2 * batch.words + (batch.spaced & ("SPACY" in self._features))
        self._row_of = grown(self._row_of, 2 * len(self._lexicon.texts))
        new = np.unique(codes[self._row_of[codes] == 0])
        if len(new):
            first, self.used = self.used, self.used + len(new)
            self.table = grown(self.table, self.used)
            mix(apply(self._mix, self._inputs(new)), self.norm, self.table[first : self.used])
            self._row_of[new] = np.arange(first, self.used)
        return self._row_of[codes]

    def _inputs(self, codes: NDArray[Any]) -> Floats:
        columns = dict(zip(FEATURES, self._lexicon.features[codes >> 1].T, strict=True), SPACY=codes & 1)
        parts: list[Any] = []
        for name, (table, seed) in zip(self._features, self._hashed, strict=True):
            keys: Any = np.ascontiguousarray(columns[name], np.uint64)
            parts.append(_OPS.gather_add(table, _OPS.hash(keys, seed) % len(table)))
        for projection in self._projections:
            rows = self._vectors.find(keys=columns["ORTH"].tolist())
            parts.append(apply(projection, self._vectors.data[rows] * (rows >= 0)[:, None]))
        return np.hstack(parts)
