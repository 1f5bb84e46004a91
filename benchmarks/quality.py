"""Scores layout analysis, table extraction and the kinds of lines against gold data.

DATA/layout has DP-Bench pages: NAME.pdf, and NAME.md with its tables in HTML.
DATA/tables has the ICDAR 2013 table competition: NAME.pdf, and one or more NAME*-str.xml.
DATA/kinds has PDFs and gold.jsonl. Each of its lines has a `file`, and `points` of [page, x, y, kind].
"""

import argparse
import html
import json
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import pyarrow.dataset

from benchmarks.common import run_corpus
from benchmarks.measures import Record, count_adjacencies, score_page

# These are the scores in docs/benchmarks.md, rounded down. Raise them when those scores rise.
MIN_SCORES = {"layout": 0.905, "tables": 0.99, "kinds": 0.82}
MIN_GOLD_POINTS = 20  # A rarer kind is not scored.
_GOLD_KINDS = {kind: kind for kind in ("heading", "table", "caption", "footnote", "equation", "figure")}
_GOLD_KINDS |= {"title": "heading", "list_item": "list", "page_header": "furniture", "page_footer": "furniture"}
_TABLE = re.compile(r"(<table.*?</table>)", re.DOTALL)
_CELL = re.compile(r"<t[dh]([^>]*)>(.*?)</t[dh]>", re.DOTALL)


def extract_blocks(folder: Path) -> dict[Path, list[Record]]:
    with tempfile.TemporaryDirectory() as out:
        run_corpus([folder], Path(out), "--config", "structure", "--sequential", "--no-ocr")
        rows = pyarrow.dataset.dataset(f"{out}/documents").to_table(["source", "blocks"]).to_pylist()
    return {Path(row["source"]): row["blocks"] for row in rows}


def parse_gold_blocks(markdown: str) -> list[Record]:
    blocks: list[Record] = []
    for part in _TABLE.split(markdown):
        if part.startswith("<table"):
            cells = [
                {
                    "row": number,
                    "text": html.unescape(text),
                    "row_span": _parse_span(tag, "row"),
                    "column_span": _parse_span(tag, "col"),
                }
                for number, row in enumerate(part.split("<tr"))
                for tag, text in _CELL.findall(row)
            ]
            blocks.append({"kind": "table", "cells": cells})
            continue
        for line in html.unescape(part).splitlines():
            text, heading_marks = re.subn(r"^#+ +", "", re.sub(r"\*\*|\\(?=\W)", "", line))
            blocks.append({"kind": "heading" if heading_marks else "paragraph", "text": text})
    return blocks


def _parse_span(attributes: str, axis: str) -> int:
    return int(found[1]) if (found := re.search(axis + r'span="(\d+)"', attributes)) else 1


def score_layout(folder: Path) -> tuple[dict[Path, float], dict[str, float]]:
    """Return the score of each file, and the overall scores by name."""
    by_file, by_measure = {}, defaultdict(list)
    for file, blocks in extract_blocks(folder).items():
        scores = score_page(parse_gold_blocks(file.with_suffix(".md").read_text()), blocks)
        by_file[file] = fmean(scores.values())
        for name, score in scores.items():
            by_measure[name].append(score)
    return by_file, {"layout": fmean(by_file.values())} | {name: fmean(values) for name, values in by_measure.items()}


def read_gold_adjacencies(file: Path) -> Counter[tuple[str, str, str]]:
    found: Counter[tuple[str, str, str]] = Counter()
    for region in ElementTree.parse(file).iter("region"):
        cells = []
        for cell in region.iter("cell"):
            row, column = int(cell.attrib["start-row"]), int(cell.attrib["start-col"])
            spans = {"row_span": int(cell.get("end-row", row)) + 1 - row}
            spans["column_span"] = int(cell.get("end-col", column)) + 1 - column
            cells.append({"row": row, "column": column, "text": cell.findtext("content", "")} | spans)
        found += count_adjacencies(cells)
    return found


