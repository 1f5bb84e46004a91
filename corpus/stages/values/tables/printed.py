"""What one cell says by itself, before its table has a say."""

import re
from decimal import Decimal
from typing import NamedTuple

from corpus.model.document import Cell, ValueKind
from corpus.values.conventions import Conventions
from corpus.values.numbers import figure_value
from corpus.values.reading import Context
from corpus.values.scan import mend_sums, scan
from corpus.values.tokens import Tokens

MAX_CELL = 48  # characters of a cell that holds one value
_MINUS = "[-−–‐]"
_FIGURE = re.compile(
    rf"(?P<open>\(? ?(?:{_MINUS}|\+)? ?)(?P<sign>[^\d\s()+−–‐.,-]{{1,4}}|U\.S\.\$)? ?(?P<inner>\(? ?{_MINUS}? ?)"
    r"(?P<figure>\d{1,3}(?:, ?\d{3}|[. '’]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+|[-−–—‐]{1,3})"
    rf" ?(?P<close>\)?) ?(?P<unit>%|€|x|pts?)? ?(?P<last>\)|{_MINUS})?"
)
_EXPONENT = re.compile(r"-?[0-9](?:[.,][0-9]{1,17})?[eE][+-][0-9]{1,2}")
_NOTE_MARKS = re.compile(r"(?<=[\d)%]) ?(?:[*†‡]+|\(?[⁰¹²³⁴-⁹ᵃ-ᶻ⁽⁾,]*[⁰¹²³⁴-⁹ᵃ-ᶻ⁾]\)?|\([a-z]\)| \(\d\))$")


class Printed(NamedTuple):
    kind: ValueKind
    value: Decimal | str  # the number as printed, with its sign; or ISO 8601
    unit: str | None = None  # for money, a code or a family
    decimals: int = 0
    ambiguous: bool = False
    is_dash: bool = False
    is_typed: bool = False  # a spreadsheet keeps 5% as 0.05
    is_complete: bool = False  # it has its own scale, or a unit that takes none


def read_cell(text: str, conventions: Conventions) -> Printed | None:
    if not text or len(text) > MAX_CELL:
        return None
    if _EXPONENT.fullmatch(text):
        return Printed("number", Decimal(text.replace(",", ".")))
    text = text.lstrip("~≈ ")
    found = _FIGURE.fullmatch(text) or _FIGURE.fullmatch(text := _NOTE_MARKS.sub("", text))
    return (_figure(found, conventions) if found else None) or _phrase(text, conventions)


def read_typed(cell: Cell) -> Printed:
    """A spreadsheet's own value, whose point is a decimal point in any language."""
    if cell.kind in ("date", "time", "duration"):
        return Printed(cell.kind, cell.text, is_complete=True)
    return Printed("number", Decimal(cell.text), decimals=len(cell.text.partition(".")[2]), is_typed=True)


def _figure(found: re.Match[str], conventions: Conventions) -> Printed | None:
    opening, sign, inner, figure, closing, unit, last = found.groups("")
    currency = None
    if sign or unit == "€":
        tokens = Tokens(sign or unit) if sign != "$" else None
        named = conventions.lexicon.amounts.currencies.at(tokens, 0) if tokens else None
        if tokens and (not named or named[1] < tokens.count or named[0].factor != 1):
            return None
        currency = named[0].name if named else "dollar"
    kind: ValueKind = "percent" if unit in ("%", "pt", "pts") else "money" if currency else "number"
    if not figure[-1].isdigit():
        return Printed(kind, Decimal(0), currency, is_dash=True)
    figure = figure.replace(" ", "").replace("’", "'")
    if (figure[0] == "0" and figure[1:2].isdigit()) or not (read := figure_value(figure, conventions)):
        return None
    value, ambiguous = read
    before = (opening + inner).replace(" ", "").replace("+", "")
    if "(" not in before and ")" in closing + last:
        return None  # 1)
    decimals = (
        len(figure) - 1 - max(figure.rfind("."), figure.rfind(",")) if value % 1 or figure[-3:-2] in (".", ",") else 0
    )
    is_negative = bool(before or last.strip(")"))
    return Printed(kind, -value if is_negative else value, currency, decimals, ambiguous, is_complete=unit == "x")


def _phrase(text: str, conventions: Conventions) -> Printed | None:
    """A cell that is one value in the manner of prose: "$1.2 billion", "12 kg", "31 May 2020"."""
    if not any(map(str.isdigit, text)):
        return None
    in_brackets = text[0] == "(" and text[-1] == ")"
    inner = text[1:-1] if in_brackets else text
    tokens = Tokens(mend_sums(inner))
    reading = next(scan(Context(tokens, conventions.lexicon, conventions)), None)
    if reading is None or reading.first > 0 or reading.end < tokens.count:
        return None
    ambiguous = reading.ambiguous or tokens.text != inner
    if reading.kind in ("date", "time", "duration"):
        return Printed(reading.kind, reading.value, reading.unit, ambiguous=ambiguous, is_complete=True)
    value = -Decimal(reading.value) if in_brackets else Decimal(reading.value)
    return Printed(reading.kind, value, reading.unit, ambiguous=ambiguous, is_complete=tokens.text == inner)
