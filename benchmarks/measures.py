"""Published metrics of layout and table quality, computed on the blocks of a dataset row."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple
from unicodedata import normalize

from apted import APTED, Config
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

Record = dict[str, Any]  # a block or a cell


class TreeNode(NamedTuple):
    tag: object
    text: str
    children: list["TreeNode"]

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.children)


class _EditCosts(Config):  # type: ignore[misc]
    def rename(self, a: TreeNode, b: TreeNode) -> float:
        return Levenshtein.normalized_distance(a.text, b.text) if a.tag == b.tag else 1.0


def _tree_similarity(a: TreeNode, b: TreeNode, uncounted: int) -> float:
    """Return 1 minus the tree edit distance per node. `uncounted` nodes are left out of the tree's size."""
    distance: float = APTED(a, b, _EditCosts()).compute_edit_distance()
    return max(0.0, 1 - distance / (max(a.size(), b.size()) - uncounted))


def _collapse_spaces(text: str) -> str:
    return " ".join(text.split())


def _group_by_row(table: Record) -> list[list[Record]]:
    return [list(cells) for _, cells in groupby(table["cells"], key=lambda cell: cell["row"])]


def _is_heading(block: Record) -> bool:
    return block["kind"] in ("title", "heading")


def _to_markup(blocks: Sequence[Record]) -> str:
    words: list[str] = []
    for block in blocks:
        if block["kind"] == "table":
            rows = (" ".join(f"<td> {cell['text']} </td>" for cell in row) for row in _group_by_row(block))
            words += ["<table>", *(f"<tr> {row} </tr>" for row in rows), "</table>"]
        else:
            if _is_heading(block):
                words.append("#")
            words.append(block["text"])
    return _collapse_spaces(" ".join(words))


def _to_table_tree(table: Record) -> TreeNode:
    rows = [
        [TreeNode((cell["row_span"], cell["column_span"]), _collapse_spaces(cell["text"]), []) for cell in row]
        for row in _group_by_row(table)
    ]
    return TreeNode("table", "", [TreeNode("row", "", cells) for cells in rows])


def _to_heading_tree(blocks: Sequence[Record]) -> TreeNode:
    starts = [number for number, block in enumerate(blocks) if _is_heading(block)]

    def content(first: int, end: int) -> list[TreeNode]:
        return [TreeNode("content", text, [])] if (text := _to_markup(blocks[first:end])) else []

    sections = [
        TreeNode("heading", _collapse_spaces(blocks[a]["text"]), content(a + 1, b))
        for a, b in pairwise([*starts, len(blocks)])
    ]
    return TreeNode("document", "", content(0, starts[0]) + sections)


def score_page(gold: Sequence[Record], found: Sequence[Record]) -> dict[str, float]:
    """Return the DP-Bench scores of a page.

    NID scores the text and its order. TEDS scores the first table and MHS the headings, if the gold page has them.
    """
    scores = {"nid": fuzz.ratio(_to_markup(gold), _to_markup(found)) / 100}
    gold_table, found_table = (
        next((block for block in side if block["kind"] == "table"), None) for side in (gold, found)
    )
    if gold_table:
        scores["teds"] = (
            _tree_similarity(_to_table_tree(gold_table), _to_table_tree(found_table), 1) if found_table else 0.0
        )
    if any(map(_is_heading, gold)):
        has_headings = any(map(_is_heading, found))
        scores["mhs"] = _tree_similarity(_to_heading_tree(gold), _to_heading_tree(found), 0) if has_headings else 0.0
    return scores


def count_adjacencies(cells: Sequence[Record]) -> Counter[tuple[str, str, str]]:
    """Count the ICDAR 2013 adjacency relations: the texts of each pair of neighbouring cells, skipping empty cells."""
    texts = ["".join(filter(str.isalnum, normalize("NFKD", cell["text"]).casefold())) for cell in cells]
    cell_at = {
        (cell["row"] + row_offset, cell["column"] + column_offset): number
        for number, cell in enumerate(cells)
        if texts[number]
        for row_offset in range(cell["row_span"])
        for column_offset in range(cell["column_span"])
    }
    pairs = set()
    for direction, grid in (
        ("right", cell_at),
        ("down", {position[::-1]: number for position, number in cell_at.items()}),
    ):
        neighbours = ((grid[a], grid[b]) for a, b in pairwise(sorted(grid)) if a[0] == b[0])
        pairs |= {(a, b, direction) for a, b in neighbours if a != b}
    return Counter((texts[a], texts[b], direction) for a, b, direction in pairs)
