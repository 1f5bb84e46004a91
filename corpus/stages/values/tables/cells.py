"""Parses the text of one cell, without the scale, currency or unit that the rest of its table may add."""

import re
from decimal import Decimal
from typing import NamedTuple

from corpus.model.document import ValueKind
from corpus.values.base import ParseContext
from corpus.values.conventions import DocumentConventions
from corpus.values.numbers import parse_digits
from corpus.values.scan import fix_ocr_digits, scan
from corpus.values.tokens import Tokens
from corpus.words import multilingual

MAX_CELL_LENGTH = 48  # characters; a longer cell does not hold a single value.
_POINT_UNITS = multilingual("values", "percentage_point_abbreviations")
_PERCENT_UNITS = ("%", *_POINT_UNITS)
_POINT_UNIT = "|".join(map(re.escape, _POINT_UNITS))
_MINUS = "[-−–‐]"
_NUMERIC_CELL = re.compile(
    rf"(?P<open>\(? ?(?:{_MINUS}|\+)? ?)(?P<symbol>[^\d\s()+−–‐.,-]{{1,4}}|U\.S\.\$)? ?(?P<inner>\(? ?{_MINUS}? ?)"
    r"(?P<digits>\d{1,3}(?:, ?\d{3}|[. '’]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+|[-−–—‐]{1,3})"
    rf" ?(?P<close>\)?) ?(?P<unit>%|€|x|{_POINT_UNIT})? ?(?P<last>\)|{_MINUS})?"
)
_SCIENTIFIC_NOTATION = re.compile(r"-?[0-9](?:[.,][0-9]{1,17})?[eE][+-][0-9]{1,2}")
_LEADING_MARKER = re.compile(r"^(?:\([a-z]\))+ (?=[\d$€£(])")
_FOOTNOTE_MARKERS = re.compile(r"(?<=[\d)%]) ?(?:[*†‡]+|\(?[⁰¹²³⁴-⁹ᵃ-ᶻ⁽⁾,]*[⁰¹²³⁴-⁹ᵃ-ᶻ⁾]\)?|\([a-z]\)| \(\d\))$")


class ParsedCell(NamedTuple):
    kind: ValueKind
    value: Decimal | str  # This is the signed number as printed, or an ISO 8601 string.
    unit: str | None = None  # For money, this is a code or a currency family.
    decimals: int = 0
    ambiguous: bool = False
    is_dash: bool = False
    is_typed: bool = False  # The value is a spreadsheet's stored value, in which 5% is 0.05.
    is_complete: bool = False  # The cell has its own scale, or a unit that takes no scale.
    scale: int = 1  # A spreadsheet's format has divided the number by this. It applies if the table states no scale.


def parse_cell(text: str, conventions: DocumentConventions) -> ParsedCell | None:
    if not text or len(text) > MAX_CELL_LENGTH:
        return None
    if _SCIENTIFIC_NOTATION.fullmatch(text):
        return ParsedCell("number", Decimal(text.replace(",", ".")))
    text = (_LEADING_MARKER.sub("", text) if text[0] == "(" else text).lstrip("~≈ ")
    found = _NUMERIC_CELL.fullmatch(text) or _NUMERIC_CELL.fullmatch(text := _FOOTNOTE_MARKERS.sub("", text))
    return (_parse_numeric_cell(found, conventions) if found else None) or _parse_as_prose(text, conventions)


def parse_number_cell(text: str, conventions: DocumentConventions) -> ParsedCell | None:
    """Parse a cell that has only a number with its sign and symbols. Unlike `parse_cell`, never read it as a date."""
    found = _NUMERIC_CELL.fullmatch(text)
    return _parse_numeric_cell(found, conventions) if found else None


def _parse_numeric_cell(found: re.Match[str], conventions: DocumentConventions) -> ParsedCell | None:
    opening, symbol, inner, digits, closing, unit, trailing = found.groups("")
    currency = None
    if symbol or unit == "€":
        tokens = Tokens(symbol or unit) if symbol != "$" else None
        currency_match = conventions.lexicon.amounts.currencies.match(tokens, 0) if tokens else None
        if tokens and (not currency_match or currency_match[1] < tokens.count or currency_match[0].factor != 1):
            return None
        currency = currency_match[0].name if currency_match else "dollar"
    kind: ValueKind = "percent" if unit in _PERCENT_UNITS else "money" if currency else "number"
    if not digits[-1].isdigit():
        return ParsedCell(kind, Decimal(0), currency, is_dash=True)
    digits = digits.replace(" ", "").replace("’", "'")
    if (digits[0] == "0" and digits[1:2].isdigit()) or not (value_and_ambiguity := parse_digits(digits, conventions)):
        return None
    value, ambiguous = value_and_ambiguity
    leading = (opening + inner).replace(" ", "").replace("+", "")
    if "(" not in leading and ")" in closing + trailing:
        return None  # This is a list marker, such as "1)".
    decimals = (
        len(digits) - 1 - max(digits.rfind("."), digits.rfind(",")) if value % 1 or digits[-3:-2] in (".", ",") else 0
    )
    is_negative = bool(leading or trailing.strip(")"))
    return ParsedCell(kind, -value if is_negative else value, currency, decimals, ambiguous, is_complete=unit == "x")


def _parse_as_prose(text: str, conventions: DocumentConventions) -> ParsedCell | None:
    """Parse a cell that holds one value written as in prose: "$1.2 billion", "12 kg", "31 May 2020"."""
    if not any(map(str.isdigit, text)):
        return None
    in_brackets = text[0] == "(" and text[-1] == ")"
    inner = text[1:-1] if in_brackets else text
    tokens = Tokens(fix_ocr_digits(inner))
    parsed = next(scan(ParseContext(tokens, conventions.lexicon, conventions)), None)
    if parsed is None or parsed.start > 0 or parsed.end < tokens.count:
        return None
    ambiguous = parsed.ambiguous or tokens.text != inner
    if parsed.kind in ("date", "time", "duration"):
        return ParsedCell(parsed.kind, parsed.value, parsed.unit, ambiguous=ambiguous, is_complete=True)
    value = -Decimal(parsed.value) if in_brackets else Decimal(parsed.value)
    return ParsedCell(parsed.kind, value, parsed.unit, ambiguous=ambiguous, is_complete=tokens.text == inner)
