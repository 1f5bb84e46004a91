"""Applies a CRF that the user trained to predict the zone and kind of each block of an article.

The model has the result of the rules as one of its features, and its prediction overrides that result.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, get_args

import pycrfsuite

from corpus.errors import RunError
from corpus.model.document import Block, Kind, Zone
from corpus.model.text import fold_text
from corpus.stages.scholarly.title import median_line_height

MODEL_FILE = "roles.crfsuite"
LABELS = frozenset(f"{zone}/{kind}" for zone in get_args(Zone) for kind in get_args(Kind))
MAX_SAMPLE_LENGTH = 200  # characters of a block that are shown to the model, and to the user who corrects the samples


class BlockSample(NamedTuple):
    """What the model sees of a block. The field names are also column names in the training table."""

    guess: str  # the zone/kind that the rules gave the block
    page: int
    size: int  # the line height, in points
    text: str

    @classmethod
    def from_block(cls, block: Block) -> "BlockSample":
        text = " ".join(block.text[:MAX_SAMPLE_LENGTH].split())
        return cls(f"{block.zone}/{block.kind}", block.page or 0, round(median_line_height(block)), text)


def extract_block_features(samples: Sequence[BlockSample]) -> list[list[str]]:
    """Return the CRF features of each block. Trained models store these strings, so their format must not change."""
    features = []
    for index, (guess, page, size, text) in enumerate(samples):
        words = fold_text(text).split() or [""]
        previous = samples[index - 1] if index else BlockSample("", 0, 0, "")
        capitals = 4 * sum(word[0].isupper() for word in text.split()) // len(words)  # in quarters of the words
        features.append([
            f"guess={guess}", f"above={previous.guess}", f"page={min(page, 3)}", f"size={size}",
            f"both={guess}|{size}|{min(page, 2)}", f"first={words[0]}", f"two={' '.join(words[:2])}",
            f"last={text[-1:]}", f"length={len(text).bit_length()}", f"capitals={capitals}", f"at={min(index, 10)}",
            f"after={fold_text(previous.text[:20])}", *(f"has={word}" for word in words[:12]),
        ])  # fmt: skip
    return features


class RoleModel:
    def __init__(self, folder: Path) -> None:
        self._tagger = pycrfsuite.Tagger()
        try:
            self._tagger.open(str(folder / MODEL_FILE))
        except (OSError, ValueError) as error:
            raise RunError(f"Cannot load the model {folder / MODEL_FILE}: {error}") from None

    def predict(self, samples: Sequence[BlockSample]) -> list[str]:
        """Return a zone/kind label for each sample."""
        return list(self._tagger.tag(extract_block_features(samples)))

    def apply(self, blocks: Sequence[Block]) -> None:
        """Set the predicted zone and kind on every block that is not a table or a figure."""
        text_blocks = [block for block in blocks if block.kind not in ("table", "figure")]
        labels = self.predict(list(map(BlockSample.from_block, text_blocks)))
        for block, label in zip(text_blocks, labels, strict=True):
            block.zone, block.kind = label.split("/")  # type: ignore[assignment]
            block.level = (block.level or 1) if block.kind in ("heading", "list_item") else None
