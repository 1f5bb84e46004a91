"""Converts the text that a rule captured to the value of a field."""

import re
from decimal import Decimal

from corpus.stages.fields.text import DocumentText
from corpus.values.text import values_in_text

_SQUARE_METRES = {"m2": "1", "dm2": "0.01", "cm2": "0.0001", "km2": "1e6", "ha": "1e4", "a": "100", "ft2": "0.09290304"}


def format_decimal(number: Decimal) -> str:
    """Return the number without an exponent or trailing zeros."""
    return f"{number.normalize():f}"


def normalise_value(text: DocumentText, start: int, end: int, field_type: str) -> tuple[str | None, bool]:
    """Return the value of a span, or None if it has no value of this type, and whether the value is ambiguous."""
    printed = " ".join(text.printed[start:end].split()).strip(" ,;:")
    if field_type == "text":
        return printed or None, False
    if field_type == "identifier":
        return re.sub(r"[\W_]", "", printed).upper() or None, False
    if field_type == "number" and printed.isdecimal():  # this is a number even if it looks like a year
        return str(int(printed)), False
    kind = "quantity" if field_type == "area" else field_type
    value = next((found for span, found in text.values_in(start, end) if found.kind == kind and span[0] == start), None)
    if value is None:
        # The values stage skips the number in "volume 12" or "folio eighty". Parsed alone, it is an ordinary number.
        values = values_in_text(printed.lower(), text.document.language)
        value = next((found for found in values if found.kind == kind), None)
    if value is None or (field_type == "area" and value.unit not in _SQUARE_METRES):
        return None, False
    if field_type == "area":
        return format_decimal(Decimal(value.value) * Decimal(_SQUARE_METRES[value.unit or ""])), value.ambiguous
    is_partial_date = field_type == "date" and not re.fullmatch(r"\d{4}-\d\d-\d\d", value.value)
    return None if is_partial_date else value.value, value.ambiguous
