"""Marks the primary statements of one document, and lists their figures."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from corpus.model.document import Document, Figure
from corpus.stages.figures.identities import find_doubts
from corpus.stages.figures.items import Match
from corpus.stages.figures.selection import select_primary
from corpus.stages.figures.statements import Statement, find_statements
from corpus.stages.figures.tables import Amount, Period
from corpus.stages.figures.vocabulary import Vocabulary
from corpus.util.timing import StageTimer
from corpus.values.base import to_decimal_string

_CELL_DOUBTS: dict[str | None, str] = {
    "number_format": "The decimal separator is not certain.",
    "ocr": "OCR is unsure of a character.",
    "scale": "The scale is not certain.",
    "currency": "The currency is not certain.",
    "total_mismatch": "The rows of a total do not add up.",
}


def find_figures(document: Document, vocabulary: Vocabulary, timer: StageTimer) -> None:
    statements = find_statements(document.blocks, vocabulary, timer)
    if not statements or not (primary := select_primary(statements, document.blocks, vocabulary)):
        return
    doubts = {(doubt.item, doubt.period): doubt.reason for doubt in find_doubts(primary.statements)}
    has_titles = any(statement.title for statement in primary.statements)
    figures: list[Figure] = []
    for statement in sorted(primary.statements, key=lambda statement: statement.blocks):
        for block_index in statement.blocks:
            block = document.blocks[block_index]
            block.statement = block.statement or statement.kind
        figures += _read_figures(statement, primary.company, doubts, vocabulary)
    if not has_titles:
        reason = "The table has no title that says whose statement it is."
        figures = [figure._replace(ambiguous=True, reason=figure.reason or reason) for figure in figures]
    order = list(vocabulary.items)
    figures.sort(key=lambda figure: (figure.period_end, -(figure.period_months or 0)), reverse=True)
    document.figures = sorted(figures, key=lambda figure: order.index(figure.item))


def _read_figures(
    statement: Statement, company: str | None, doubts: Mapping[tuple[str, Period], str], vocabulary: Vocabulary
) -> Iterator[Figure]:
    cells = [amount.cell for row in statement.rows for amount in row.amounts.values()]
    currencies = {cell.unit for cell in cells if cell.kind == "money" and cell.unit and not cell.ambiguous}
    currency = currencies.pop() if len(currencies) == 1 else None  # for a cell that has none, such as one in cents
    for name, match in statement.items.items():
        if not vocabulary.items[name].reported:
            continue
        for period, amount in match.row.amounts.items():
            cell = amount.cell
            value, doubt = _read_value(match, amount, vocabulary)
            unit = cell.unit if cell.kind == "money" else None
            if cell.ambiguous and not (cell.reason == "currency" and currency and not unit):
                doubt = _CELL_DOUBTS.get(cell.reason, "The cell is ambiguous.")
            elif statement.kind != "balance" and not period.months:
                doubt = "The length of the period is not stated."
            doubt = doubt or doubts.get((name, period))
            yield Figure(
                company,
                name,
                to_decimal_string(value),
                unit or currency,
                period.end,
                period.months,
                doubt is not None,
                doubt,
                match.row.label,
                cell.page,
                amount.block,
                cell.row,
                cell.column,
            )


def _read_value(match: Match, amount: Amount, vocabulary: Vocabulary) -> tuple[Decimal, str | None]:
    """Return the value of a figure, and the reason to doubt it, if there is one."""
    row, value = match.row, amount.value
    is_loss = vocabulary.has("negative", row.words) and not vocabulary.has("positive", row.words)
    if is_loss and value > 0 and all(other.value >= 0 for other in row.amounts.values()):
        return -value, "The label says that it is negative, but the number has no sign."
    return value, match.doubt
