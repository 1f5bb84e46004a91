"""Holds the cells of a table in columns, because a table may have millions of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus.model.document import Block, Cell
from corpus.util.arrays import CHUNK_LENGTH, Integers, Mask, text_offsets

NO_PAGE = 0  # Pages are numbered from 1.
# These fields of a cell are null until a reader or the values stage sets them.
OPTIONAL_TYPES = {
    **dict.fromkeys(("kind", "value", "unit", "row_label", "period_end"), pa.string()),
    **dict.fromkeys(("column_label", "reason", "concept"), pa.string()),
    "ambiguous": pa.bool_(),
    "row_path": pa.list_(pa.string()),
    "period_months": pa.int32(),
}
_NUMPY_FIELDS = ("row", "column", "row_span", "column_span", "page", "is_header", "is_typed")
_CELL_FIELDS = [cell_field.name for cell_field in fields(Cell)]
_get_cell_fields = attrgetter(*_CELL_FIELDS)


@dataclass(slots=True, eq=False)
class CellColumns(Sequence[Cell]):
    """Has an array for each field of `Cell`.

    Indexing and iterating give `Cell` objects. They are copies, so a change to one does not reach the table.
    """

    row: Integers
    column: Integers
    row_span: Integers
    column_span: Integers
    text: pa.Array
    page: Integers
    is_header: Mask
    is_typed: Mask
    boxes: NDArray[np.object_] | None = None  # None if no cell has a box
    optional: dict[str, pa.Array] = field(default_factory=dict)  # A field that is null in all cells may be left out.

    @classmethod
    def from_texts(cls, row: Integers, column: Integers, text: pa.Array, page: int | None = None) -> "CellColumns":
        """Create cells that each cover one position."""
        count = len(text)
        return cls(
            row.astype(np.int32, copy=False),
            column.astype(np.int32, copy=False),
            np.ones(count, np.int32),
            np.ones(count, np.int32),
            text,
            np.full(count, page or NO_PAGE, np.int32),
            np.zeros(count, bool),
            np.zeros(count, bool),
        )

    @classmethod
    def from_cells(cls, cells: Sequence[Cell]) -> "CellColumns":
        values = dict(zip(_CELL_FIELDS, zip(*map(_get_cell_fields, cells), strict=True), strict=True))
        return cls(
            np.array(values["row"], np.int32),
            np.array(values["column"], np.int32),
            np.array(values["row_span"], np.int32),
            np.array(values["column_span"], np.int32),
            pa.array(values["text"], pa.string()),
            np.array([page or NO_PAGE for page in values["page"]], np.int32),
            np.array(values["is_header"], bool),
            np.array(values["is_typed"], bool),
            np.fromiter(values["boxes"], object, len(cells)) if any(values["boxes"]) else None,
            {
                name: pa.array(values[name], data_type)
                for name, data_type in OPTIONAL_TYPES.items()
                if values[name].count(None) < len(cells)
            },
        )

    @classmethod
    def concatenate(cls, parts: Sequence["CellColumns"]) -> "CellColumns":
        if len(parts) == 1:
            return parts[0]
        has_boxes = any(part.boxes is not None for part in parts)
        return cls(
            **{name: np.concatenate([getattr(part, name) for part in parts]) for name in _NUMPY_FIELDS},
            text=pa.concat_arrays([part.text for part in parts]),
            boxes=np.concatenate([part.get_boxes() for part in parts]) if has_boxes else None,
            optional={
                name: pa.concat_arrays([part.get(name) for part in parts])
                for name in {name for part in parts for name in part.optional}
            },
        )

    def __len__(self) -> int:
        return len(self.row)

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice) -> list[Cell]: ...
    def __getitem__(self, index: int | slice) -> Cell | list[Cell]:
        if isinstance(index, slice):
            return list(self.select(index))
        position = range(len(self))[index]
        return next(iter(self.select(slice(position, position + 1))))

    def __iter__(self) -> Iterator[Cell]:
        for start in range(0, len(self), CHUNK_LENGTH):
            chunk = self.select(slice(start, start + CHUNK_LENGTH))
            yield from map(Cell, *map(chunk._to_list, _CELL_FIELDS))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    @property
    def height(self) -> int:
        return int((self.row + self.row_span).max())

    @property
    def width(self) -> int:
        return int((self.column + self.column_span).max())

    @property
    def has_text(self) -> Mask:
        offsets = text_offsets(self.text)
        return offsets[1:] > offsets[:-1]

    def get(self, name: str) -> pa.Array:
        """Return one of the optional fields."""
        return self.optional[name] if name in self.optional else pa.nulls(len(self), OPTIONAL_TYPES[name])

    def get_boxes(self) -> NDArray[np.object_]:
        return np.fromiter([()] * len(self), object, len(self)) if self.boxes is None else self.boxes

    def assign(self, indices: Integers, ids: Integers, **values: Sequence[Any] | pa.Array) -> None:
        """Set optional fields. The cell at `indices[k]` gets the value at `ids[k]`, so cells can share values."""
        positions = np.full(len(self), -1, np.int32)
        positions[indices] = ids
        is_kept = positions < 0
        new_positions = pa.array(positions, mask=is_kept)
        for name, new in values.items():
            array = new if isinstance(new, pa.Array) else pa.array(new, OPTIONAL_TYPES[name])
            if name in self.optional:
                old_positions = np.arange(len(array), len(array) + len(self), dtype=np.int32)
                both = pa.concat_arrays([array, self.optional[name]])
                self.optional[name] = both.take(np.where(is_kept, old_positions, positions))
            elif array.null_count < len(array):
                self.optional[name] = array.take(new_positions)

    def select(self, which: slice | Integers) -> "CellColumns":
        """Return some of the cells. With a slice, they share their memory with these cells."""

        def select_from(array: pa.Array) -> pa.Array:
            return array[which] if isinstance(which, slice) else array.take(which)

        return CellColumns(
            **{name: getattr(self, name)[which] for name in _NUMPY_FIELDS},
            text=select_from(self.text),
            boxes=None if self.boxes is None else self.boxes[which],
            optional={name: select_from(array) for name, array in self.optional.items()},
        )

    def map_grid(self) -> tuple[Integers, Mask]:
        """Return the index of the first cell that covers each position, and which cells overlap an earlier cell.

        A position that no cell covers has the index `len(self)`.
        """
        indices, width = np.arange(len(self), dtype=np.int32), self.width
        owners = np.full((self.height, width), len(self), np.int32)
        corners = self.row.astype(np.intp) * width + self.column
        np.minimum.at(owners.reshape(-1), corners, indices)
        spanning = (self.row_span + self.column_span > 2).nonzero()[0]
        places = (
            array[spanning].tolist() for array in (indices, self.row, self.column, self.row_span, self.column_span)
        )
        overlapping = []
        for index, row, column, row_span, column_span in zip(*places, strict=True):
            covered = owners[row : row + row_span, column : column + column_span]
            if covered.min() < index:
                overlapping.append(index)
            np.minimum(covered, index, out=covered)
        overlaps = owners.reshape(-1)[corners] < indices
        overlaps[overlapping] = True
        return owners, overlaps

    def with_holes_filled(self, owners: Integers, page: int | None) -> "CellColumns":
        """Add an empty cell at each position of the result of `map_grid` that no cell covers."""
        rows, columns = (owners == len(self)).nonzero()
        if not len(rows):
            return self
        empty_texts = pa.repeat(pa.scalar("", pa.string()), len(rows))
        cells = self.concatenate([self, self.from_texts(rows, columns, empty_texts, page)])
        return cells.select(np.argsort(cells.row.astype(np.intp) * owners.shape[1] + cells.column, kind="stable"))

    def _to_list(self, name: str) -> list[Any]:
        if name in OPTIONAL_TYPES and name not in self.optional:
            return [None] * len(self)
        array = (
            self.optional[name]
            if name in self.optional
            else self.get_boxes()
            if name == "boxes"
            else getattr(self, name)
        )
        values: list[Any] = array.tolist()
        return [page or None for page in values] if name == "page" else values


def cell_columns(block: Block) -> CellColumns:
    """Return the cells of a table block in columns. A list of cells is converted, and the block keeps the result."""
    if not isinstance(block.cells, CellColumns):
        block.cells = CellColumns.from_cells(block.cells)
    return block.cells
