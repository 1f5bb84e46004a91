"""Builds lookup tables from a language's data file and from the names in the Unicode CLDR."""

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, NamedTuple

from babel import Locale
from babel.numbers import get_currency_name
from babel.units import format_unit

from corpus.values.tokens import DASHES, PhraseLookup, phrase_set, spellings, word_set
from corpus.words import load_words

ONE, HUNDREDTH = Decimal(1), Decimal("0.01")
UNICODE_FRACTIONS = {"½": Decimal("0.5"), "¼": Decimal("0.25"), "¾": Decimal("0.75"), "⅛": Decimal("0.125")}
_COMMON = load_words("common")
CURRENCY_FAMILIES: Mapping[str, Mapping[str, list[str]]] = _COMMON["currencies"]["families"]
_NOT_MONEY = re.compile("XA[GU]|XP[DT]|XXX|XTS|XB.")  # These ISO 4217 codes are metals and test codes.
_DURATION = re.compile(r"([\d.]*)(\w+)")
_SINGULAR_AND_PLURAL = (1, 2)  # These counts make the CLDR give both forms of a name.
# Writers often put a scale letter before these codes, as in "MEUR" and "TSEK".
_CODES_WITH_SCALE_PREFIX = ("EUR", "USD", "GBP", "SEK", "NOK", "DKK", "CHF", "AUD", "CAD", "JPY")
_SCALE_PREFIXES = (("k", "3"), ("t", "3"), ("m", "6"))  # Each letter comes with its power of ten.


class Currency(NamedTuple):
    name: str  # This is an ISO 4217 code, or a currency family such as "dollar".
    factor: Decimal = ONE
    is_symbol: bool = False  # A symbol or a code, unlike a word, usually comes before its number.


class Numeral(NamedTuple):
    """A number word, or a part of one. `cento` is added at the start of a number, but multiplies after `due`."""

    addend: int | None
    multiplier: int | None


class NumberWords:
    def __init__(self, words: Mapping[str, Any]) -> None:
        self.decimal_comma: bool = words["decimal_comma"]
        self.joins_tens: bool = words.get("joins_tens", False)
        self.articles = word_set(words["articles"])
        self.joiners = word_set(words["joiners"])
        self.alternatives = word_set(words["alternatives"])
        self.decimal_points = word_set(words["points"])
        self.whole_parts = word_set(words.get("whole_parts", ()))
        self.over = word_set(words["over"])
        self.minus = word_set(words["minus"])
        self.pronouns = word_set(words["pronouns"])
        self.not_after = word_set(words["not_after"])
        self.not_before = phrase_set(words["not_before"])
        self.before_counts = word_set(words.get("before_counts", ()))
        self.determiners = word_set(words.get("determiners", ()))
        self.plurals = tuple(words.get("plural_endings", ()))
        self.ranges = word_set(words["ranges"])
        self.links = self.ranges | self.joiners | self.alternatives
        self.between = word_set(words["between"])
        self.ordinals = {word: n for n, name in enumerate(words["ordinals"], 1) for word in spellings(name)}
        self.ordinal_endings = phrase_set(words["ordinal_endings"])
        self.halves = phrase_set(words["halves"])
        self.words_for_one = phrase_set(words["articles"], words["wholes"])
        self.fractions = PhraseLookup(
            (name, (int(denominator), bool(plural)))
            for denominator, names in words["fractions"].items()
            for plural, name in enumerate(names)
        )
        self.scales = index_by_word(words["scales"], int)
        self.scale_letters = index_by_word(_COMMON["scale_letters"], lambda power: 10 ** int(power))
        cardinals = index_by_word(words["cardinals"], int)
        self._numerals = {word: Numeral(cardinals.get(word), self.scales.get(word)) for word in cardinals | self.scales}
        self._elisions = {short: full for short, (full,) in words.get("elisions", {}).items()}
        longest_first = sorted(self._numerals, key=len, reverse=True)
        self._compound_part = re.compile("|".join(longest_first)) if words.get("compounds") else None
        self.numerals = lru_cache(maxsize=50_000)(self._split_numerals)

    def _split_numerals(self, word: str) -> tuple[Numeral, ...]:
        """Split a word into numerals. The result is empty if the word is not a number word."""
        if word in self._numerals:
            return (self._numerals[word],)
        if self._compound_part is None or not self._compound_part.match(word):
            return ()
        for short, full in self._elisions.items():
            word = word.replace(short, full)
        parts = self._compound_part.findall(word)
        return tuple(self._numerals[part] for part in parts) if "".join(parts) == word else ()


