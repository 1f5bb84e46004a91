"""How one document writes its figures, dates and currencies. Each is looked into when a value first needs it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from corpus.values.lexicon import FAMILIES, Lexicon

CLEAR_MAJORITY = 4  # to one
# Each starts at the mark, which is rare, and not at a digit, which is not.
_DECIMAL_MARK = r"{0}(?<=\d{0})(?:(?<=\d{1}\d{{3}}{0})\d|\d\d?(?= ?[%€])|(?<=\b0{0})\d|(?<=[$€£]\d{0})\d\d\b)"
_GROUP_MARK = r"{1}(?<=\d{1})(?<!\d{{4}}{1})(?<!{1}\d{{3}}{1})\d{{3}}{1}\d{{3}}(?!\d|{1}\d\d?\b)"
_POINT_STYLE, _COMMA_STYLE = (
    [re.compile(pattern.format(*marks)) for pattern in (_DECIMAL_MARK, _GROUP_MARK)]
    for marks in ((r"\.", ","), (",", r"\."))
)
_GROUPED = re.compile(r"[.,](?<=\d.)\d{3}\b")
_NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?![\d/-])")


class Choice(NamedTuple):
    yes: bool
    ambiguous: bool


class Conventions:
    def __init__(self, texts: Sequence[str], lexicon: Lexicon) -> None:
        """`texts` are the document's blocks in the lexicon's language."""
        self._texts, self.lexicon = texts, lexicon
        self._currencies: dict[str, tuple[str | None, bool]] = {}
        self._mentions: dict[str, bool] = {}

    @cached_property
    def decimal_comma(self) -> Choice:
        """Whether 1,250 is one and a quarter."""
        commas, points = (
            sum(len(mark.findall(self._text)) for mark in style) for style in (_COMMA_STYLE, _POINT_STYLE)
        )
        return _vote(commas, points) or Choice(self.lexicon.numbers.decimal_comma, bool(commas or points))

    @cached_property
    def groups_digits(self) -> bool:
        """Where amounts have their thousands marked, a long run of digits is an identifier."""
        return bool(_GROUPED.search(self._text))

    @property
    def groups_with_commas(self) -> bool:
        return self.groups_digits and not self.decimal_comma.yes

    @cached_property
    def day_first(self) -> Choice:
        """Whether 03/04/2021 is in April."""
        pairs = [(int(first), int(second)) for first, _, second in _NUMERIC_DATE.findall(self._text)]
        days, months = sum(b <= 12 < a <= 31 for a, b in pairs), sum(a <= 12 < b <= 31 for a, b in pairs)
        usual = self.lexicon.dates.day_first
        if days or months or usual:
            return _vote(days, months) or Choice(usual, bool(days or months))
        names = "|".join(self.lexicon.dates.months)
        days = len(re.findall(rf"\b\d\d?(?:\w\w)? (?:of )?(?:{names})\.?,? \d{{4}}", self._lower))
        months = len(re.findall(rf"\b(?:{names})\.? \d\d?(?:\w\w)?,? \d{{4}}", self._lower))
        return _vote(days, months) or Choice(days > months or self.mentions("£"), True)

    def mentions(self, *signs: str) -> bool:
        for sign in signs:
            if sign not in self._mentions:
                self._mentions[sign] = sign in self._lower
        return any(self._mentions[sign] for sign in signs)

    def currency(self, name: str) -> tuple[str | None, bool]:
        """The ISO code that a code or a family stands for here, and whether that is in doubt."""
        if name not in FAMILIES:
            return name, False
        if name not in self._currencies:
            self._currencies[name] = self._member_of(name)
        return self._currencies[name]

    @cached_property
    def main_currency(self) -> str | None:
        """The code or family that the document's sums are mostly in."""
        signs = {"dollar": ("$",), "EUR": ("€", " euro", " eur "), "GBP": ("£",), "yen": ("¥",), "INR": ("₹",)}
        counts = Counter({name: sum(map(self._lower.count, own)) for name, own in signs.items()})
        (name, most), (_, second) = counts.most_common(2)
        return name if most > CLEAR_MAJORITY * second else None

    def _member_of(self, family: str) -> tuple[str | None, bool]:
        if family == "cent":
            return self.currency(self.main_currency) if self.main_currency else (None, True)
        members = FAMILIES[family]["members"]
        names = [(name.lower(), own.name) for name, own in self.lexicon.amounts.currency_names if own.name in members]
        named: Counter[str] = Counter()
        for name, code in [*names, *((f" {code.lower()} ", code) for code in members)]:
            named[code] += self._lower.count(name)
        named = +named
        usual = next(iter(FAMILIES[family].get("usual", ())), None)
        if set(named) - {usual} and (declared := self._declared([pair for pair in names if pair[1] in named])):
            return declared, False
        if usual is None:
            return (next(iter(named)), False) if len(named) == 1 else (None, True)
        if family == "dollar" and self.lexicon.language == "es":  # the sign of most pesos too
            return self.currency("peso") if self.mentions("pesos") else (usual, usual not in named)
        return usual, bool(named) and usual not in named

    def _declared(self, names: Sequence[tuple[str, str]]) -> str | None:
        """As in "All amounts are in Canadian dollars". The first such statement counts."""
        cues = "|".join(self.lexicon.amounts.declarations)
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


def _vote(yes: int, no: int) -> Choice | None:
    return Choice(yes > no, False) if max(yes, no) > CLEAR_MAJORITY * min(yes, no) else None
