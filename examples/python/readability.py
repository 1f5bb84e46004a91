"""An example of a custom stage: corpus run DOCUMENTS -o OUT --set 'stages=["readability.py:Readability"]'"""

from typing import ClassVar

import pyarrow as pa

import corpus


class Readability:
    columns: ClassVar = {"sentence_length": pa.float64(), "long_words": pa.list_(pa.string())}

    def __init__(self, letters=12):
        self.letters = letters

    def __call__(self, document: corpus.Document):
        words = [token.text for token in document.tokens if token.text.isalpha()]
        return {
            "sentence_length": len(words) / len(document.sentences) if words else None,
            "long_words": sorted({word for word in words if len(word) >= self.letters}),
        }
