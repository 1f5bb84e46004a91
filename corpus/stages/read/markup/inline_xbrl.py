"""Reads the inline XBRL tags of a filing. They give the exact scale, unit and period of a number in a table.

A value keeps the sign with which it is printed. The sign of a tag follows its concept instead: an expense in brackets
is positive there, so the rows of a statement would not add up.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from corpus.model.document import Cell, ValueKind
from corpus.stages.read.xml import Element, element_text, local_name

DAYS_PER_MONTH = 30.44
_SCALE = re.compile(r"-?\d\d?")
_PLAIN_NUMBER = re.compile(r"\d{1,26}(?:\.\d{0,26})?|\.\d{1,26}")
_CURRENCY = re.compile(r"(?i)iso4217:([a-z]{3})")
_DECIMAL_COMMA_FORMATS = ("numcommadecimal", "numcomma", "numdotcomma", "numspacecomma")
_ZERO_FORMATS = ("fixedzero", "zerodash", "numdash")
_PREFIX = re.compile(r"\W*[A-Z]{0,3}\W*")  # signs, brackets and a currency
_SUFFIX = re.compile(r"[ )%€*]*(?:\(\w\)|[⁰¹²³⁴-⁹⁽⁾,]*)")  # brackets, a unit and footnote marks
_NEGATIVE = re.compile(r"[-−–(]")

Period = tuple[str, int | None]  # the last day, and the length in months


class TaggedNumber(NamedTuple):
    concept: str
    printed: str
    magnitude: Decimal
    kind: ValueKind
    unit: str | None
    period: Period

    def apply(self, cell: Cell) -> None:
        """Give the value to a cell, unless the cell has other content, as a label with an amount in it does."""
        before, found, after = cell.text.partition(self.printed)
        if not (found and _PREFIX.fullmatch(before) and _SUFFIX.fullmatch(after)):
            return
        value = -self.magnitude if _NEGATIVE.search(before) and self.magnitude else self.magnitude
        cell.concept, cell.value, cell.unit = self.concept, f"{value.normalize():f}", self.unit
        cell.kind = "percent" if self.kind == "number" and not self.unit and "%" in after else self.kind
        cell.period_end, cell.period_months = self.period
        cell.ambiguous = False


def find_tagged_cells(root: Element, text: str) -> dict[Element, TaggedNumber]:
    """Return the tagged number of each table cell that has one. `text` is the source of the page."""
    if ":nonFraction" not in text and ":nonfraction" not in text:
        return {}
    elements: defaultdict[str, list[Element]] = defaultdict(list)
    for element in root.iter():
        elements[local_name(element)].append(element)
    periods = {context.get("id"): _read_period(context) for context in elements["context"]}
    units = {unit.get("id"): _read_unit(unit) for unit in elements["unit"]}
    numbers: defaultdict[Element, list[TaggedNumber]] = defaultdict(list)
    for tag in elements["nonfraction"]:
        cell, printed = next(tag.iterancestors("td", "th"), None), element_text(tag)
        period, unit = periods.get(tag.get("contextref")), units.get(tag.get("unitref"))
        magnitude = _read_magnitude(tag, printed)
        if cell is not None and period and unit and magnitude is not None and tag.get("name"):
            numbers[cell].append(TaggedNumber(tag.get("name"), printed, magnitude, *unit, period))
    # One number may have several tags. It is used only if they agree, as they do not if it stands for two years.
    return {cell: tags[0] for cell, tags in numbers.items() if len({tag[1:] for tag in tags}) == 1}


def _find_texts(parent: Element, name: str) -> Iterator[str]:
    return (element_text(element) for element in parent.iter() if local_name(element) == name)


def _read_period(context: Element) -> Period | None:
    start, end, instant = (next(_find_texts(context, name), "") for name in ("startdate", "enddate", "instant"))
    try:
        last = end or instant
        # A time of midnight means the end of the day before.
        last_day = date.fromisoformat(last[:10]) - timedelta(days=last[10:].startswith("T00:00"))
        months = round((last_day - date.fromisoformat(start[:10])).days / DAYS_PER_MONTH) if start else 0
    except (ValueError, OverflowError):
        return None
    return last_day.isoformat(), months if months > 0 else None


def _read_unit(unit: Element) -> tuple[ValueKind, str | None] | None:
    """Return the kind and the unit. For an amount per share, the first measure is the currency."""
    measure = next(_find_texts(unit, "measure"), "")
    if currency := _CURRENCY.fullmatch(measure):
        return "money", currency[1].upper()
    name = measure.rpartition(":")[2]
    return ("number", "shares" if name == "shares" else None) if name in ("shares", "pure") else None


def _read_magnitude(tag: Element, printed: str) -> Decimal | None:
    number_format = tag.get("format", "").rpartition(":")[2].replace("-", "")
    if number_format in _ZERO_FORMATS:
        return Decimal(0) if printed else None
    separator = "," if number_format in _DECIMAL_COMMA_FORMATS else "."
    digits = re.sub("[.,' ]", lambda found: "." if found[0] == separator else "", printed)
    scale = tag.get("scale") or "0"
    return Decimal(digits).scaleb(int(scale)) if _PLAIN_NUMBER.fullmatch(digits) and _SCALE.fullmatch(scale) else None
