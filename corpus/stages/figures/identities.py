"""Checks the items of the statements against each other. A failure means that a row, a column or a scale is misread."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, product
from typing import NamedTuple

from corpus.stages.figures.rows import Row, is_close
from corpus.stages.figures.statements import Statement
from corpus.stages.figures.tables import Amount, Period

MAX_EXTRA_TERMS = 3
NEARBY_ROWS = 4  # An extra term is at most this many rows below a term, or above the total.
MIN_DISTINCTIVE_DIGITS = 4  # Two different amounts rarely share this many digits.


class Identity(NamedTuple):
    total: str
    terms: tuple[str, ...]
    reason: str
    # Statements may have further terms, such as redeemable shares, discontinued operations or exchange differences.
    has_extra_terms: bool = True
    also_affects: tuple[str, ...] = ()
    is_expense_last: bool = False  # An expense is printed with either sign.


class Doubt(NamedTuple):
    item: str
    period: Period
    reason: str


_IDENTITIES = (
    Identity("total_assets", ("liabilities_and_equity",), "Assets differ from liabilities and equity.", False),
    Identity(
        "liabilities_and_equity",
        ("total_liabilities", "equity_with_minority"),
        "Liabilities and equity do not add up to their total.",
        also_affects=("total_equity",),
    ),
    Identity(
        "gross_profit",
        ("revenue", "cost_of_revenue"),
        "Revenue less its cost differs from gross profit.",
        is_expense_last=True,
    ),
    Identity(
        "net_income_with_minority",
        ("pretax_income", "income_tax"),
        "Income before tax, less tax, differs from net income.",
        also_affects=("net_income",),
        is_expense_last=True,
    ),
    Identity(
        "change_in_cash",
        ("operating_cash_flow", "investing_cash_flow", "financing_cash_flow"),
        "The three cash flows do not add up to the change in cash.",
    ),
)


def find_doubts(statements: Sequence[Statement]) -> Iterator[Doubt]:
    for statement, identity in product(statements, _IDENTITIES):
        names = (identity.total, *identity.terms)
        if all(name in statement.items for name in names):
            rows = [statement.items[name].row for name in names]
            for period in statement.periods:
                if all(period in row.amounts for row in rows) and not _holds(identity, rows, statement.rows, period):
                    yield from (Doubt(name, period, identity.reason) for name in (*names, *identity.also_affects))
    for statement in _find_scale_conflicts(statements):
        reason = "Another statement prints the same number with a different scale."
        for name, period in product(statement.items, statement.periods):
            if not statement.items[name].row.is_per_share:
                yield Doubt(name, period, reason)


def _holds(identity: Identity, rows: Sequence[Row], all_rows: Sequence[Row], period: Period) -> bool:
    amounts = total, *terms = [row.amounts[period] for row in rows]
    differences = [total.value - sum(term.value for term in terms)]
    if identity.is_expense_last:
        differences.append(differences[0] + 2 * terms[-1].value)
    extras = _find_extra_terms(rows, all_rows, period) if identity.has_extra_terms else []
    for count in range(MAX_EXTRA_TERMS + 1):
        for chosen, signs in product(combinations(extras, count), product((1, -1), repeat=count)):
            extra = sum((sign * amount.value for sign, amount in zip(signs, chosen, strict=True)), Decimal(0))
            if is_close(min(abs(difference - extra) for difference in differences), [*amounts, *chosen]):
                return True
    return False


def _find_extra_terms(rows: Sequence[Row], all_rows: Sequence[Row], period: Period) -> list[Amount]:
    total, *terms = rows
    last = max(row.position for row in rows)
    return [
        row.amounts[period]
        for row in all_rows[:last]
        if row not in rows
        and period in row.amounts
        and row.position > min(term.position for term in terms)
        and (
            any(0 < row.position - term.position <= NEARBY_ROWS for term in terms)
            or 0 < total.position - row.position <= NEARBY_ROWS
        )
    ]


def _find_scale_conflicts(statements: Sequence[Statement]) -> list[Statement]:
    """Net income and cash are each printed in two statements, which must then agree on the scale."""
    printed: defaultdict[tuple[str, str], list[tuple[Statement, Decimal]]] = defaultdict(list)
    for statement in statements:
        for row in statement.rows:
            for period, amount in row.amounts.items():
                digits = "".join(filter(str.isdecimal, amount.cell.text))
                if (
                    len(digits.strip("0")) >= MIN_DISTINCTIVE_DIGITS
                    and not row.is_per_share
                    and amount.cell.kind == "money"
                ):
                    printed[period.end, digits].append((statement, abs(amount.value)))
    agreements: defaultdict[tuple[Statement, Statement], int] = defaultdict(int)
    for found in printed.values():
        for (first, first_value), (second, second_value) in combinations(found, 2):
            if first is not second:
                agreements[first, second] += 1 if first_value == second_value else -1
    return [statement for pair, balance in agreements.items() if balance < 0 for statement in pair]
