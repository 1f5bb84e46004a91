"""Finds the row of each item in one statement."""

from collections.abc import Sequence
from typing import NamedTuple

from corpus.model.document import StatementKind
from corpus.stages.figures.rows import Row, is_close
from corpus.stages.figures.vocabulary import Item, Vocabulary

MAX_ROWS_FROM_MINORITY = 2  # The parent's share is printed this close to the minority's share.


class Match(NamedTuple):
    row: Row
    doubt: str | None = None


def find_items(kind: StatementKind, rows: Sequence[Row], vocabulary: Vocabulary) -> dict[str, Match]:
    candidates = {
        name: found
        for name, item in vocabulary.items.items()
        if item.statement == kind and (found := _find_candidates(item, rows))
    }
    matches = {name: Match(found[0]) for name, found in candidates.items()}
    for name, found in candidates.items():
        if vocabulary.items[name].per_share and _differ_by_class(found, vocabulary):
            matches[name] = Match(found[0], "The classes of shares have different amounts.")
    if kind == "income" and (net_income := _choose_net_income(candidates, rows)):
        matches["net_income"] = net_income
    if kind == "balance":
        _complete_balance(matches, candidates, rows)
    return matches


def _find_candidates(item: Item, rows: Sequence[Row]) -> list[Row]:
    """Return the rows whose labels fit the item, the best first."""
    ranked = []
    for row in rows:
        if row.keys and row.amounts and row.is_per_share == item.per_share:
            ranks = (rank for rank, label in enumerate(item.labels) if any(map(label.fullmatch, row.keys)))
            if (rank := next(ranks, None)) is not None and _is_allowed(item, row, rows):
                ranked.append(((rank, row.is_unlabelled, -row.position if item.last else row.position), row))
    return [row for _, row in sorted(ranked, key=lambda pair: pair[0])]


def _is_allowed(item: Item, row: Row, rows: Sequence[Row]) -> bool:
    return not (
        item.not_with.search(row.keys[0])
        or item.not_under.match(row.heading)
        or any(item.not_below.fullmatch(key) for other in rows[: row.position] for key in other.keys)
        or any(item.not_above.fullmatch(key) for other in rows[row.position + 1 :] for key in other.keys)
    )


def _differ_by_class(rows: Sequence[Row], vocabulary: Vocabulary) -> bool:
    classes = [row for row in rows if vocabulary.has("share_class", row.words)]
    return rows[0] in classes and not all(_are_equal(row, rows[0]) for row in classes)


def _choose_net_income(candidates: dict[str, list[Row]], rows: Sequence[Row]) -> Match | None:
    """Prefer the parent's share, and take it before preferred dividends where both are printed."""
    common, totals = candidates.get("net_income_to_common", []), candidates.get("net_income_with_minority", [])
    minority = [row for row in candidates.get("minority_income", []) if row not in totals]
    parents = [row for row in candidates.get("net_income", []) if row not in common]
    for total in totals:
        later = [row for row in rows[total.position + 1 :] if not row.is_per_share]
        if remainder := _find_remainder(total, [row for row in minority if row in later], later):
            return Match(remainder)
    if parents:
        return Match(parents[0])
    if not totals:
        return Match(common[0]) if common else None
    if not any(row.position > totals[0].position and _has_value(row) for row in minority):
        return Match(totals[0])
    if rest := [*(row for row in totals if row.position > minority[0].position), *common]:
        return Match(rest[0])
    return Match(totals[0], "It includes minority interests, and the parent's share was not found.")


def _complete_balance(matches: dict[str, Match], candidates: dict[str, list[Row]], rows: Sequence[Row]) -> None:
    if "total_assets" not in matches and (assets := _find_unlabelled_assets(rows)):
        matches["total_assets"] = Match(assets)
    totals, parents = candidates.get("equity_with_minority", []), candidates.get("total_equity", [])
    minority = candidates.get("minority_equity", [])
    remainders = [_find_remainder(total, minority, rows[: total.position]) for total in totals]
    subtotals = [row for row in totals if minority and row.position < minority[-1].position < totals[0].position]
    if equity := next(filter(None, [*remainders, *parents, *subtotals, *totals]), None):
        matches["total_equity"] = Match(equity)
    # In some countries, the total of the side of liabilities includes equity, but its label does not say so.
    assets_match, liabilities_match = matches.get("total_assets"), matches.get("total_liabilities")
    if assets_match and liabilities_match and _are_equal(assets_match.row, liabilities_match.row):
        matches.setdefault("liabilities_and_equity", matches.pop("total_liabilities"))


def _find_remainder(total: Row, minority: Sequence[Row], rows: Sequence[Row]) -> Row | None:
    """Return the row next to the minority's share that equals the total without that share, whatever its label is."""
    for share in filter(_has_value, minority):
        for row in rows:
            if row is not share and abs(row.position - share.position) <= MAX_ROWS_FROM_MINORITY:
                periods = total.amounts.keys() & share.amounts.keys() & row.amounts.keys()
                triples = [(total.amounts[period], row.amounts[period], share.amounts[period]) for period in periods]
                if any(whole.value != rest.value for whole, rest, _ in triples) and all(
                    is_close(abs(whole.value - rest.value) - abs(part.value), (whole, rest, part))
                    for whole, rest, part in triples
                ):
                    return row
    return None


def _find_unlabelled_assets(rows: Sequence[Row]) -> Row | None:
    """The two sides of a balance sheet end with the same amount, which is the largest one."""
    unlabelled = [row for row in rows[:-1] if row.amounts and (not row.words or row.keys == ("total ",))]
    for row in unlabelled:
        period, amount = next(iter(row.amounts.items()))
        is_largest = all(other.amounts[period].value <= amount.value for other in rows if period in other.amounts)
        if is_largest and any(_are_equal(row, other) for other in rows[row.position + 2 :]):
            return row
    return None


def _are_equal(first: Row, second: Row) -> bool:
    periods = first.amounts.keys() & second.amounts.keys()
    return bool(periods) and all(first.amounts[period].value == second.amounts[period].value for period in periods)


def _has_value(row: Row) -> bool:
    return any(amount.value for amount in row.amounts.values())
