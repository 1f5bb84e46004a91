"""Finds the right label and block of each phrase of a training page. A PDF has its labels in one of three places.

- In a file in `labelled/`. Each line has a PDF's `origin`, the start of its `sha256`, and for some of its `pages`
  a list of [label, block, left, top, right, bottom]. Block 0 has unknown boundaries. These pages are model-labelled.
- In NAME.json beside it, made from its tags. That has a list of `elements`. Each has a `kind`, a `tag`, and `lines` of
  [page, left, top, right, bottom, text]; a table's cell also has its `table` and `row`.
- In its colours, if it was generated.
"""

import functools
import hashlib
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from corpus.stages.layout.model.labels import Label
from corpus.stages.layout.page_layout import PageLayout

LABELLED_FOLDER = Path(__file__).with_name("labelled")
HASH_LENGTH = 16
UNKNOWN_BLOCK = 0
MARGIN_SHARE = 0.13  # of the page's height; further inside, text that is tagged as an artifact may be anything
_LABEL_BY_KIND = {
    "paragraph": Label.PARAGRAPH, "heading": Label.HEADING, "title": Label.TITLE, "list_item": Label.LIST_ITEM,
    "table_cell": Label.TABLE_BODY, "caption": Label.CAPTION, "footnote": Label.FOOTNOTE, "toc": Label.CONTENTS_ENTRY,
    "figure_text": Label.FIGURE_TEXT, "artifact": Label.FURNITURE,
}  # fmt: skip

LabelledBoxes = dict[int, list[list[float]]]  # by page


def find_labelled_boxes(file: Path) -> LabelledBoxes | None:
    """Return the boxes of a real PDF, or None for a generated one."""
    if file.with_suffix(".json").exists():
        return _read_tags(json.loads(file.with_suffix(".json").read_text())["elements"])
    return _load_labelled().get(hashlib.sha256(file.read_bytes()).hexdigest()[:HASH_LENGTH])


@functools.cache
def _load_labelled() -> dict[str, LabelledBoxes]:
    records = (json.loads(line) for file in LABELLED_FOLDER.glob("*.jsonl") for line in file.read_text().splitlines())
    return {record["sha256"]: {int(page): boxes for page, boxes in record["pages"].items()} for record in records}


def _read_tags(elements: list[dict[str, Any]]) -> LabelledBoxes:
    boxes: LabelledBoxes = defaultdict(list)
    for block, element in enumerate(elements, 1):
        label = _LABEL_BY_KIND.get(element["kind"], Label.UNKNOWN)
        if "row" in element:
            block = -1 - 1000 * element["table"] - element["row"]
            label = Label.TABLE_HEADER if element["tag"] == "TH" and not element["row"] else label
        for page, *box, _ in element["lines"]:
            boxes[page].append([-label if label == Label.FURNITURE else label, block, *box])
    return dict(boxes)


def match_boxes(layout: PageLayout, boxes: list[list[float]]) -> tuple[Any, Any]:
    """Return the label and the block of each phrase, from the smallest box around it.

    A negative label counts only in the margins.
    """
    labels, blocks = np.zeros((2, len(layout.phrases)), np.int64)
    xs, ys = layout.centres
    for label, block, left, top, right, bottom in sorted(boxes, key=lambda box: (box[2] - box[4]) * (box[5] - box[3])):
        if not layout.rotation and (label >= 0 or not MARGIN_SHARE < top / layout.height < 1 - MARGIN_SHARE):
            is_inside = (left - 1 < xs) & (xs < right + 1) & (top - 1 < ys) & (ys < bottom + 1)
            labels[is_inside], blocks[is_inside] = abs(label), block
    return labels, blocks
