"""Reads a number with what stands around it: a sign, a currency, a unit."""

from dataclasses import dataclass
from decimal import Decimal

from corpus.model.document import ValueKind
from corpus.values.durations import read_duration
from corpus.values.lexicon import FAMILIES, HUNDREDTH, ONE, Currency
from corpus.values.numbers import Number, read_integer, read_number
from corpus.values.reading import Context, Reading, exact
from corpus.values.tokens import DASHES
from corpus.values.units import read_quantity

YEARS = range(1900, 2100)  # of a figure that stands alone
RANGE_RATIO = 100  # between the ends of a range that share a scale


@dataclass(slots=True)
class Amount:
    reading: Reading
    number: Number
    factor: Decimal = ONE  # that its unit puts on the number, as % and cents do


def read_amount(context: Context, i: int, floor: int) -> Amount | None:
    """The amount whose number starts at `i`. Tokens before `floor` belong to an earlier value."""
    if not (number := read_number(context, i)):
        return None
    if number.needs_unit and 0 < floor == i:  # "20 cents a mile"
        return None
    tokens = context.tokens
    first, negative = _signed(context, i, floor)
    in_brackets = tokens.words[i - 1] == "(" and tokens.words[number.end] == ")" and i > floor
    currency = None if number.needs_unit else _currency_before(context, first - in_brackets, floor, number, i)
    if in_brackets and (currency or context.lexicon.amounts.percent.at(tokens, number.end + 1)):  # $(5), (5)%
        first, negative, number.end = i - 1, True, number.end + 1
        _add_scale(context, number, context.lexicon.numbers.scales)
    if currency:
        first, also_negative = _signed(context, currency[1], floor)
        negative |= also_negative
    if negative:
        number.value = -number.value
    if currency:
        return _money(context, first, number, currency[0])
    if not tokens.is_figure(i) and not _repeat_in_figures(context, number):
        number.ambiguous = True
    return _with_unit(context, first, i, number)


def share_range(context: Context, low: Amount, high: Amount) -> None:
    """In "$2.1 to $2.3 billion" and "5-10 km", each end takes from the other what it leaves out."""
    a, b = low.reading, high.reading
    if a.kind not in ("number", b.kind) and (b.kind, a.kind) != ("number", "money"):
        return
    if a.kind == "number" and b.kind != "number" and is_year(context.tokens.words[a.first]):
        return
    scale = high.number.scale
    if (
        low.number.scale == 1 < scale
        and 1 / RANGE_RATIO <= abs(low.number.value * scale / (high.number.value or 1)) < 2
    ):
        low.number.value *= scale
        a.value = exact(low.number.value * low.factor)
    elif low.number.scale != scale and a.kind != b.kind:
        return
    if a.kind == "number" and b.kind == "duration":
        a.kind, a.unit, a.value = b.kind, b.unit, b.value.replace(exact(high.number.value), a.value, 1)
    elif a.kind == "number":
        a.kind, a.unit, a.value = b.kind, b.unit, exact(low.number.value * high.factor)
    elif b.kind == "number" and not is_year(context.tokens.words[b.first]):
        b.kind, b.unit = a.kind, a.unit


def is_year(word: str) -> bool:
    return len(word) == 4 and word.isascii() and word.isdigit() and int(word) in YEARS


def _signed(context: Context, i: int, floor: int) -> tuple[int, bool]:
    """Where the value starts, with its sign if it has one, and whether that is a minus."""
    tokens, words = context.tokens, context.lexicon.numbers
    sign, before = tokens.words[i - 1], tokens.words[i - 2]
    if i <= floor or (i - 1 == floor > 0):  # after another value, a dash makes a range
        return i, False
    if sign in DASHES and (tokens.is_glued(i) or sign == "−"):
        stands_free = not tokens.is_glued(i - 1) or not (before.isalnum() or before in ")%/" or before in DASHES)
        return (i - 1, True) if stands_free and not tokens.is_figure(i - 2) else (i, False)
    if sign in words.minus and before not in words.not_after and not tokens.is_figure(i - 2):
        return i - 1, True
    return i, False


