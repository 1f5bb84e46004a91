"""A language's data file and the CLDR's names, made ready for looking up."""

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, NamedTuple

from babel import Locale
from babel.numbers import get_currency_name
from babel.units import format_unit

from corpus.values.tokens import Phrases, phrases, spellings, word_set
from corpus.words import words_of

ONE, HUNDREDTH = Decimal(1), Decimal("0.01")
VULGAR = {"½": Decimal("0.5"), "¼": Decimal("0.25"), "¾": Decimal("0.75"), "⅛": Decimal("0.125")}
_COMMON = words_of("common")
FAMILIES: Mapping[str, Mapping[str, list[str]]] = _COMMON["currencies"]["families"]
_NOT_MONEY = re.compile("XA[GU]|XP[DT]|XXX|XTS|XB.")  # metals, and codes for tests
_DURATION = re.compile(r"([\d.]*)(\w+)")
_TWO = 2  # of which the CLDR gives the plural


class Currency(NamedTuple):
    name: str  # an ISO 4217 code, or a family of currencies
    factor: Decimal = ONE
    is_sign: bool = False  # not a word, and so usual before its figure


class Numeral(NamedTuple):
    """A number word, or part of one. `cento` adds at the start of a number, and multiplies after `due`."""

    adds: int | None
    times: int | None


class NumberWords:
    def __init__(self, words: Mapping[str, Any]) -> None:
        self.decimal_comma: bool = words["decimal_comma"]
        self.joins_tens: bool = words.get("joins_tens", False)
        self.articles = word_set(words["articles"])
        self.joiners = word_set(words["joiners"])
        self.alternatives = word_set(words["alternatives"])
        self.points = word_set(words["points"])
        self.whole_parts = word_set(words.get("whole_parts", ()))
        self.over = word_set(words["over"])
        self.minus = word_set(words["minus"])
        self.pronouns = word_set(words["pronouns"])
        self.not_after = word_set(words["not_after"])
        self.not_before = word_set(words["not_before"])
        self.ranges = word_set(words["ranges"])
        self.between = word_set(words["between"])
        self.ordinals = {word: n for n, name in enumerate(words["ordinals"], 1) for word in spellings(name)}
        self.ordinal_endings = phrases(words["ordinal_endings"])
        self.halves = phrases(words["halves"])
        self.ones = phrases(words["articles"], words["wholes"])
        self.fractions = Phrases(
            (name, (int(denominator), bool(plural)))
            for denominator, names in words["fractions"].items()
            for plural, name in enumerate(names)
        )
        self.scales = by_word(words["scales"], int)
        self.scale_letters = by_word(_COMMON["scale_letters"], lambda power: 10 ** int(power))
        cardinals = by_word(words["cardinals"], int)
        self._numerals = {word: Numeral(cardinals.get(word), self.scales.get(word)) for word in cardinals | self.scales}
        self._elisions = {short: full for short, (full,) in words.get("elisions", {}).items()}
        longest_first = sorted(self._numerals, key=len, reverse=True)
        self._part = re.compile("|".join(longest_first)) if words.get("compounds") else None
        self.numerals = lru_cache(maxsize=50_000)(self._numerals_in)

    def _numerals_in(self, word: str) -> tuple[Numeral, ...]:
        if word in self._numerals:
            return (self._numerals[word],)
        if self._part is None or not self._part.match(word):
            return ()
        for short, full in self._elisions.items():
            word = word.replace(short, full)
        parts = self._part.findall(word)
        return tuple(self._numerals[part] for part in parts) if "".join(parts) == word else ()


class AmountWords:
    def __init__(self, words: Mapping[str, Any], locale: Locale) -> None:
        self.of = phrases(words["of"])
        self.per = phrases(words["per"], ["/"])
        self.powers = Phrases([(name, "2") for name in words["squared"]] + [(name, "3") for name in words["cubed"]])
        self.ordinary = word_set(words["ordinary"])
        self.declarations: list[str] = words["declarations"]
        self.working = word_set(words["working"])
        self.day_kinds = self.working | word_set(words["plain_days"])
        self.kinds_follow: bool = words["adjectives_follow"]
        percent = {"-2": ["%", "％"], "-3": ["‰"]}
        self.percent = Phrases([*_entries(percent, _power), *_entries(words["percent"], _power)])
        self.currency_names = list(_currency_names(words, locale))
        self.currencies = Phrases([*_currency_signs(), *self.currency_names])
        self.rare_codes = frozenset(code for code in map(str, locale.currencies) if not _NOT_MONEY.match(code))
        self.unit_names = Phrases([*_names(_COMMON["units"], locale), *_entries(words["units"], str)])
        unread = _COMMON["symbols"]["not_read"]
        self.unit_symbols = Phrases(
            (
                (sign, unit)
                for unit, (_, *signs) in _COMMON["units"].items()
                for sign in (unit, *signs)
                if sign not in unread
            ),
            exact=True,
        )
        self.doubtful_symbols = frozenset(_COMMON["symbols"]["doubtful"])
        durations = [*_names(_COMMON["durations"], locale), *_entries(words["durations"], str)]
        self.duration_names = Phrases((name, _duration(key)) for name, key in durations)
        self.plural_times = word_set(name for name, _ in list(_names(_COMMON["durations"], locale))[1::2])
        self.duration_symbols = {
            sign: _duration(key) for key, (_, *signs) in _COMMON["durations"].items() for sign in signs
        }