class AmountWords:
    def __init__(self, words: Mapping[str, Any], locale: Locale) -> None:
        self.of = phrase_set(words["of"])
        self.per = phrase_set(words["per"], ["/"])
        self.powers = PhraseLookup(
            [(name, "2") for name in words["squared"]] + [(name, "3") for name in words["cubed"]]
        )
        self.common_words = word_set(words["ordinary"])
        self.land_cues: list[str] = words.get("land_cues", [])
        self.priced_items = word_set(words.get("priced_items", ()))
        self.not_before_durations = word_set(words.get("not_before_durations", ()))
        self.declarations: list[str] = words["declarations"]
        self.peso_cues: list[str] = words.get("peso_cues", [])
        self.working = word_set(words["working"])
        self.day_adjectives = self.working | word_set(words["plain_days"])
        self.adjectives_follow: bool = words["adjectives_follow"]
        percent = {"-2": ["%", "％"], "-3": ["‰"]}
        self.percent = PhraseLookup(
            [*_invert_table(percent, _power_of_ten), *_invert_table(words["percent"], _power_of_ten)]
        )
        self.currency_names = list(_currency_names(words, locale))
        self.currencies = PhraseLookup([*_currency_symbols(), *self.currency_names])
        self.rare_codes = frozenset(code for code in map(str, locale.currencies) if not _NOT_MONEY.match(code))
        self.unit_names = PhraseLookup(
            [*_cldr_unit_names(_COMMON["units"], locale), *_invert_table(words["units"], str)]
        )
        ignored_symbols = _COMMON["symbols"]["not_read"]
        self.unit_symbols = PhraseLookup(
            (
                (symbol, unit)
                for unit, (_, *symbols) in _COMMON["units"].items()
                for symbol in (unit, *symbols)
                if symbol not in ignored_symbols
            ),
            case_sensitive=True,
        )
        self.ambiguous_symbols = frozenset(_COMMON["symbols"]["doubtful"])
        durations = [*_cldr_unit_names(_COMMON["durations"], locale), *_invert_table(words["durations"], str)]
        self.duration_names = PhraseLookup((name, _parse_duration_key(key)) for name, key in durations)
        self.plural_durations = word_set(name for name, _ in list(_cldr_unit_names(_COMMON["durations"], locale))[1::2])
        self.duration_symbols = {
            symbol: _parse_duration_key(key)
            for key, (_, *symbols) in _COMMON["durations"].items()
            for symbol in symbols
        }
        lookups = (self.of, self.powers, self.percent, self.currencies, self.unit_names, self.unit_symbols)
        # A unit, a scale letter or a bracket around a unit starts with one of these tokens.
        self.unit_starts = word_set(
            *(lookup.by_first_word for lookup in (*lookups, self.duration_names)),
            [*self.rare_codes, *self.duration_symbols, *self.day_adjectives, *"([<{"],
            *_COMMON["scale_letters"].values(),
        )


class DateWords:
    def __init__(self, words: Mapping[str, Any], locale: Locale, numbers: NumberWords) -> None:
        self.day_first: bool = words["day_first"]
        self.of = phrase_set(words["of"])
        self.links = numbers.links | DASHES | word_set(words.get("links", ()), [",", "&"])
        self.year_prefixes = word_set(words.get("year_prefixes", ()))
        self.as_at = word_set(words.get("as_at", ()))
        self.range_openers = phrase_set(words.get("range_openers", ()))
        self.year_cues = word_set(words["year_cues"])
        self.common_words = word_set(words["ordinary"])
        self.ordinals = numbers.ordinals | index_by_word(words["ordinals"], int)
        self.months = {
            word: number
            for width in ("abbreviated", "wide")
            for number, name in locale.months["format"][width].items()
            for word in spellings(name.rstrip("."))
        }
        self.months |= index_by_word(words["months"], int)
        self.holidays = PhraseLookup(_invert_table(words["feasts"], str))
        self.weekdays = word_set(locale.days["format"]["wide"].values())
        # A number starts a date only if one of these tokens, or another number, follows it.
        self.after_number = {*self.links, *self.months, *self.of.by_first_word, "/", "."}
        self.after_number.update(numbers.ordinal_endings.by_first_word)


class TimeWords:
    def __init__(self, words: Mapping[str, Any]) -> None:
        self.hour_cues = phrase_set(words["at"])
        self.oclock = phrase_set(words["oclock"])
        self.past = phrase_set(words["past"])
        self.to = phrase_set(words["to"])
        self.minus = phrase_set(words.get("less", ()))
        self.quarter = phrase_set(words["quarter"])
        self.named_hours = index_by_word({"12": words["noon"], "0": words["midnight"]}, int)
        self.meridiems = PhraseLookup(
            _invert_table({"morning": _COMMON["time"]["am"], "evening": _COMMON["time"]["pm"]}, str)
        )
        self.day_parts = PhraseLookup(
            _invert_table({part: words[part] for part in ("morning", "evening", "night")}, str)
        )
        cues = (self.oclock, self.past, self.to, self.minus, self.meridiems, self.day_parts)
        self.after_number = {":", *self.named_hours, *(word for names in cues for word in names.by_first_word)}
        self.zones = frozenset(_COMMON["time"]["zones"])


