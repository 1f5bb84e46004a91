"""What the viewer shows of one document: a page at a time, so that a long one opens as quickly as a short one."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from corpus.model.document import Block, Box, Cell
from corpus.places import boxes_of
from corpus.search.database import connected, file_name, quoted
from corpus.store.flat import pages_at
from corpus.store.record import Record
from corpus.store.rows import block_of
from corpus.store.schema import SCHEMA
from corpus.store.selection import Selection
from corpus.util.location import Location

SHEET_CHARACTERS = 8000  # shown at a time, of a document without pages
MOST_CELLS = 3000  # shown of one table
_READ = [name for name in SCHEMA.names if name not in ("source", "tokens", "sentences")]
_MARKS = ("entities", "values", "fields")


class Reading:
    """A sheet is a page, or some blocks of a document that has no pages. Sheets count from 1."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self._blocks = record.row["blocks"].flatten()
        self._sheets: defaultdict[int, list[int]] = defaultdict(list)
        pages, boxes = self._blocks.field("page").to_pylist(), self._blocks.field("boxes")
        self.has_pages = bool(record.pages) and None not in pages
        if self.has_pages:
            lines = zip(
                boxes.flatten().field("page").to_pylist(), pc.list_parent_indices(boxes).to_pylist(), strict=True
            )
            places = sorted({*lines, *zip(pages, range(len(pages)), strict=True)})
        else:
            places = list(_by_length(pc.utf8_length(self._blocks.field("text")).to_pylist()))
        self._first_sheets: dict[int, int] = {block: sheet for sheet, block in reversed(places)}
        for sheet, block in places:
            self._sheets[sheet].append(block)

    def summary(self) -> dict[str, Any]:
        record, kinds = self.record, self._blocks.field("kind")
        numbers = pc.indices_nonzero(pc.is_in(kinds, pa.array(["title", "heading"])))
        texts, levels = (self._blocks.field(name).take(numbers).to_pylist() for name in ("text", "level"))
        headings = zip(numbers.to_pylist(), texts, levels, strict=True)
        return {name: record[name] for name in ("source", "language", "mime", "token_count", "error", "warnings")} | {
            "title": record.title,
            "authors": record.header.authors if record.header else [],
            "has_pages": self.has_pages,
            "has_boxes": len(self._blocks.field("boxes").flatten()) > 0,
            "sheets": record.pages if self.has_pages else max(self._sheets, default=1),
            "outline": [{"block": block, "text": text, "level": level or 1} for block, text, level in headings],
            "fields": record["fields"],
        }

    def sheet_of(self, block: int, start: int) -> int:
        if self.has_pages and block in self._first_sheets:
            return int(pages_at(self.record.row, pa.array([block]), pa.array([start]))[0].as_py())
        return self._first_sheets.get(block, 1)

    def sheet(self, number: int, hit: tuple[int, int, int] | None) -> dict[str, Any]:
        numbers = pa.array(self._sheets.get(number, []), pa.int32())
        marks = defaultdict(list)
        for layer in _MARKS:
            spans = self.record.row[layer].flatten()
            for span in spans.filter(pc.is_in(spans.field("block"), numbers)).to_pylist():
                marks[span.pop("block")].append(span | {"layer": layer})
        if hit:
            marks[hit[0]].append({"layer": "hit", "start": hit[1], "end": hit[2]})
        return {"sheet": number, "blocks": [self._shown(at, number, marks[at]) for at in numbers.to_pylist()]}

    def _shown(self, number: int, page: int, marks: list[dict[str, Any]]) -> dict[str, Any]:
        block, more = self._block(number, page)
        boxes = [box for box in block.boxes if box.page == page]
        # Of a paragraph that runs over pages, the part on the others is shown faintly.
        here = [min(box.start for box in boxes), max(box.end for box in boxes)] if boxes and not block.cells else None
        return {
            "number": number, "kind": block.kind, "zone": block.zone, "level": block.level, "here": here,
            "text": "" if block.cells else block.text, "boxes": _edges(boxes), "more_cells": more,
            "cells": [_cell(cell) for cell in block.cells],
            "marks": [own | {"boxes": _edges(boxes_of(block.text, boxes, own["start"], own["end"]))} for own in marks],
        }  # fmt: skip

    def _block(self, number: int, page: int) -> tuple[Block, int]:
        """With the first cells that are on the page, and the number of the others there."""
        stored = self._blocks[number]
        cells = stored["cells"].values
        if self.has_pages:
            cells = cells.filter(pc.equal(cells.field("page").fill_null(page), page))
        values = {name: own.as_py() for name, own in stored.items() if name != "cells"}
        return block_of(values | {"cells": cells[:MOST_CELLS].to_pylist()}), max(len(cells) - MOST_CELLS, 0)


def reading_of(chosen: Selection, source: str) -> Reading | None:
    """A row stays in its part until a run redoes it, so the part is looked for only once."""
    for _ in range(2):
        if (part := _part_of(tuple(chosen.parts), source)) and (
            reading := _reading(part, part.fs.get_file_info(part.path).mtime_ns, source)
        ):
            return reading
        _part_of.cache_clear()
    return None


@functools.lru_cache(maxsize=8)
def _part_of(parts: tuple[Location, ...], source: str) -> Location | None:
    with connected(Selection(parts)) as connection:
        found = connection.sql(f"select filename from dataset where source = {quoted(source)} limit 1").fetchall()
    return next((part for part in parts if (file_name(part),) in found), None)


@functools.lru_cache(maxsize=8)
def _reading(part: Location, modified: int, source: str) -> Reading | None:
    shard = next(filter(None, (own.of({source}) for own in Selection([part]).shards)), None)
    return shard and Reading(Record(shard.read(_READ)))


def _by_length(lengths: Sequence[int]) -> Iterator[tuple[int, int]]:
    sheet, used = 1, 0
    for block, length in enumerate(lengths):
        if used > SHEET_CHARACTERS:
            sheet, used = sheet + 1, 0
        used += length + 40  # a short block takes a line too
        yield sheet, block


def _cell(cell: Cell) -> dict[str, Any]:
    names = ("row", "row_span", "column_span", "text", "is_header", "value", "unit", "row_label", "period_end")
    return {name: getattr(cell, name) for name in names} | {"boxes": _edges(cell.boxes)}


def _edges(boxes: Sequence[Box]) -> list[list[float]]:
    return [[round(edge, 1) for edge in (box.left, box.top, box.right, box.bottom)] for box in boxes]