def _currency_before(context: Context, i: int, floor: int, number: Number, at: int) -> tuple[Currency, int] | None:
    tokens, words = context.tokens, context.lexicon.amounts
    if not tokens.is_figure(at):
        return None
    is_plain = tokens.words[at].isdigit() and number.scale == 1
    if found := words.currencies.before(tokens, i, floor):
        currency, first = found
        if tokens.is_word(first) and not currency.is_sign:  # "euro 1.000,00", but not "Euro 2020"
            is_name = is_plain and (is_year(tokens.words[at]) or (tokens.raw[first][0].isupper() and number.value < 10))
            return None if is_name or currency.factor < 1 or tokens.words[first] in words.ordinary else found
        if tokens.is_word(first) and (tokens.is_glued(first) and tokens.words[first - 1] in ("'", ".")):
            return words.currencies.before(tokens, i, first + 1)  # "the country's $5"
        if i - first > 1 and tokens.words[first] in ("a", "s") and not tokens.is_glued(first + 1):
            return words.currencies.before(tokens, i, first + 1)  # "a $5 fee"
        if tokens.words[first] == "s" and (is_plain or tokens.raw[first] == "s"):
            return None  # "s/n 5"
        return None if is_plain and is_year(tokens.words[at]) and tokens.is_word(i - 1) else found
    if tokens.raw[i - 1] in words.rare_codes and i > floor and _is_sum(context, at, number):
        return Currency(tokens.raw[i - 1]), i - 1
    return None


def _is_sum(context: Context, at: int, number: Number) -> bool:
    return number.scale > 1 or (len(context.tokens.words[at]) > 4 and not context.tokens.words[at].isdigit())


def _repeat_in_figures(context: Context, number: Number) -> bool:
    """Takes the figure of "thirty (30) days" into the number. False where the two differ."""
    tokens = context.tokens
    i = number.end + 1
    if tokens.words[i - 1] == "(" and tokens.is_figure(i) and tokens.words[i + 1] == ")" and not number.needs_unit:
        repeated = read_number(context, i)
        number.end = i + 2
        return repeated is not None and repeated.value == abs(number.value)
    return True


def _add_scale(context: Context, number: Number, scales: dict[str, int]) -> bool:
    times = scales.get(context.tokens.words[number.end])
    if times and number.scale == 1:
        number.value, number.scale, number.end = number.value * times, times, number.end + 1
        return True
    return False


def _money(context: Context, first: int, number: Number, currency: Currency) -> Amount:
    """After its currency, a sum may have a letter for its scale, and the currency once more: $5m USD."""
    tokens = context.tokens
    word = tokens.words[number.end]
    if tokens.is_glued(number.end) or len(word) > 1 or tokens.raw[number.end] in ("M", "B", "K", "m"):
        _add_scale(context, number, context.lexicon.numbers.scale_letters)
    again = context.lexicon.amounts.currencies.at(tokens, context.lexicon.amounts.of.skip(tokens, number.end))
    if again and not tokens.is_figure(again[1]) and again[0].factor == 1 and tokens.is_word(again[1] - 1):
        members = FAMILIES[currency.name]["members"] if currency.name in FAMILIES else ()
        if again[0].name in (currency.name, *members) or again[0].name == "peso":
            currency, number.end = again
    return _priced(context, first, number, currency)


def _priced(context: Context, first: int, number: Number, currency: Currency) -> Amount:
    code, doubtful = context.conventions.currency(currency.name)
    return _amount(first, number, "money", currency.factor, code, doubtful)


def _amount(
    first: int, number: Number, kind: ValueKind, factor: Decimal = ONE, unit: str | None = None, doubtful: bool = False
) -> Amount:
    reading = Reading(first, number.end, kind, exact(number.value * factor), unit, number.ambiguous or doubtful)
    return Amount(reading, number, factor)


def _with_unit(context: Context, first: int, at: int, number: Number) -> Amount | None:
    tokens, words = context.tokens, context.lexicon.amounts
    i = tokens.after_hyphen(number.end)
    if number.scale > 1 or number.has_decimals:
        i = words.of.skip(tokens, i)
    if number.needs_unit and tokens.words[i] in words.ordinary:
        return None
    if percent := words.percent.at(tokens, i):
        factor, number.end = percent
        return _amount(first, number, "percent", factor)
    if duration := read_duration(context, first, number, i):
        return Amount(duration, number)
    if number.needs_unit and tokens.words[at] not in context.lexicon.numbers.articles and number.value == 1:
        return None  # "all", "otro": one of a unit of time alone
    if money := _money_after(context, first, at, number, i):
        return money
    if quantity := read_quantity(context, first, number, i):
        return Amount(quantity, number)
    if number.needs_unit:
        return None
    letter = tokens.raw[number.end]  # 10k and 1.5M, but not 3M or rule 10b
    if tokens.is_figure(at) and (
        letter == "k" or (number.has_decimals and (tokens.is_glued(number.end) or letter == "M"))
    ):
        _add_scale(context, number, context.lexicon.numbers.scale_letters)
    return _amount(first, number, "number")