class ValueLexicon:
    """All the words that the parsers need for one language. Use `load_lexicon`, which caches it."""

    def __init__(self, language: str) -> None:
        words, locale = load_words(language), Locale(language)
        self.language = language
        self.numbers = NumberWords(words["numbers"])
        self.amounts = AmountWords(words["amounts"], locale)
        self.dates = DateWords(words["dates"], locale, self.numbers)
        self.times = TimeWords(words["times"])
        self.identifier_cues = word_set(words["labels"]["names"], ["§", "#", "№", "¶"])
        self.spelled_identifier_cues = word_set(words["labels"].get("before_words", ()))
        self.streets = word_set(words["labels"]["streets"])
        self.bibliography = word_set(words["sections"]["references"])
        numbers, amounts, dates, times = self.numbers, self.amounts, self.dates, self.times
        opening_phrases = (dates.holidays, numbers.halves, numbers.words_for_one, times.quarter)
        # A weak word starts a value only if one of `second_words` follows it. This test saves much time, because
        # articles are weak words, and they are most of the tokens at which a value could start.
        self.weak_words = {
            *dates.ordinals,
            *(word for names in opening_phrases for word in names.by_first_word),
        } - numbers.pronouns
        units = (amounts.currencies, amounts.unit_names, amounts.duration_names, amounts.percent, numbers.fractions)
        self.second_words = {word for names in (*units, dates.of, times.past, times.to) for word in names.by_first_word}
        self.second_words |= {
            phrase[1]
            for names in opening_phrases
            for entries in names.by_first_word.values()
            for phrase, _ in entries
            if phrase[1:]
        }
        self.second_words |= numbers.whole_parts | amounts.day_adjectives | {"-", ","}
        self._first_words = {*dates.months, *times.named_hours, *UNICODE_FRACTIONS, *self.weak_words}
        self.may_start = lru_cache(maxsize=50_000)(self._may_start)

    def _may_start(self, word: str) -> bool:
        """Return whether a value may start at this token. Parsers look back for the symbols and cues before it."""
        return "0" <= word[-1:] <= "9" or word in self._first_words or bool(self.numbers.numerals(word))


load_lexicon = cache(ValueLexicon)


def index_by_word(table: Mapping[str, list[str]], convert_key: Callable[[str], Any]) -> dict[str, Any]:
    """Invert a table of word lists, so that each spelling of a word maps to the converted key of its list."""
    return {word: value for name, value in _invert_table(table, convert_key) for word in spellings(name)}


def _invert_table(table: Mapping[str, list[str]], convert_key: Callable[[str], Any]) -> Iterator[tuple[str, Any]]:
    return ((name, convert_key(key)) for key, names in table.items() for name in names)


def _power_of_ten(exponent: str) -> Decimal:
    return ONE.scaleb(int(exponent))


def _parse_duration_key(key: str) -> tuple[Decimal, str]:
    """Split a key such as "10Y" into its factor and its ISO 8601 designator."""
    ((factor, designator),) = _DURATION.findall(key)
    return Decimal(factor or 1), designator


def _cldr_unit_names(table: Mapping[str, list[str]], locale: Locale) -> Iterator[tuple[str, str]]:
    """Yield the singular and then the plural CLDR name of each unit, each with the unit's key."""
    for key, (name, *_) in table.items():
        if name == "-":  # The CLDR has no name for this unit.
            continue
        for count in _SINGULAR_AND_PLURAL:
            yield format_unit(count, name, "long", locale=locale).removeprefix(str(count)).strip(), key


def _currency_symbols() -> Iterator[tuple[str, Currency]]:
    currencies = _COMMON["currencies"]
    for code in currencies["codes"]:
        yield code, Currency(code.upper(), is_symbol=True)
    for code in _CODES_WITH_SCALE_PREFIX:
        for letter, power in _SCALE_PREFIXES:
            yield letter + code, Currency(code, _power_of_ten(power), is_symbol=True)
    yield from _invert_table(currencies["signs"], lambda code: Currency(code, is_symbol=True))
    for family, definition in CURRENCY_FAMILIES.items():
        for symbol in definition.get("signs", ()):
            yield symbol, Currency(family, HUNDREDTH if family == "cent" else ONE, is_symbol=family != "cent")


def _currency_names(words: Mapping[str, Any], locale: Locale) -> Iterator[tuple[str, Currency]]:
    for code in sorted(map(str, locale.currencies), reverse=True):
        if _NOT_MONEY.match(code):
            continue
        for count in _SINGULAR_AND_PLURAL:
            name = get_currency_name(code, count, locale)
            if "(" not in name and name != code and (" " in name or code == "EUR"):
                yield name, Currency(code)
    yield from _invert_table(words["currencies"], Currency)
    yield from _invert_table(words["hundredths"], lambda name: Currency(name, HUNDREDTH))
