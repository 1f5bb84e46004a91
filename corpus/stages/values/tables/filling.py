"""Computes the values of a table's cells, and writes all their fields.

Cells that have the same form, the same kind of row and the same column are measured once, as a group.
"""

from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from corpus.model.document import ValueKind
from corpus.stages.values.tables.cells import ParsedCell
from corpus.stages.values.tables.hints import UnitHints
from corpus.stages.values.tables.measures import Doubt, TableDefaults, infer_measure
from corpus.stages.values.tables.rows import RowStyle
from corpus.stages.values.tables.table import Table
from corpus.stages.values.tables.timeline import CellPeriods
from corpus.util.arrays import Groups, Mask, assign_ids, find_run_starts, group_by, to_mask
from corpus.util.timing import StageTimer
from corpus.values.base import to_decimal_string


class CellValue(NamedTuple):
    kind: ValueKind
    value: str
    unit: str | None
    doubt: Doubt | None
    factor: Decimal | int = 1


class CellValues(NamedTuple):
    """The cell `table.value_indices[k]` has the value `values[groups.ids[k]]`, except for its digits."""

    groups: Groups
    values: list[CellValue]


def measure_cells(table: Table, defaults: TableDefaults, timer: StageTimer) -> CellValues:
    grid, rows = table.grid, table.rows
    section_defaults = [
        defaults if section.hints is table.hints else defaults._replace(hints=section.hints)
        for section in table.sections
    ]
    hint_ids, columns = assign_ids((k // grid.width, column.hints) for k, column in enumerate(table.headers))
    keys = (
        grid.form[table.value_indices],
        rows.style_ids[grid.row[table.value_indices]],
        hint_ids[table.header_ids],
        _find_under_percent(table),
        table.is_amount_under_shares,
    )
    groups, values = group_by(*keys), []
    examples = zip(*(key[groups.firsts].tolist() for key in keys), strict=True)
    for form_id, style_id, hint_id, under_percent, is_amount in timer.with_heartbeats(examples):
        parsed, (section, hints) = grid.forms.parsed[form_id], columns[hint_id]
        assert parsed
        hints = replace(hints, category=None) if is_amount else hints
        values.append(_measure(table, parsed, rows.styles[style_id], hints, section_defaults[section], under_percent))
    return CellValues(groups, values)


def fill_cells(table: Table, values: CellValues, periods: CellPeriods) -> None:
    """Write the fields of each value cell. A cell with an inline XBRL tag keeps its value, unit and period."""
    grid, cells, rows, which = table.grid, table.grid.cells, table.rows, table.value_indices
    row, indices = grid.row[which], grid.indices[which]
    cells.assign(indices, rows.label_ids[row], row_label=[label or None for label in rows.labels])
    cells.assign(indices, rows.path_ids[row], row_path=rows.paths)
    cells.assign(indices, table.header_ids, column_label=[column.label or None for column in table.headers])
    kinds, texts, units, doubts, _ = zip(*values.values, strict=True)
    cell_values = grid.forms.restore_digits(texts, values.groups, grid.form[which], grid.forms.texts.take(which))
    kept = ~to_mask(cells.get("concept").is_valid())[indices] if "concept" in cells.optional else slice(None)
    positions, indices = np.arange(len(indices), dtype=np.int32)[kept], indices[kept]
    are_ambiguous = list(map(bool, doubts))
    cells.assign(indices, values.groups.ids[kept], kind=kinds, unit=units, ambiguous=are_ambiguous, reason=doubts)
    cells.assign(indices, positions, value=cell_values)
    ends, months = [period.end for period in periods.periods], [period.months for period in periods.periods]
    cells.assign(indices, periods.ids[kept], period_end=ends, period_months=months)


def _find_under_percent(table: Table) -> Mask:
    """Return which cells are under a % sign. It applies down its column, until money or a new group of rows."""
    grid, forms, rows, which = table.grid, table.grid.forms, table.rows, table.value_indices
    under_percent = np.zeros(len(which), bool)
    if not forms.is_percent.any():
        return under_percent
    order = np.argsort(grid.column[which], kind="stable")
    by_column = which[order]
    form, row = grid.form[by_column], grid.row[by_column]
    is_percent, is_money, starts = forms.is_percent[form], forms.is_money[form], find_run_starts(grid.column[by_column])
    # In a column without money, a sign in the first row also holds for the later groups of rows.
    is_all_percent = is_percent[starts] & ~np.logical_or.reduceat(is_money, starts)
    is_all_percent &= is_percent[np.append(starts[1:], len(form)) - 1] | np.array(
        [table.headers[column].hints.is_rate for column in grid.column[by_column[starts]].tolist()]
    )
    is_all_percent &= rows.passes_percent_down[row[starts]] & (not table.hints.scale or forms.is_money.any())
    decides = is_money | (rows.resets_percent[row] & (is_percent | ~forms.is_dash[form]))
    starts_percent = decides & is_percent & rows.passes_percent_down[row]
    decides[starts] = True
    under_percent[order] = starts_percent[decides][decides.cumsum(dtype=np.int32) - 1]
    under_percent[order] |= np.repeat(is_all_percent, np.diff([*starts, len(form)]))
    return under_percent


def _measure(
    table: Table, parsed: ParsedCell, row: RowStyle, column: UnitHints, defaults: TableDefaults, under_percent: bool
) -> CellValue:
    doubt: Doubt | None = "number_format" if parsed.ambiguous else None
    if isinstance(parsed.value, str):
        return CellValue(parsed.kind, parsed.value, parsed.unit, doubt)
    measure = infer_measure(parsed, row.hints, column, row.parent_hints, defaults, under_percent)
    unit, doubt = measure.unit, measure.doubt or doubt
    if measure.kind == "money" and measure.unit:
        unit, is_ambiguous = table.text_parser.conventions.resolve_currency(measure.unit)
        doubt = doubt or ("currency" if is_ambiguous else None)
    factor = parsed.scale if measure.factor == 1 and not parsed.is_complete else measure.factor
    return CellValue(measure.kind, to_decimal_string(parsed.value * Decimal(factor)), unit, doubt, factor)
