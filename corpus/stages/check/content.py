"""Measures the shares of a document that are prose, tables, loosely structured text and other content."""

from collections import Counter
from collections.abc import Sequence

from corpus.model.document import Block, Content


def measure_content(blocks: Sequence[Block]) -> Content:
    tokens: Counter[str] = Counter()
    for block in blocks:
        text = block.text
        tokens[block.cluster] += (
            text.count(" ") + 1 if text and block.is_prose else sum(len(line.split()) for line in text.split("\n"))
        )
    total = tokens.total()
    return Content(total, *(tokens[name] / max(total, 1) for name in Content._fields[1:]))
