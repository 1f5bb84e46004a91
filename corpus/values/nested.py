"""A table as nested JSON: parent rows, then the row, then the period."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from corpus.model.document import Cell

_NOT_WORD = re.compile(r"[\W_]+")


def nested(cells: Sequence[Cell], written: Callable[[Cell], Any] | None = None) -> dict[str, Any]:
    """Every value of the table, once. Keys that would collide get a number: `other`, `other_2`."""
    rows: defaultdict[int, list[Cell]] = defaultdict(list)
    for cell in cells:
        if cell.value is not None:
            rows[cell.row].append(cell)
    ends = _ends(cells)
    headers = _headers(cells)
    tree: dict[str, Any] = {}
    branches: dict[tuple[str, ...], dict[str, Any]] = {(): tree}
    taken: Counter[tuple[int, str]] = Counter()
    for number, row in rows.items():
        path = tuple(row[0].row_path or ())
        for depth in range(1, len(path) + 1):
            if path[:depth] not in branches:
                branches[path[:depth]] = _add(branches[path[: depth - 1]], _key(path[depth - 1]), {}, taken)
        label = row[0].row_label or ""
        leaf = branches[(*path, label)] = _add(branches[path], _key(label) or f"row_{number}", {}, taken)
        periods = [_period(cell, ends) for cell in row]
        repeats = Counter(periods)
        for cell, period in zip(row, periods, strict=True):
            header = headers.get(cell.column) or f"column_{cell.column}"
            _add(leaf, period if period and repeats[period] == 1 else header, (written or _native)(cell), taken)
    return tree


def _ends(cells: Sequence[Cell]) -> dict[str, set[tuple[str, int | None]]]:
    """The periods that end in each month."""
    ends = defaultdict(set)
    for cell in cells:
        if cell.period_end:
            ends[cell.period_end[:7]].add((cell.period_end, cell.period_months))
    return ends


def _period(cell: Cell, ends: dict[str, set[tuple[str, int | None]]]) -> str | None:
    if not cell.period_end:
        return None
    others = ends[cell.period_end[:7]]
    end = cell.period_end if len({end for end, _ in others}) > 1 else cell.period_end[:7]
    lengths = {months for other, months in others if other == cell.period_end}
    return f"{end}/{cell.period_months}m" if len(lengths) > 1 and cell.period_months else end


def _headers(cells: Sequence[Cell]) -> dict[int, str]:
    texts = defaultdict(list)
    for cell in cells:
        for column in range(cell.column, cell.column + cell.column_span) if cell.is_header else ():
            texts[column].append(cell.text)
    return {column: _key(" ".join(own)) for column, own in texts.items()}


def _key(label: str) -> str:
    return _NOT_WORD.sub("_", unicodedata.normalize("NFKC", label).lower().replace("%", " percent ")).strip("_")


def _add(branch: dict[str, Any], key: str, value: Any, taken: Counter[tuple[int, str]]) -> Any:
    free = key
    while free in branch:
        taken[id(branch), key] += 1
        free = f"{key}_{taken[id(branch), key] + 1}"
    branch[free] = value
    return value


def _native(cell: Cell) -> int | float | str | None:
    if cell.value is None or cell.kind in ("date", "time", "duration"):
        return cell.value
    number = Decimal(cell.value)
    return int(number) if number == number.to_integral_value() else float(number)
