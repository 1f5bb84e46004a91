"""Structure and tables against gold answers.

DATA/layout has DP-Bench pages: NAME.pdf, and NAME.md with its tables in HTML.
DATA/tables has the ICDAR 2013 table competition: NAME.pdf, and one or more NAME*-str.xml.
"""

import argparse
import html
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import pyarrow.dataset

from benchmarks.common import run_corpus
from benchmarks.measures import Row, adjacencies, page_scores

FLOORS = {"layout": 0.91, "tables": 0.965}  # the figures of docs/benchmarks.md, rounded down; raise them with it
_TABLE = re.compile(r"(<table.*?</table>)", re.DOTALL)
_CELL = re.compile(r"<t[dh]([^>]*)>(.*?)</t[dh]>", re.DOTALL)


def blocks_by_file(folder: Path) -> dict[Path, list[Row]]:
    with tempfile.TemporaryDirectory() as out:
        run_corpus([folder], Path(out), "--config", "structure", "--sequential", "--no-ocr")
        rows = pyarrow.dataset.dataset(f"{out}/documents").to_table(["source", "blocks"]).to_pylist()
    return {Path(row["source"]): row["blocks"] for row in rows}


def gold_blocks(markdown: str) -> list[Row]:
    blocks: list[Row] = []
    for part in _TABLE.split(markdown):
        if part.startswith("<table"):
            cells = [
                {
                    "row": number,
                    "text": html.unescape(text),
                    "row_span": _span(tag, "row"),
                    "column_span": _span(tag, "col"),
                }
                for number, row in enumerate(part.split("<tr"))
                for tag, text in _CELL.findall(row)
            ]
            blocks.append({"kind": "table", "cells": cells})
            continue
        for line in html.unescape(part).splitlines():
            text, marks = re.subn(r"^#+ +", "", re.sub(r"\*\*|\\(?=\W)", "", line))
            blocks.append({"kind": "heading" if marks else "paragraph", "text": text})
    return blocks


def _span(attributes: str, axis: str) -> int:
    return int(found[1]) if (found := re.search(axis + r'span="(\d+)"', attributes)) else 1


def layout(folder: Path) -> tuple[dict[Path, float], dict[str, float]]:
    by_file, by_measure = {}, defaultdict(list)
    for file, blocks in blocks_by_file(folder).items():
        scores = page_scores(gold_blocks(file.with_suffix(".md").read_text()), blocks)
        by_file[file] = fmean(scores.values())
        for name, score in scores.items():
            by_measure[name].append(score)
    return by_file, {"layout": fmean(by_file.values())} | {name: fmean(own) for name, own in by_measure.items()}


def gold_adjacencies(file: Path) -> Counter[tuple[str, str, str]]:
    found: Counter[tuple[str, str, str]] = Counter()
    for region in ElementTree.parse(file).iter("region"):
        cells = []
        for cell in region.iter("cell"):
            row, column = int(cell.attrib["start-row"]), int(cell.attrib["start-col"])
            spans = {"row_span": int(cell.get("end-row", row)) + 1 - row}
            spans["column_span"] = int(cell.get("end-col", column)) + 1 - column
            cells.append({"row": row, "column": column, "text": cell.findtext("content", "")} | spans)
        found += adjacencies(cells)
    return found


def tables(folder: Path) -> tuple[dict[Path, float], dict[str, float]]:
    """Precision and recall are means over documents. Where the gold has two readings, the nearer counts."""
    pairs = {}
    for file, blocks in blocks_by_file(folder).items():
        found = sum((adjacencies(block["cells"]) for block in blocks), Counter[tuple[str, str, str]]())
        readings = map(gold_adjacencies, file.parent.glob(f"{file.stem.rstrip('ab')}*-str.xml"))
        rates = [
            ((gold & found).total() / (found.total() or 1), (gold & found).total() / gold.total()) for gold in readings
        ]
        pairs[file] = max(rates, key=sum)
    precision, recall = map(fmean, zip(*pairs.values(), strict=True))
    figures = {"tables": 2 * precision * recall / (precision + recall), "precision": precision, "recall": recall}
    return {file: fmean(pair) for file, pair in pairs.items()}, figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--worst", type=int, default=0, help="list this many files of each set")
    parser.add_argument("--check", action="store_true", help="fail if a figure is under its floor")
    arguments, dropped = parser.parse_args(), []
    for measure in (layout, tables):
        name = measure.__name__
        by_file, figures = measure(arguments.data / name)
        for file in sorted(by_file, key=by_file.__getitem__)[: arguments.worst]:
            print(f"  {by_file[file]:.3f} {file.name}")
        print(", ".join(f"{key} {figure:.4f}" for key, figure in figures.items()))
        dropped += [f"{name} fell under {FLOORS[name]}"] * (figures[name] < FLOORS[name])
    if arguments.check and dropped:
        sys.exit("; ".join(dropped))


if __name__ == "__main__":
    main()
