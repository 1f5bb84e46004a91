"""Infers how one document writes numbers, dates and currencies.

Each convention is computed only when a value first needs it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from corpus.values.lexicon import CURRENCY_FAMILIES, ValueLexicon
from corpus.words import multilingual

MAJORITY_RATIO = 4  # One style wins if it is more than this many times as frequent as the other.
# For speed, each pattern starts at the separator, which is rare, and not at a digit, which is common.
_DECIMAL_SEPARATOR = r"{0}(?<=\d{0})(?:(?<=\d{1}\d{{3}}{0})\d|\d\d?(?= ?[%€])|(?<=\b0{0})\d|(?<=[$€£]\d{0})\d\d\b)"
_THOUSANDS_SEPARATOR = r"{1}(?<=\d{1})(?<!\d{{4}}{1})(?<!{1}\d{{3}}{1})\d{{3}}{1}\d{{3}}(?!\d|{1}\d\d?\b)"
_POINT_STYLE, _COMMA_STYLE = (
    [re.compile(pattern.format(*separators)) for pattern in (_DECIMAL_SEPARATOR, _THOUSANDS_SEPARATOR)]
    for separators in ((r"\.", ","), (",", r"\."))
)
_GROUPED = re.compile(r"[.,](?<=\d.)\d{3}\b")
_NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?![\d/-])")
_DAY_MONTH_LINK = "|".join(map(re.escape, multilingual("values", "between_day_and_month")))
# These substrings are counted to find a document's main currency. The keys are codes or currency families.
_CURRENCY_MARKERS = {
    "dollar": ("$",),
    "EUR": ("€", " eur ", *(f" {name}" for name in multilingual("values", "euro_names"))),
    "GBP": ("£",),
    "yen": ("¥",),
    "INR": ("₹",),
}


class ConventionGuess(NamedTuple):
    """The answer to a yes-or-no question about a document's conventions."""

    answer: bool
    ambiguous: bool


class DocumentConventions:
    def __init__(self, texts: Sequence[str], lexicon: ValueLexicon) -> None:
        """Take the texts of those blocks of the document that are in the lexicon's language."""
        self._texts, self.lexicon = texts, lexicon
        self._currencies: dict[str, tuple[str | None, bool]] = {}
        self._mentions: dict[str, bool] = {}

    @cached_property
    def decimal_comma(self) -> ConventionGuess:
        """Return whether the comma is the decimal separator, so that 1,250 is one and a quarter."""
        commas, points = (
            sum(len(pattern.findall(self._text)) for pattern in style) for style in (_COMMA_STYLE, _POINT_STYLE)
        )
        return _vote(commas, points) or ConventionGuess(self.lexicon.numbers.decimal_comma, bool(commas or points))

    @cached_property
    def groups_digits(self) -> bool:
        """Return whether the document uses thousands separators. If so, a long run of digits is an identifier."""
        return bool(_GROUPED.search(self._text))

    @property
    def groups_with_commas(self) -> bool:
        return self.groups_digits and not self.decimal_comma.answer

    @cached_property
    def day_first(self) -> ConventionGuess:
        """Return whether the day comes before the month, so that 03/04/2021 is in April."""
        pairs = [(int(first), int(second)) for first, _, second in _NUMERIC_DATE.findall(self._text)]
        days, months = sum(b <= 12 < a <= 31 for a, b in pairs), sum(a <= 12 < b <= 31 for a, b in pairs)
        default = self.lexicon.dates.day_first
        if days or months or default:
            return _vote(days, months) or ConventionGuess(default, bool(days or months))
        names = "|".join(self.lexicon.dates.months)
        days = len(re.findall(rf"\b\d\d?(?:\w\w)? (?:(?:{_DAY_MONTH_LINK}) )?(?:{names})\.?,? \d{{4}}", self._lower))
        months = len(re.findall(rf"\b(?:{names})\.? \d\d?(?:\w\w)?,? \d{{4}}", self._lower))
        return _vote(days, months) or ConventionGuess(days > months or self.mentions("£"), True)

    def mentions(self, *substrings: str) -> bool:
        """Return whether the document, in lower case, contains any of the substrings."""
        for substring in substrings:
            if substring not in self._mentions:
                self._mentions[substring] = substring in self._lower
        return any(self._mentions[substring] for substring in substrings)

    def resolve_currency(self, name: str) -> tuple[str | None, bool]:
        """Return the ISO code that a code or a currency family means in this document, and whether it is ambiguous."""
        if name not in CURRENCY_FAMILIES:
            return name, False
        if name not in self._currencies:
            self._currencies[name] = self._resolve_family(name)
        return self._currencies[name]

    @cached_property
    def main_currency(self) -> str | None:
        """Return the code or currency family that most amounts in the document use, if there is a clear one."""
        counts = Counter({name: sum(map(self._lower.count, markers)) for name, markers in _CURRENCY_MARKERS.items()})
        (name, top_count), (_, second_count) = counts.most_common(2)
        return name if top_count > MAJORITY_RATIO * second_count else None

    def _resolve_family(self, family: str) -> tuple[str | None, bool]:
        if family == "cent":
            return self.resolve_currency(self.main_currency) if self.main_currency else (None, True)
        members = CURRENCY_FAMILIES[family]["members"]
        names = [
            (name.lower(), entry.name) for name, entry in self.lexicon.amounts.currency_names if entry.name in members
        ]
        mentioned: Counter[str] = Counter()
        for name, code in [*names, *((f" {code.lower()} ", code) for code in members)]:
            mentioned[code] += self._lower.count(name)
        mentioned = +mentioned  # Unary plus drops the codes with a count of zero.
        default = next(iter(CURRENCY_FAMILIES[family].get("usual", ())), None)
        if set(mentioned) - {default} and (
            declared := self._find_declared_currency([pair for pair in names if pair[1] in mentioned])
        ):
            return declared, False
        if default is None:
            return (next(iter(mentioned)), False) if len(mentioned) == 1 else (None, True)
        if family == "dollar" and (peso_cues := self.lexicon.amounts.peso_cues):  # Most pesos are written $ too.
            return self.resolve_currency("peso") if self.mentions(*peso_cues) else (default, default not in mentioned)
        return default, bool(mentioned) and default not in mentioned

    def _find_declared_currency(self, names: Sequence[tuple[str, str]]) -> str | None:
        """Return the code of the currency in the first statement like "All amounts are in Canadian dollars"."""
        cues = "|".join(map(re.escape, self.lexicon.amounts.declarations))
        codes = dict(names)
        currencies = "|".join(map(re.escape, codes))
        found = re.search(rf"(?:{cues}) ({currencies})", self._lower) if codes else None
        return codes[found[1]] if found else None

    @cached_property
    def _text(self) -> str:
        return "\n".join(self._texts)

    @cached_property
    def _lower(self) -> str:
        return self._text.lower()


def _vote(yes: int, no: int) -> ConventionGuess | None:
    """Return the answer that has a clear majority, or None if neither has."""
    return ConventionGuess(yes > no, False) if max(yes, no) > MAJORITY_RATIO * min(yes, no) else None
