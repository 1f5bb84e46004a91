"""The published measures of layout and table quality, over blocks as a row has them."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple
from unicodedata import normalize

from apted import APTED, Config
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

Row = dict[str, Any]  # a block or a cell


class Node(NamedTuple):
    tag: object
    text: str
    children: list["Node"]

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.children)


class _Costs(Config):  # type: ignore[misc]
    def rename(self, a: Node, b: Node) -> float:
        return Levenshtein.normalized_distance(a.text, b.text) if a.tag == b.tag else 1.0


def _tree_similarity(a: Node, b: Node, uncounted: int) -> float:
    distance: float = APTED(a, b, _Costs()).compute_edit_distance()
    return max(0.0, 1 - distance / (max(a.size(), b.size()) - uncounted))


def _flat(text: str) -> str:
    return " ".join(text.split())


def _rows(table: Row) -> list[list[Row]]:
    return [list(cells) for _, cells in groupby(table["cells"], key=lambda cell: cell["row"])]


def _is_heading(block: Row) -> bool:
    return block["kind"] in ("title", "heading")


def _markup(blocks: Sequence[Row]) -> str:
    words: list[str] = []
    for block in blocks:
        if block["kind"] == "table":
            rows = (" ".join(f"<td> {cell['text']} </td>" for cell in row) for row in _rows(block))
            words += ["<table>", *(f"<tr> {row} </tr>" for row in rows), "</table>"]
        else:
            words += ["#" * _is_heading(block), block["text"]]
    return _flat(" ".join(words))


def _table_tree(table: Row) -> Node:
    rows = [[Node((c["row_span"], c["column_span"]), _flat(c["text"]), []) for c in row] for row in _rows(table)]
    return Node("table", "", [Node("row", "", cells) for cells in rows])


def _heading_tree(blocks: Sequence[Row]) -> Node:
    starts = [number for number, block in enumerate(blocks) if _is_heading(block)]

    def content(first: int, end: int) -> list[Node]:
        return [Node("content", text, [])] if (text := _markup(blocks[first:end])) else []

    sections = [
        Node("heading", _flat(blocks[a]["text"]), content(a + 1, b)) for a, b in pairwise([*starts, len(blocks)])
    ]
    return Node("document", "", content(0, starts[0]) + sections)


def page_scores(gold: Sequence[Row], found: Sequence[Row]) -> dict[str, float]:
    """DP-Bench: text in order (NID), and where the gold has them, the first table (TEDS) and headings (MHS)."""
    scores = {"nid": fuzz.ratio(_markup(gold), _markup(found)) / 100}
    wanted, given = (next((block for block in side if block["kind"] == "table"), None) for side in (gold, found))
    if wanted:
        scores["teds"] = _tree_similarity(_table_tree(wanted), _table_tree(given), 1) if given else 0.0
    if any(map(_is_heading, gold)):
        has_any = any(map(_is_heading, found))
        scores["mhs"] = _tree_similarity(_heading_tree(gold), _heading_tree(found), 0) if has_any else 0.0
    return scores


def adjacencies(cells: Sequence[Row]) -> Counter[tuple[str, str, str]]:
    """ICDAR 2013: the texts of each two cells that are next to each other, empty cells passed over."""
    texts = ["".join(filter(str.isalnum, normalize("NFKD", cell["text"]).casefold())) for cell in cells]
    owner = {
        (cell["row"] + down, cell["column"] + across): number
        for number, cell in enumerate(cells)
        if texts[number]
        for down in range(cell["row_span"])
        for across in range(cell["column_span"])
    }
    pairs = set()
    for direction, places in (("right", owner), ("down", {place[::-1]: number for place, number in owner.items()})):
        neighbours = ((places[a], places[b]) for a, b in pairwise(sorted(places)) if a[0] == b[0])
        pairs |= {(a, b, direction) for a, b in neighbours if a != b}
    return Counter((texts[a], texts[b], direction) for a, b, direction in pairs)
