"""Decides what one number measures, from the hints in its cell, its row, its column and its table."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from corpus.model.document import ValueKind
from corpus.stages.values.tables.cells import ParsedCell
from corpus.stages.values.tables.hints import UnitHints

PERCENT = Decimal("0.01")
MAX_UNSCALED = 10_000  # Amounts per share and percentages, which take no scale, are smaller than this.
MAX_SHARES = 10**11  # A company has fewer shares than this, so a scale that would give more is not meant for them.
_ONE = Decimal(1)

Doubt = Literal["number_format", "scale", "currency", "percent", "total_mismatch"]


class TableDefaults(NamedTuple):
    """The hints that apply to a whole table."""

    hints: UnitHints
    currency: str | None  # This is a code or a currency family.
    decimals: int  # Most numbers in the table have this many decimal places.
    is_scale_inferred: bool = False  # The scale is not stated at the table, but elsewhere in the document.
    is_scale_doubtful: bool = False


class CellMeasure(NamedTuple):
    kind: ValueKind
    factor: Decimal | int
    unit: str | None = None  # For money, this is a code or a currency family.
    doubt: Doubt | None = None


def infer_measure(
    parsed: ParsedCell,
    row: UnitHints,
    column: UnitHints,
    parents: Sequence[UnitHints],
    table: TableDefaults,
    under_percent: bool,
) -> CellMeasure:
    """Return the kind, the unit and the factor of the number in one cell.

    `under_percent` is true if the last symbol above the cell in its column was %. Financial statements print the symbol
    only in the first row.
    """
    if parsed.kind == "percent":
        return CellMeasure("percent", 1 if parsed.is_complete else PERCENT)
    if parsed.is_complete:
        return CellMeasure(parsed.kind, 1, parsed.unit)
    all_hints = (row, column, *parents, table.hints)
    is_money = parsed.kind == "money"
    is_small = abs(Decimal(parsed.value)) < MAX_UNSCALED
    if not is_money and _is_percent(row, column, parents, table, under_percent) and is_small:
        is_fraction = parsed.is_typed and abs(Decimal(parsed.value)) <= 1
        return CellMeasure("percent", 1 if is_fraction else PERCENT, None, "percent" if parsed.is_typed else None)
    scale = next((hints.scale for hints in all_hints if hints.scale), 1)
    currency = parsed.unit or next((hints.currency for hints in all_hints if hints.currency), table.currency)
    category = column.category if column.category in ("per_share", "shares") else row.category or column.category
    if category == "other":
        category, currency = column.category, parsed.unit or row.currency or column.currency
    parent_category = None if category else next((hints.category for hints in parents if hints.category), None)
    if not category and not parent_category and table.hints.category != "percent":
        category = table.hints.category
    has_extra_decimals = parsed.decimals >= 2 > table.decimals or parsed.is_dash
    if (category == "per_share" and is_small) or (
        parent_category == "per_share" and is_small and (has_extra_decimals or table.decimals >= 2)
    ):
        factor = next((hints.factor for hints in (row, column, *parents) if hints.factor > 1), 1)
        return CellMeasure("money" if currency else "number", _ONE / factor, currency)
    if (
        "shares" in (category, parent_category)
        and not is_money
        and not (parent_category and has_extra_decimals and not parsed.is_dash)
    ):
        share_scale = next((stated for hints in all_hints if (stated := hints.share_scale or hints.scale)), 1)
        if abs(Decimal(parsed.value)) * share_scale >= MAX_SHARES:
            return CellMeasure("number", 1, "shares")
        is_assumed = table.is_scale_inferred and not any(hints.share_scale or hints.scale for hints in all_hints[:-1])
        if is_assumed and not table.hints.share_scale and share_scale > 1:
            return CellMeasure("number", 1, "shares", "scale")
        return CellMeasure("number", share_scale, "shares")
    local_scale = row.scale or column.scale
    if (unit := row.unit or column.unit or (table.hints.unit if not currency else None)) and not is_money:
        return CellMeasure("quantity", local_scale or (scale if unit == table.hints.unit else 1), unit)
    # The table's scale applies to a count of subscribers, but not to a count of stores.
    if category in ("count", "likely_count", "scaled_count") and not is_money:
        is_open = scale > 1 and not local_scale and category != "count"
        factor = scale if category == "scaled_count" else local_scale or 1
        return CellMeasure("number", factor, None, "scale" if is_open and not parsed.is_dash else None)
    is_inferred = table.is_scale_inferred and not any(hints.scale for hints in all_hints[:-1])
    if is_inferred and column.is_unscaled:
        return CellMeasure("money", 1, currency)
    has_cents = has_extra_decimals or (is_inferred and parsed.decimals >= 2)
    if scale > 1 and not local_scale and is_small and not parsed.is_dash and (has_cents or category == "per_unit"):
        kind: ValueKind = "money" if is_money else "number"
        return CellMeasure(kind, 1, currency if is_money else None, None if category else "scale")
    if row.factor > 1 or column.factor > 1:
        return CellMeasure("money", PERCENT, currency)
    doubt: Doubt | None = None
    if row.is_rate and not is_money and is_small and parsed.decimals > table.decimals:
        return CellMeasure("percent", PERCENT, None, "percent")  # "Margin 12.5" stands among whole amounts.
    if is_inferred and table.is_scale_doubtful and not parsed.is_dash and not (has_cents and is_small):
        doubt = "scale"
    elif not parsed.unit and table.hints.currency not in (None, currency) and not local_scale:
        # A column "Euro" in a table in dollars may hold euros, or the dollar value of what is held in euros.
        currency, doubt = table.hints.currency, "currency"
    return CellMeasure("money" if currency else "number", scale, currency, doubt)


def _is_percent(
    row: UnitHints, column: UnitHints, parents: Sequence[UnitHints], table: TableDefaults, under_percent: bool
) -> bool:
    if under_percent or "percent" in (row.category, column.category):
        return True
    return row.category in (None, "other") and "percent" in (
        *(parent.category for parent in parents[:1]),
        table.hints.category,
    )
