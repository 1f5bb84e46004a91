"""Converts a table to nested JSON, keyed by parent rows, then by row, then by period."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from corpus.model.document import Cell

_NOT_WORD = re.compile(r"[\W_]+")


def nested(cells: Sequence[Cell], written: Callable[[Cell], Any] | None = None) -> dict[str, Any]:
    """Return every value of the table once. Keys that would collide get a number: `other`, `other_2`.

    `written` converts a cell to the value that is stored. By default, numbers become `int` or `float`.
    """
    rows: defaultdict[int, list[Cell]] = defaultdict(list)
    for cell in cells:
        if cell.value is not None:
            rows[cell.row].append(cell)
    convert = written or _to_python_value
    periods_by_month = _group_periods_by_month(cells)
    headers = _header_keys(cells)
    tree: dict[str, Any] = {}
    branches: dict[tuple[str, ...], dict[str, Any]] = {(): tree}
    collisions: Counter[tuple[int, str]] = Counter()
    for row_index, row in rows.items():
        path = tuple(row[0].row_path or ())
        for depth in range(1, len(path) + 1):
            if path[:depth] not in branches:
                branches[path[:depth]] = _add_unique(
                    branches[path[: depth - 1]], _to_key(path[depth - 1]), {}, collisions
                )
        label = row[0].row_label or ""
        leaf = branches[(*path, label)] = _add_unique(
            branches[path], _to_key(label) or f"row_{row_index}", {}, collisions
        )
        periods = [_period_key(cell, periods_by_month) for cell in row]
        period_counts = Counter(periods)
        for cell, period in zip(row, periods, strict=True):
            header = headers.get(cell.column) or f"column_{cell.column}"
            _add_unique(leaf, period if period and period_counts[period] == 1 else header, convert(cell), collisions)
    return tree


def _group_periods_by_month(cells: Sequence[Cell]) -> dict[str, set[tuple[str, int | None]]]:
    """Group the table's periods by the month in which they end."""
    periods_by_month = defaultdict(set)
    for cell in cells:
        if cell.period_end:
            periods_by_month[cell.period_end[:7]].add((cell.period_end, cell.period_months))
    return periods_by_month


def _period_key(cell: Cell, periods_by_month: dict[str, set[tuple[str, int | None]]]) -> str | None:
    """Return the shortest key that distinguishes the cell's period from the other periods of the table."""
    if not cell.period_end:
        return None
    same_month = periods_by_month[cell.period_end[:7]]
    end = cell.period_end if len({end for end, _ in same_month}) > 1 else cell.period_end[:7]
    lengths = {months for other_end, months in same_month if other_end == cell.period_end}
    return f"{end}/{cell.period_months}m" if len(lengths) > 1 and cell.period_months else end


def _header_keys(cells: Sequence[Cell]) -> dict[int, str]:
    texts = defaultdict(list)
    for cell in cells:
        if cell.is_header:
            for column in range(cell.column, cell.column + cell.column_span):
                texts[column].append(cell.text)
    return {column: _to_key(" ".join(lines)) for column, lines in texts.items()}


def _to_key(label: str) -> str:
    return _NOT_WORD.sub("_", unicodedata.normalize("NFKC", label).lower().replace("%", " percent ")).strip("_")


def _add_unique(branch: dict[str, Any], key: str, value: Any, collisions: Counter[tuple[int, str]]) -> Any:
    """Store the value under the key, with a number added if the key is in use, and return the value."""
    unique_key = key
    while unique_key in branch:
        collisions[id(branch), key] += 1
        unique_key = f"{key}_{collisions[id(branch), key] + 1}"
    branch[unique_key] = value
    return value


def _to_python_value(cell: Cell) -> int | float | str | None:
    if cell.value is None or cell.kind in ("date", "time", "duration"):
        return cell.value
    value = Decimal(cell.value)
    return int(value) if value == value.to_integral_value() else float(value)
