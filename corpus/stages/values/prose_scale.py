"""Applies a declared scale to the prose under it. Under "Dollars in millions", "a $57 tax benefit" is 57,000,000."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from corpus.model.document import Block, Value
from corpus.stages.values.tables.declarations import Declaration, Declarations
from corpus.stages.values.tables.text_parser import TableTextParser
from corpus.values.base import to_decimal_string

MAX_SCALED = 10**12  # An amount that the scale would make larger than this is already written in full.
MAX_SPELLED_SHARE = 0.25  # If more amounts than this have the scale's own word, the others may be meant as printed.
CHARACTERS_BEFORE, CHARACTERS_AFTER = 60, 30  # Words this near to an amount may make it a price.


def scale_prose(
    values: list[Value], blocks: Sequence[Block], declarations: Declarations, parser: TableTextParser
) -> None:
    """Change the amounts of money in place."""
    amounts: defaultdict[Declaration, list[int]] = defaultdict(list)
    for index, value in enumerate(values):
        if value.kind == "money" and (declaration := declarations.at(value.block)) and declaration.covers_prose:
            amounts[declaration].append(index)
    for declaration, indices in amounts.items():
        scales = [
            [scale for scale, _, _ in parser.words.scales.find_all(parser.tokens(values[k].text))] for k in indices
        ]
        bare = [k for k, named in zip(indices, scales, strict=True) if not named and _is_as_printed(values[k])]
        spelled = sum(declaration.hints.scale in named for named in scales)
        for k in bare:
            scaled = _apply_scale(values[k], blocks[values[k].block].text, declaration, parser)
            if spelled <= MAX_SPELLED_SHARE * (spelled + len(bare)):
                values[k] = scaled
            elif scaled.value != values[k].value:
                values[k] = values[k]._replace(ambiguous=True)


def _is_as_printed(value: Value) -> bool:
    """Return whether the value has the digits of its text, unlike that of "$5m", "6p" or "ten dollars"."""
    printed, parsed = ("".join(filter(str.isdigit, text)) for text in (value.text, value.value))
    return printed == parsed or ("." in value.value and printed.startswith(parsed)) or printed == f"{parsed}0"


def _apply_scale(value: Value, text: str, declaration: Declaration, parser: TableTextParser) -> Value:
    words, amount = parser.words, Decimal(value.value) * (declaration.hints.scale or 1)
    after = parser.tokens(text[value.end : value.end + CHARACTERS_AFTER])
    before = parser.tokens(text[max(value.start - CHARACTERS_BEFORE, 0) : value.start].rpartition(". ")[2])
    if words.per_share.occurs_in(after, 0, 2) or abs(amount) > MAX_SCALED:
        return value
    currency = declaration.hints.currency
    is_foreign = currency is not None and parser.conventions.resolve_currency(currency)[0] != value.unit
    has_cents = len(value.value.partition(".")[2]) > 1 or value.text[-3:-2] == "."
    is_price = words.per_share.occurs_in(before) or words.prices.occurs_in(before)
    if has_cents:
        return value._replace(ambiguous=value.ambiguous or not is_price)
    if after.words[0] in words.per or is_foreign:
        return value._replace(ambiguous=True)
    return value._replace(value=to_decimal_string(amount), ambiguous=value.ambiguous or is_price)
