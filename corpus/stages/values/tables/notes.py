"""What a label, a header or a line above a table says of its figures: "£'000", "in millions, except per share"."""

from dataclasses import dataclass, field
from typing import Literal

from corpus.stages.values.tables.words import table_words
from corpus.values.reading import Context
from corpus.values.units import read_unit

SHORT_NOTE = 8  # tokens; in a longer text a scale needs "in", a currency or brackets to be one
Nature = Literal["percent", "per_share", "shares", "count", "multitude", "per_unit", "other"]


@dataclass(slots=True)
class Note:
    scale: int | None = None
    share_scale: int | None = None
    currency: str | None = None  # a code or a family
    factor: int = 1  # 100, for figures in cents
    unit: str | None = None  # of a quantity
    nature: Nature | None = None
    words: frozenset[str] = frozenset()  # of some length
    is_rate: bool = False  # a margin or a change, which may or may not be a percentage
    excepted: set[str] = field(default_factory=set)  # the words after "except"


def read_note(context: Context) -> Note:
    tokens, words = context.tokens, table_words(context.lexicon.language)
    note = Note(words=frozenset(word for word in tokens.words if len(word) > 3))
    exception = next((start for _, start, _ in words.excepts.within(tokens)), tokens.count)
    clause = 0
    for times, start, end in _scales(context):
        own = tokens.words[max(clause, exception) if start > exception else clause : start]
        names_shares = (
            _names_shares(context, own) or tokens.words[context.lexicon.amounts.of.skip(tokens, end)] in words.shares
        )
        if names_shares:
            note.share_scale = times
        is_for_shares_alone = names_shares and not any(word in context.lexicon.numbers.joiners for word in own[1:])
        if note.scale is None and start < exception and not is_for_shares_alone:
            note.scale = times
        clause = end
    if exception < tokens.count and note.scale:
        rest = tokens.words[exception + 1 : tokens.count]
        note.excepted = {word for word in rest if len(word) > 3}
        if note.share_scale is None and _names_shares(context, rest):
            note.share_scale = 1
    _read_currency(context, note, exception)
    if note.currency is None and (note.scale or ")" in tokens.words):
        note.unit = _unit(context)
    note.nature = _nature(context, exception if note.scale else tokens.count)
    note.is_rate = words.rates.occurs(tokens)
    return note


def _names_shares(context: Context, own: list[str]) -> bool:
    """Not as in "per share"."""
    words = table_words(context.lexicon.language)
    return any(word in words.shares and words.per.isdisjoint(own[max(k - 3, 0) : k]) for k, word in enumerate(own))


def _scales(context: Context) -> list[tuple[int, int, int]]:
    """Each scale that stands with no number of its own, with its start and end."""
    tokens, lexicon, words = context.tokens, context.lexicon, table_words(context.lexicon.language)
    currencies, found = lexicon.amounts.currencies, []
    for times, start, end in words.scales.within(tokens):
        before = tokens.words[start - 1]
        if tokens.is_figure(start - 1 - (before == ")")) and not (len(before) == 4 and before.isdigit()):
            continue
        if lexicon.numbers.numerals(before) or before in lexicon.numbers.articles or before in words.per:
            continue
        priced = currencies.before(tokens, start) or currencies.at(tokens, lexicon.amounts.of.skip(tokens, end))
        stands_apart = before in "(,;" and not lexicon.amounts.of.at(tokens, end)
        is_of_things = lexicon.amounts.of.at(tokens, end) and not priced and tokens.count > SHORT_NOTE
        if (before in words.ins and not is_of_things) or priced or stands_apart or tokens.count <= SHORT_NOTE:
            found.append((times, start, end))
    if found:
        return found
    for i, word in enumerate(tokens.words[: tokens.count]):
        times = 1000 if word == "000" else lexicon.numbers.scale_letters.get(word)
        named = currencies.at(tokens, i)
        if named and named[0].factor > 1 and not tokens.is_figure(i - 1) and not tokens.is_figure(named[1]):
            return [(int(named[0].factor), i, named[1])]  # MEUR
        if times and not tokens.is_figure(i - 1):
            start = i - (tokens.words[i - 1] in ("'", "‘", "/"))
            after = currencies.at(tokens, lexicon.amounts.of.skip(tokens, i + 1))
            if currencies.before(tokens, start) or (after and not tokens.is_figure(after[1])):
                return [(times, i, i + 1)]
            if word == "000" and (start < i or tokens.words[i + 1] in ("s", "'", ")")):
                return [(times, i, i + 1)]
    return []


def _read_currency(context: Context, note: Note, end: int) -> None:
    """A currency that stands with no number of its own."""
    tokens, amounts, words = context.tokens, context.lexicon.amounts, table_words(context.lexicon.language)
    for currency, start, stop in amounts.currencies.within(tokens, 0, end):
        before, after = tokens.words[start - 1], tokens.words[stop]
        if currency.is_sign and after != "000" and tokens.is_figure(stop + (after == "(")):
            continue
        is_set_apart = before in words.ins or before in "(,"
        if currency.factor < 1:
            if (is_set_apart or after in ")" or after in words.per) and before not in words.per:
                note.currency, note.factor = currency.name, 100
        elif tokens.words[start] not in amounts.ordinary and (note.scale or is_set_apart or currency.is_sign):
            note.currency = currency.name if note.currency in (None, "dollar") else note.currency


def _unit(context: Context) -> str | None:
    """As in "Weight (kg)" and "thousands of tonnes"."""
    tokens, ins = context.tokens, table_words(context.lexicon.language).ins
    for i in range(1, tokens.count):
        before = tokens.words[i - 1]
        is_cued = before == "(" or before in ins or context.lexicon.amounts.of.before(tokens, i)
        if is_cued and (unit := read_unit(context, i)) and tokens.words[unit[1]] in "),":
            return unit[0]
    return None


def _nature(context: Context, end: int) -> Nature | None:
    tokens, words = context.tokens, table_words(context.lexicon.language)
    has_sum = any(tokens.is_figure(stop) for _, _, stop in context.lexicon.amounts.currencies.within(tokens, 0, end))
    for _, start, _ in words.percent.within(tokens, 0, end):
        if not tokens.is_figure(start - 1) or (len(tokens.words[start - 1]) == 4 and tokens.words[start - 1].isdigit()):
            return "percent"  # but not in "3.5% notes"
    if has_sum or (words.share_capital.occurs(tokens, 0, end) and tokens.count > 4):
        return None  # "Common stock, $1 par value per share" is a sum of money
    if words.share_counts.occurs(tokens, 0, end):
        return "shares"
    if words.per_share.occurs(tokens, 0, end):
        return "per_share"
    if tokens.words[0] in words.shares and not tokens.is_word(tokens.after_hyphen(1)):
        return "shares"
    if not words.per.isdisjoint(tokens.words[1:end]):
        return "per_unit"
    if not words.sums.isdisjoint(tokens.words):  # "Sales by restaurants"
        return None
    return (
        "multitude"
        if words.multitudes.occurs(tokens, 0, end)
        else "count"
        if words.counts.occurs(tokens, 0, end)
        else None
    )