def _money_after(context: Context, first: int, at: int, number: Number, i: int) -> Amount | None:
    tokens, words = context.tokens, context.lexicon.amounts
    times = context.lexicon.numbers.scale_letters.get(tokens.words[i]) if number.scale == 1 else None
    found = words.currencies.at(tokens, i)
    if times and not found and (found := words.currencies.at(tokens, words.of.skip(tokens, i + 1))):  # 5 M€
        if found[0].factor != 1 or tokens.is_figure(found[1]):
            return None
        number.value, number.scale = number.value * times, times
    if not found and tokens.raw[i] in words.rare_codes and _is_sum(context, at, number):
        found = Currency(tokens.raw[i]), i + 1
    if not found or not _is_currency_of(context, at, number, i, *found):
        return None
    currency, number.end = found
    if currency.factor == 1 and not _add_scale(context, number, context.lexicon.numbers.scales):
        _add_hundredths(context, number)
    return _priced(context, first, number, currency)


def _is_currency_of(context: Context, at: int, number: Number, i: int, currency: Currency, end: int) -> bool:
    tokens, conventions = context.tokens, context.conventions
    figure = tokens.words[at]
    if tokens.words[i] == "p":  # 6.3p, but not 1080p or a book of 245p.
        return (
            tokens.raw[i] == "p"
            and i == number.end
            and tokens.is_glued(i)
            and (number.value < 100 or number.has_decimals or conventions.mentions("£"))
        )
    if currency.name == "pound":
        return number.scale > 1000 or conventions.mentions("£", "sterling", "esterlina", "gbp")
    if number.needs_unit and currency.is_sign:
        return False
    if is_year(figure) and number.scale == 1 and (tokens.words[i] in context.lexicon.amounts.ordinary):
        return False  # "in 2019 won"
    if currency.is_sign and (tokens.is_figure(end) or tokens.words[end] == "("):  # whose is it in "2019 $5"?
        if not tokens.is_glued(end) and (tokens.is_glued(i) or tokens.words[end + 1] == tokens.words[i]):
            return not tokens.is_glued(end + 2) or not tokens.is_figure(end + 2)
        if tokens.words[end] == "(":
            return not tokens.is_glued(end)
        return tokens.is_word(i) and not is_year(figure) and not tokens.is_glued(end)
    return not (tokens.words[i] == "s" or (tokens.words[i] == "a" and not tokens.is_glued(i + 1)))


def _add_hundredths(context: Context, number: Number) -> None:
    """As in "12 euros con 30 céntimos" and "thirteen dollars forty-five"."""
    tokens, lexicon = context.tokens, context.lexicon
    joiner = tokens.words[number.end]
    is_point = joiner in lexicon.numbers.points
    i = number.end + (is_point or joiner in lexicon.numbers.joiners or joiner == ",")
    if number.has_decimals or not (part := read_integer(context, i, 1, 99)):
        return
    count, end = part
    named = lexicon.amounts.currencies.at(tokens, end)
    if named and named[0].factor == HUNDREDTH:
        end = named[1]
    elif (i > number.end and not is_point) or count < 10 or number.value >= 1000 or not _stands_alone(context, end):
        return
    number.value, number.end = number.value + (count * HUNDREDTH).copy_sign(number.value), end


def _stands_alone(context: Context, end: int) -> bool:
    """Whether the number before `end` has no scale, unit or month of its own."""
    tokens, lexicon, words = context.tokens, context.lexicon, context.lexicon.amounts
    word = tokens.words[words.of.skip(tokens, end)]
    lists = (words.currencies, words.percent, words.unit_names, words.unit_symbols, words.duration_names)
    if (tokens.is_glued(end) and word not in ".,;)") or word in lexicon.numbers.scales or word in lexicon.dates.months:
        return False
    return not any(names.at(tokens, end) for names in lists)
