"""A user's own model of what each block of an article is. It sees what the rules decided, and has the last word."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, get_args

import pycrfsuite

from corpus.errors import RunError
from corpus.model.document import Block, Kind, Zone
from corpus.stages.scholarly.title import size_of
from corpus.stages.scholarly.words import folded

FILE = "roles.crfsuite"
LABELS = frozenset(f"{zone}/{kind}" for zone in get_args(Zone) for kind in get_args(Kind))
SHOWN = 200  # characters of a block that the model, and who corrects its samples, see


class Sample(NamedTuple):
    guess: str  # zone/kind, by the rules
    page: int
    size: int  # in points
    text: str

    @classmethod
    def of(cls, block: Block) -> "Sample":
        return cls(
            f"{block.zone}/{block.kind}", block.page or 0, round(size_of(block)), " ".join(block.text[:SHOWN].split())
        )


def features_of(samples: Sequence[Sample]) -> list[list[str]]:
    rows = []
    for k, (guess, page, size, text) in enumerate(samples):
        words, above = folded(text).split() or [""], samples[k - 1] if k else Sample("", 0, 0, "")
        capitals = 4 * sum(word[0].isupper() for word in text.split()) // len(words)
        rows.append([
            f"guess={guess}", f"above={above.guess}", f"page={min(page, 3)}", f"size={size}",
            f"both={guess}|{size}|{min(page, 2)}", f"first={words[0]}", f"two={' '.join(words[:2])}",
            f"last={text[-1:]}", f"length={len(text).bit_length()}", f"capitals={capitals}", f"at={min(k, 10)}",
            f"after={folded(above.text[:20])}", *(f"has={word}" for word in words[:12]),
        ])  # fmt: skip
    return rows


class RoleModel:
    def __init__(self, folder: Path) -> None:
        self._tagger = pycrfsuite.Tagger()
        try:
            self._tagger.open(str(folder / FILE))
        except (OSError, ValueError) as error:
            raise RunError(f"Cannot load the model {folder / FILE}: {error}") from None

    def labels(self, samples: Sequence[Sample]) -> list[str]:
        return list(self._tagger.tag(features_of(samples)))

    def apply(self, blocks: Sequence[Block]) -> None:
        own = [block for block in blocks if block.kind not in ("table", "figure")]
        for block, label in zip(own, self.labels(list(map(Sample.of, own))), strict=True):
            block.zone, block.kind = label.split("/")  # type: ignore[assignment]
            block.level = (block.level or 1) if block.kind in ("heading", "list_item") else None
