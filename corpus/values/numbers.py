"""Reads one number, in figures, in words or in both: `1.250,5`, `dos mil y media`, `3 hundred`."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from corpus.values.conventions import Conventions
from corpus.values.lexicon import VULGAR, Numeral
from corpus.values.reading import Context

MAX_FIGURE = 26  # characters; Decimal is exact up to 28 digits
MAX_NUMERALS = 40  # in one number; 999,999,999,999,999 has 24
HALF = Decimal("0.5")
_SHAPE = re.compile(r"([1-9]\d{0,2}([.,'])(?:\d{3}\2)*\d{3}|[1-9]\d?(,)(?:\d\d,)+\d{3}|\d*)(?:([.,'])(\d+))?")


@dataclass(slots=True)
class Number:
    value: Decimal
    end: int
    scale: int = 1  # of its last word, as in "2.5 million"
    ambiguous: bool = False
    needs_unit: bool = False  # an article, or "half"
    is_inexact: bool = False  # a third has no exact decimal, and so no value

    @property
    def has_decimals(self) -> bool:
        return self.value != self.value.to_integral_value()


def figure_value(figure: str, conventions: Conventions) -> tuple[Decimal, bool] | None:
    """The value of digits with separators, and whether it is ambiguous."""
    if len(figure) > MAX_FIGURE:
        return None
    if figure.isdigit():
        return Decimal(figure), False
    if not (shape := _SHAPE.fullmatch(figure)):
        return None
    whole, group, lakh, mark, decimals = shape.groups()
    group = group or lakh
    if mark and mark == group:
        return None
    if group and group != "'" and not mark and whole.count(group) == 1:  # 1,250
        comma, ambiguous = conventions.decimal_comma
        return Decimal(whole.replace(group, "." if comma == (group == ",") else "")), ambiguous
    return Decimal(f"{whole.replace(group, '') if group else whole or 0}.{decimals or 0}"), False


def read_number(context: Context, i: int) -> Number | None:
    tokens, words = context.tokens, context.lexicon.numbers
    if tokens.is_figure(i):
        number = _figure(context, i)
        if number is None or not tokens.is_word(tokens.after_hyphen(number.end)):
            return number
    elif tokens.words[i] in VULGAR:
        number = Number(VULGAR[tokens.words[i]], i + 1)
    elif (quarter := context.lexicon.times.quarter.at(tokens, i)) and tokens.words[quarter[1]] in words.scales:
        number = Number(HALF / 2, quarter[1])
    elif half := words.halves.at(tokens, i):
        number = Number(HALF, half[1], needs_unit=True)
    elif one := words.ones.at(tokens, i):
        after = tokens.words[one[1]]  # "uno studio" has an article, and "uno e mezzo" a number
        is_number = tokens.words[i] in words.pronouns and (not after.isalpha() or after in words.joiners | words.over)
        number = Number(Decimal(1), one[1], needs_unit=not is_number)
    elif (first := words.numerals(tokens.words[i])) and first[0].adds is not None:
        number = _cardinal(context, i, None)
        if number is None:
            return None
        _add_decimals(context, number)
    else:
        return None
    if number.scale == 1:
        _add_fraction(context, number, i)
        number = _scaled(context, number)
    if number.scale > 1:
        _add_fraction(context, number, i)
    return number if number.value.adjusted() < MAX_FIGURE else None


def read_integer(context: Context, i: int, low: int, high: int) -> tuple[int, int] | None:
    """A whole number within bounds, such as a day or an hour, with its end."""
    word = context.tokens.words[i]
    if word.isdecimal() and word.isascii():
        return (int(word), i + 1) if len(word) <= len(str(high)) and low <= int(word) <= high else None
    number = _cardinal(context, i, None) if context.lexicon.numbers.numerals(word) else None
    return (int(number.value), number.end) if number and low <= number.value <= high else None


def _figure(context: Context, i: int) -> Number | None:
    tokens = context.tokens
    figure, end = tokens.words[i], i + 1
    if len(figure) <= 3 and figure.isdigit() and figure[0] != "0" and _is_group(tokens.words[end]):  # 40 000
        while end - i < 6 and _is_group(tokens.words[end]) and figure.isdigit():
            figure, end = figure + tokens.words[end], end + 1
        is_row = tokens.is_figure(i - 1) or tokens.is_figure(end)  # of a table that was read as text
        if is_row or (context.conventions.groups_with_commas and tokens.words[i + 1][0] != "0"):
            figure, end = tokens.words[i], i + 1
    if not (found := figure_value(figure, context.conventions)):
        return None
    number = Number(found[0], end, ambiguous=found[1])
    if tokens.words[end] in VULGAR:
        number.value, number.end = number.value + VULGAR[tokens.words[end]], end + 1
    elif fraction := _slashed(context, i):
        number.value, number.end = fraction, i + 3
    elif figure.isdigit() and (fraction := _slashed(context, end)):
        number.value, number.end = number.value + fraction, end + 3
    return number


def _is_group(word: str) -> bool:
    return word[:3].isdigit() and word.isascii() and (len(word) == 3 or (len(word) > 4 and word[3] in ".,"))


def _slashed(context: Context, i: int) -> Decimal | None:
    above, slash, below, after = context.tokens.words[i : i + 4]
    if slash not in ("/", "⁄") or below not in ("2", "4", "5", "8", "16") or after == "/":
        return None
    return Decimal(above) / int(below) if above in ("1", "2", "3", "4", "5", "7") and int(above) < int(below) else None


def _scaled(context: Context, number: Number) -> Number:
    following = context.lexicon.numbers.numerals(context.tokens.words[context.tokens.after_hyphen(number.end)])
    if following and following[0].times and (scaled := _cardinal(context, number.end, number)):
        return scaled
    return number


class _Sum:
    """A number in the making. Each term fits into the zeros of the one before it."""

    def __init__(self, terms: list[Decimal]) -> None:
        self.terms, self.rooms, self.scale = terms, [0] * len(terms), 1

    def take(self, numeral: Numeral) -> bool:
        if numeral.times and self.terms and self._multiply(numeral.times):
            return True
        if numeral.adds is None or (self.terms and not 0 < numeral.adds < self.rooms[-1]):
            return False
        self.add(Decimal(numeral.adds), _room_in(numeral.adds))
        self.scale = numeral.times or 1
        return True

    def add(self, term: Decimal, room: int) -> None:
        self.terms.append(term)
        self.rooms.append(room)
        self.scale = 1

    def _multiply(self, times: int) -> bool:
        first = len(self.terms) - 1
        while first and self.terms[first - 1] < times:
            first -= 1
        product = sum(self.terms[first:], Decimal(0)) * times
        is_added = self.scale >= times > 12 or self.terms[-1] >= times == 100  # as in "millecento"
        if is_added or (first and product >= self.rooms[first - 1]):
            return False
        self.terms[first:], self.rooms[first:], self.scale = [product], [times if times > 12 else 0], times
        return True


def _room_in(number: int) -> int:
    return next((room for room in (1000, 100, 10) if number > 10 and number % room == 0), 0)


def _cardinal(context: Context, i: int, start: Number | None) -> Number | None:
    """Number words from `i`, which may go on from a figure."""
    tokens, words = context.tokens, context.lexicon.numbers
    total = _Sum([start.value] if start else [])
    number = before_term = None
    for _ in range(MAX_NUMERALS):
        at = tokens.after_hyphen(i) if total.terms else i
        joined = bool(total.terms) and tokens.words[at] in words.joiners
        at += joined or (not start and total.scale >= 1000 and _goes_on_after_comma(context, at, total.scale))
        numerals, room = words.numerals(tokens.words[at]), total.rooms[-1] if total.rooms else 0
        if joined and not _joins(context, at, room, numerals):
            break
        if total.scale > 1:
            before_term = number
        if numerals:
            if not all(map(total.take, numerals)):
                # "two million and three million": the three belongs to the next number
                return before_term if before_term and numerals[0].adds is None else number
        elif total.scale > 1 and (term := _figure_term(context, at, room, joined)):
            total.add(term, 0)
        else:
            break
        i = at + 1
        number = Number(sum(total.terms, Decimal(0)), i, total.scale, bool(start and start.ambiguous))
    if start and not start.needs_unit and number and before_term and number.scale == 1 and before_term.scale > 1000:
        return before_term  # "$5 million two years ago"
    return number


def _joins(context: Context, i: int, room: int, numerals: tuple[Numeral, ...]) -> bool:
    """Whether the word after "and" goes on with the same number."""
    tokens, words = context.tokens, context.lexicon.numbers
    if room == 10:
        return words.joins_tens and bool(numerals)
    if numerals and (numerals[0].adds is None or tokens.words[i] in words.articles):
        return False
    return not words.fractions.at(tokens, tokens.after_hyphen(i + 1))


def _goes_on_after_comma(context: Context, i: int, scale: int) -> bool:
    """As in "one million, five hundred thousand", and not in "ten thousand, five of whom"."""
    tokens, words = context.tokens, context.lexicon.numbers
    if tokens.words[i] != ",":
        return False
    for _ in range(2):  # "twenty-five thousand"
        if not words.numerals(tokens.words[i := i + 1]) or tokens.words[i] in words.articles:
            return False
        i = tokens.after_hyphen(i + 1) - 1
        if times := words.scales.get(tokens.words[i + 1]):
            return bool(times < scale)
    return False


def _figure_term(context: Context, i: int, room: int, joined: bool) -> Decimal | None:
    """The 300 of "2 millones 300 mil", and the 21 of "3 hundred and 21"."""
    word, times = context.tokens.words[i], context.lexicon.numbers.scales.get(context.tokens.words[i + 1])
    if word.isascii() and word.isdigit() and len(word) <= 3 and (times or (joined and room == 100)):
        return Decimal(word) if 0 < int(word) * (times or 1) < room else None
    return None


def _add_decimals(context: Context, number: Number) -> None:
    """After "point": digit by digit, or as one number."""
    tokens = context.tokens
    if tokens.words[number.end] not in context.lexicon.numbers.points:
        return
    digits, i = "", number.end + 1
    while len(digits) < 9 and tokens.words[i] not in context.lexicon.numbers.articles:
        part = _cardinal(context, i, None)
        if part and part.scale > 1000 and not int(part.value) % part.scale:  # "two point five million"
            digits, i = digits + str(int(part.value / part.scale)), part.end - 1
            break
        if part is None:
            break
        digits, i = digits + str(int(part.value)), part.end
    if digits and not context.lexicon.numbers.fractions.at(tokens, i):
        number.value, number.end, number.scale = number.value + Decimal(f"0.{digits}"), i, 1


def _add_fraction(context: Context, number: Number, first: int) -> None:
    """As in "three quarters", "two and a half" and "dos enteros y cinco centésimas"."""
    tokens, words, amounts = context.tokens, context.lexicon.numbers, context.lexicon.amounts
    if not tokens.is_figure(first) and (fraction := _fraction(context, number) or _over(context, number)):
        after = amounts.of.skip(tokens, fraction.end)
        if not number.needs_unit or tokens.words[after] in words.scales or amounts.percent.at(tokens, after):
            number.value, number.end, number.is_inexact = fraction.value, fraction.end, fraction.is_inexact
            number.scale, number.needs_unit, number.ambiguous = 1, False, fraction.ambiguous
            _skip_to_scale(context, number)
        return
    i = number.end
    has_whole = tokens.words[i] in words.whole_parts
    if has_whole:
        i = number.end = i + 1
        number.needs_unit = False
    is_joined = (
        tokens.words[i] in words.joiners or tokens.words[i] in words.points or (has_whole and tokens.words[i] == ",")
    )
    if (is_joined or has_whole) and not number.needs_unit and (part := read_fraction(context, i + is_joined)):
        scale = number.scale if number.scale != 100 else 1  # a million and a half, but a hundred and a half
        if part.value < 1:
            number.value, number.end, number.is_inexact = number.value + part.value * scale, part.end, part.is_inexact


def _over(context: Context, above: Number) -> Number | None:
    """As in "uno su venti", where no word follows."""
    if context.tokens.words[above.end] not in context.lexicon.numbers.over:
        return None
    below = read_integer(context, above.end + 1, int(above.value) + 1, 10**6)
    return _ratio(above.value, *below) if below and not context.tokens.is_word(below[1]) else None


def _ratio(above: Decimal, below: int, end: int, ambiguous: bool = False) -> Number:
    is_inexact = bool(10**12 % (Fraction(above) / below).denominator)
    return Number(above / below, end, ambiguous=ambiguous, is_inexact=is_inexact)


def read_fraction(context: Context, i: int) -> Number | None:
    tokens, words = context.tokens, context.lexicon.numbers
    if half := words.halves.at(tokens, i):
        return Number(HALF, half[1])
    above = Number(Decimal(1), i + 1) if tokens.words[i] in words.articles else _cardinal(context, i, None)
    return _fraction(context, above) if above else None


def _fraction(context: Context, above: Number) -> Number | None:
    i = context.tokens.after_hyphen(above.end)
    if not (found := context.lexicon.numbers.fractions.at(context.tokens, i)):
        return None
    (below, is_plural), end = found
    if is_plural == (above.value == 1) or (below == 4 and above.value not in (1, 3)):  # four quarters are a year
        return None
    return _ratio(above.value, below, end, ambiguous=below == 4 and i == above.end)


def _skip_to_scale(context: Context, number: Number) -> None:
    """Past the "of a" in "three quarters of a million"."""
    tokens, words = context.tokens, context.lexicon.numbers
    i = words.ones.skip(tokens, context.lexicon.amounts.of.skip(tokens, number.end))
    if tokens.words[i] in words.scales:
        number.end, number.ambiguous = i, False