class DateWords:
    def __init__(self, words: Mapping[str, Any], locale: Locale, numbers: NumberWords) -> None:
        self.day_first: bool = words["day_first"]
        self.of = phrases(words["of"])
        self.year_cues = word_set(words["year_cues"])
        self.ordinary = word_set(words["ordinary"])
        self.ordinals = numbers.ordinals | by_word(words["ordinals"], int)
        self.months = {
            word: number
            for width in ("abbreviated", "wide")
            for number, name in locale.months["format"][width].items()
            for word in spellings(name.rstrip("."))
        }
        self.months |= by_word(words["months"], int)
        self.feasts = Phrases(_entries(words["feasts"], str))
        self.weekdays = word_set(locale.days["format"]["wide"].values())


class TimeWords:
    def __init__(self, words: Mapping[str, Any]) -> None:
        self.at = phrases(words["at"])
        self.oclock = phrases(words["oclock"])
        self.past = phrases(words["past"])
        self.to = phrases(words["to"])
        self.less = phrases(words.get("less", ()))
        self.quarter = phrases(words["quarter"])
        self.named = by_word({"12": words["noon"], "0": words["midnight"]}, int)
        self.meridiems = Phrases(_entries({"morning": _COMMON["time"]["am"], "evening": _COMMON["time"]["pm"]}, str))
        self.day_parts = Phrases(_entries({part: words[part] for part in ("morning", "evening", "night")}, str))
        cues = (self.oclock, self.past, self.to, self.less, self.meridiems, self.day_parts)
        self.after_figure = {":", *self.named, *(word for names in cues for word in names.firsts)}
        self.zones = frozenset(_COMMON["time"]["zones"])


class Lexicon:
    def __init__(self, language: str) -> None:
        words, locale = words_of(language), Locale(language)
        self.language = language
        self.numbers = NumberWords(words["numbers"])
        self.amounts = AmountWords(words["amounts"], locale)
        self.dates = DateWords(words["dates"], locale, self.numbers)
        self.times = TimeWords(words["times"])
        self.labels = word_set(words["labels"]["names"], ["§", "#", "№", "¶"])
        self.streets = word_set(words["labels"]["streets"])
        self.bibliography = word_set(words["sections"]["references"])
        numbers, amounts, dates, times = self.numbers, self.amounts, self.dates, self.times
        openers = (dates.feasts, numbers.halves, numbers.ones, times.quarter)
        # Words that start a value only before one of `second_words`. Articles make these most of the places tried.
        self.weak_words = {*dates.ordinals, *(word for names in openers for word in names.firsts)} - numbers.pronouns
        units = (amounts.currencies, amounts.unit_names, amounts.duration_names, amounts.percent, numbers.fractions)
        self.second_words = {word for names in (*units, dates.of, times.past, times.to) for word in names.firsts}
        self.second_words |= {
            words[1] for names in openers for own in names.firsts.values() for words, _ in own if words[1:]
        }
        self.second_words |= numbers.whole_parts | amounts.day_kinds | {"-", ","}
        self._first_words = {*dates.months, *times.named, *VULGAR, *self.weak_words}
        self.may_start = lru_cache(maxsize=50_000)(self._may_start)

    def _may_start(self, word: str) -> bool:
        """Whether a value may be found at this token. Signs and cues before it are found by looking back."""
        return "0" <= word[-1:] <= "9" or word in self._first_words or bool(self.numbers.numerals(word))


lexicon_of = cache(Lexicon)


def by_word(table: Mapping[str, list[str]], meaning: Callable[[str], Any]) -> dict[str, Any]:
    return {word: value for name, value in _entries(table, meaning) for word in spellings(name)}


def _entries(table: Mapping[str, list[str]], meaning: Callable[[str], Any]) -> Iterator[tuple[str, Any]]:
    return ((name, meaning(key)) for key, names in table.items() for name in names)


def _power(exponent: str) -> Decimal:
    return ONE.scaleb(int(exponent))


def _duration(key: str) -> tuple[Decimal, str]:
    ((factor, designator),) = _DURATION.findall(key)
    return Decimal(factor or 1), designator


def _names(table: Mapping[str, list[str]], locale: Locale) -> Iterator[tuple[str, str]]:
    for key, (name, *_) in table.items():
        for count in (1, _TWO) if name != "-" else ():
            yield format_unit(count, name, "long", locale=locale).removeprefix(str(count)).strip(), key


def _currency_signs() -> Iterator[tuple[str, Currency]]:
    currencies = _COMMON["currencies"]
    for code in currencies["codes"]:
        yield code, Currency(code.upper(), is_sign=True)
    for code in ("EUR", "USD", "GBP", "SEK", "NOK", "DKK", "CHF", "AUD", "CAD", "JPY"):  # in which "MEUR" is a custom
        for letter, power in (("k", "3"), ("t", "3"), ("m", "6")):
            yield letter + code, Currency(code, _power(power), is_sign=True)
    yield from _entries(currencies["signs"], lambda code: Currency(code, is_sign=True))
    for family, traits in FAMILIES.items():
        for sign in traits.get("signs", ()):
            yield sign, Currency(family, HUNDREDTH if family == "cent" else ONE, is_sign=family != "cent")


def _currency_names(words: Mapping[str, Any], locale: Locale) -> Iterator[tuple[str, Currency]]:
    for code in sorted(map(str, locale.currencies), reverse=True):
        for count in (1, _TWO) if not _NOT_MONEY.match(code) else ():
            name = get_currency_name(code, count, locale)
            if "(" not in name and name != code and (" " in name or code == "EUR"):
                yield name, Currency(code)
    yield from _entries(words["currencies"], Currency)
    yield from _entries(words["hundredths"], lambda name: Currency(name, HUNDREDTH))
