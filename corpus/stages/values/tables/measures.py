"""Decides what one figure measures, from what its cell, row, column and table each say."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from corpus.model.document import ValueKind
from corpus.stages.values.tables.notes import Note
from corpus.stages.values.tables.printed import Printed

PERCENT = Decimal("0.01")
MAX_UNSCALED = 10_000  # no sum per share is larger
_ONE = Decimal(1)


class Setting(NamedTuple):
    """What holds for a whole table."""

    note: Note
    currency: str | None  # a code or a family
    decimals: int  # of most of its figures


class Measure(NamedTuple):
    kind: ValueKind
    factor: Decimal | int
    unit: str | None = None  # for money, a code or a family
    ambiguous: bool = False


def measure(
    printed: Printed, row: Note, column: Note, parents: Sequence[Note], table: Setting, under_percent: bool
) -> Measure:
    """`under_percent`: the column's last sign was %, as statements print it on the first row alone."""
    if printed.kind == "percent":
        return Measure("percent", 1 if printed.is_complete else PERCENT)
    if printed.is_complete:
        return Measure(printed.kind, 1, printed.unit)
    notes = (row, column, *parents, table.note)
    is_money = printed.kind == "money"
    is_small = abs(Decimal(printed.value)) < MAX_UNSCALED
    if not is_money and _is_percent(row, column, parents, table, under_percent) and is_small:
        return Measure(
            "percent", 1 if printed.is_typed and abs(Decimal(printed.value)) <= 1 else PERCENT, None, printed.is_typed
        )
    scale = next((note.scale for note in notes if note.scale), 1)
    currency = printed.unit or next((note.currency for note in notes if note.currency), table.currency)
    nature = column.nature if column.nature in ("per_share", "shares") else row.nature or column.nature
    if nature == "other":
        nature, currency = column.nature, printed.unit or row.currency or column.currency
    inherited = None if nature else next((note.nature for note in parents if note.nature), None)
    is_fine = printed.decimals >= 2 > table.decimals or printed.is_dash
    if (nature == "per_share" and is_small) or (
        inherited == "per_share" and is_small and (is_fine or table.decimals >= 2)
    ):
        factor = next((note.factor for note in (row, column, *parents) if note.factor > 1), 1)
        return Measure("money" if currency else "number", _ONE / factor, currency)
    if "shares" in (nature, inherited) and not is_money and not (inherited and is_fine and not printed.is_dash):
        shares = next((own for note in notes if (own := note.share_scale or note.scale)), 1)
        return Measure("number", shares, "shares")
    own_scale = row.scale or column.scale
    if (unit := row.unit or column.unit or (table.note.unit if not currency else None)) and not is_money:
        return Measure("quantity", own_scale or (scale if unit == table.note.unit else 1), unit)
    if (
        nature in ("count", "multitude") and not is_money
    ):  # subscribers are in the table's thousands, and stores are not
        return Measure("number", scale if nature == "multitude" else own_scale or 1, None, scale > 1 and not own_scale)
    if scale > 1 and not own_scale and is_small and not printed.is_dash and (is_fine or nature == "per_unit"):
        return Measure("money" if is_money else "number", 1, currency if is_money else None, ambiguous=not nature)
    if row.factor > 1 or column.factor > 1:
        return Measure("money", PERCENT, currency)
    return Measure("money" if currency else "number", scale, currency)


def _is_percent(row: Note, column: Note, parents: Sequence[Note], table: Setting, under_percent: bool) -> bool:
    if under_percent or "percent" in (row.nature, column.nature):
        return True
    return row.nature in (None, "other") and "percent" in (
        *(parent.nature for parent in parents[:1]),
        table.note.nature,
    )