def score_tables(folder: Path) -> tuple[dict[Path, float], dict[str, float]]:
    """Return the score of each file, and the overall scores by name.

    Precision and recall are means over documents. Where a document has two gold versions, the better match counts.
    """
    pairs = {}
    for file, blocks in extract_blocks(folder).items():
        found = sum((count_adjacencies(block["cells"]) for block in blocks), Counter[tuple[str, str, str]]())
        gold_versions = map(read_gold_adjacencies, file.parent.glob(f"{file.stem.rstrip('ab')}*-str.xml"))
        rates = [
            ((gold & found).total() / (found.total() or 1), (gold & found).total() / gold.total())
            for gold in gold_versions
        ]
        pairs[file] = max(rates, key=sum)
    precision, recall = map(fmean, zip(*pairs.values(), strict=True))
    scores = {"tables": 2 * precision * recall / (precision + recall), "precision": precision, "recall": recall}
    return {file: fmean(pair) for file, pair in pairs.items()}, scores


def score_kinds(folder: Path) -> tuple[dict[Path, float], dict[str, float]]:
    """Return the accuracy for each file, and the overall scores by name.

    A family is the part of a file's name before its first hyphen. Its score is the mean F1 of its common kinds.
    """
    blocks = {file.name: blocks for file, blocks in extract_blocks(folder).items()}
    by_file, pairs_by_family = {}, defaultdict[str, list[tuple[str, str]]](list)
    for gold in map(json.loads, (folder / "gold.jsonl").read_text().splitlines()):
        boxes = defaultdict(list)
        for block in blocks[gold["file"]]:
            for box in block["boxes"]:
                boxes[box["page"]].append((box, _GOLD_KINDS.get(block["kind"], "text")))
        pairs = [(wanted, _find_kind_at(boxes[page], x, y)) for page, x, y, wanted in gold["points"]]
        by_file[folder / gold["file"]] = fmean(wanted == found for wanted, found in pairs) if pairs else 1.0
        pairs_by_family[gold["file"].partition("-")[0]] += pairs
    scores = {}
    for family, pairs in pairs_by_family.items():
        wanted, found = Counter(kind for kind, _ in pairs), Counter(kind for _, kind in pairs)
        common = [kind for kind, count in wanted.items() if count >= MIN_GOLD_POINTS]
        scores[family] = fmean(2 * pairs.count((kind, kind)) / (wanted[kind] + found[kind]) for kind in common)
    return by_file, {"kinds": fmean(scores.values())} | scores


def _find_kind_at(boxes: list[tuple[Record, str]], x: float, y: float) -> str:
    """Return the kind of the smallest box around a point."""
    around = [
        ((box["right"] - box["left"]) * (box["bottom"] - box["top"]), kind)
        for box, kind in boxes
        if box["left"] - 1 <= x <= box["right"] + 1 and box["top"] - 1 <= y <= box["bottom"] + 1
    ]
    return min(around, default=(0, ""))[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--worst", type=int, default=0, help="List this many of the worst files of each set.")
    parser.add_argument("--check", action="store_true", help="Fail if a score is below its minimum.")
    arguments, failures = parser.parse_args(), []
    for name, measure in (("layout", score_layout), ("tables", score_tables), ("kinds", score_kinds)):
        by_file, scores = measure(arguments.data / name)
        for file in sorted(by_file, key=by_file.__getitem__)[: arguments.worst]:
            print(f"  {by_file[file]:.3f} {file.name}")
        print(", ".join(f"{key} {score:.4f}" for key, score in scores.items()))
        if scores[name] < MIN_SCORES[name]:
            failures.append(f"The {name} score fell below {MIN_SCORES[name]}.")
    if arguments.check and failures:
        sys.exit(" ".join(failures))


if __name__ == "__main__":
    main()
