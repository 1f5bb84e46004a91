"""From the words that a rule captured to a field's value."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal

from corpus.model.document import Value
from corpus.stages.fields.text import Text

ValueReader = Callable[[str, str | None], Iterable[Value]]  # of a text in a language
_SQUARE_METRES = {"m2": "1", "dm2": "0.01", "cm2": "0.0001", "km2": "1e6", "ha": "1e4", "a": "100", "ft2": "0.09290304"}


def decimal_text(number: Decimal) -> str:
    return f"{number.normalize():f}"


def normalised(text: Text, start: int, end: int, kind: str, read: ValueReader) -> tuple[str | None, bool]:
    """The value, and whether it is in doubt."""
    printed = " ".join(text.printed[start:end].split()).strip(" ,;:")
    if kind == "text":
        return printed or None, False
    if kind == "identifier":
        return re.sub(r"[\W_]", "", printed).upper() or None, False
    if kind == "number" and printed.isdecimal():  # though it may look like a year
        return str(int(printed)), False
    wanted = "quantity" if kind == "area" else kind
    value = next((own for span, own in text.values_in(start, end) if own.kind == wanted and span[0] == start), None)
    # Out of its sentence, "volume 12" or "folio eighty" is a number like any other.
    value = value or next((own for own in read(printed.lower(), text.document.language) if own.kind == wanted), None)
    if value is None or (kind == "area" and value.unit not in _SQUARE_METRES):
        return None, False
    if kind == "area":
        return decimal_text(Decimal(value.value) * Decimal(_SQUARE_METRES[value.unit or ""])), value.ambiguous
    is_partial = kind == "date" and not re.fullmatch(r"\d{4}-\d\d-\d\d", value.value)
    return None if is_partial else value.value, value.ambiguous
