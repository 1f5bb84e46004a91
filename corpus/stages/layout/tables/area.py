"""Describes the part of a page that holds a table, before its rows and columns are known."""

from dataclasses import dataclass

from corpus.model.glyphs import StructArray

Bounds = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(slots=True)
class TableArea:
    phrases: StructArray  # indices into the phrases of the page, in any order
    left: float
    right: float
    is_grid: bool = False  # It is a grid of rules.
    header_scores: StructArray | None = None  # for each of `phrases`, the probability that it is in a header
