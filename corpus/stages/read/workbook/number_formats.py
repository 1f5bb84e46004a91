"""Displays a cell's value with a format code such as `#,##0.00;(#,##0.00)`. ECMA-376, part 1, 18.8.31 defines them.

A file does not say which separators its reader sees, so these are always the English ones.
"""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from corpus.stages.read.grid import Displayed, format_plain
from corpus.stages.read.workbook.date_formats import compile_date_format, is_date_code

# The codes 14 and 22 follow the reader's regional settings, so they are written as in ISO 8601.
_BUILT_IN = {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 5: "$#,##0;($#,##0)", 6: "$#,##0;($#,##0)",
    7: "$#,##0.00;($#,##0.00)", 8: "$#,##0.00;($#,##0.00)", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?",
    13: "# ??/??", 14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)",
    39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)", 41: '#,##0;(#,##0);"-"', 42: '$#,##0;$(#,##0);$"-"',
    43: '#,##0.00;(#,##0.00);"-"', 44: '$#,##0.00;$(#,##0.00);$"-"', 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0",
    48: "##0.0E+0",
}  # fmt: skip
MAX_CODE_LENGTH = 255  # characters, as in Excel
MAX_FLOAT_DIGITS = 1e14  # If the displayed digits make a larger number, a float's own error would show.
_ROUND_UP = 1 + 2**-50  # This makes 1.005, which a float stores as slightly less, round to 1.01.
_TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d*\.?\d+)\]")
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne,
}  # fmt: skip
_PADDING = {"0": "0", "#": "", "?": " "}  # what each placeholder shows if it gets no digit
_FRACTION = re.compile(r"(?:([0#?,]+)x+)?([0#?]+)x*/x*([0#?]+|[1-9]\d*)")
_NONZERO_DIGIT = re.compile("[1-9]")
_make_displayed = partial(tuple.__new__, Displayed)  # This is three times quicker than Displayed().
_ORDINARY_NUMBER = re.compile(r"x*[#?,]*0,*(?:\.0*,*)?x*")


def find_format_code(number: int, custom: Mapping[int, str]) -> str:
    """Return the code of a numbered format, or an empty string if it displays every value in its plain form."""
    code = _BUILT_IN[number] if number in (14, 22) else custom.get(number) or _BUILT_IN.get(number, "")
    return "" if code.lower() in ("general", "@") else code[:MAX_CODE_LENGTH]


@lru_cache(maxsize=1000)
def compile_format(code: str) -> Callable[[Any], Any]:
    """Return a function that gives a value's displayed text, together with the value if the text shows it."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token if token[0] in '"\\' or token.startswith("[$") else _fold_case(token))
    text_section = sections.pop() if len(sections) > 3 or "@" in sections[-1] else ["@"]
    text_parts = [None if token == "@" else _to_literal(token) for token in text_section]
    sections = sections[:3] or [["general"]]
    is_date = any(map(is_date_code, sections[0])) and "general" not in sections[0]
    display_date = compile_date_format(sections[0], _to_literal) if is_date else None
    choices = [
        (*_find_condition(sections, index), _compile_number(tokens), "general" in tokens or _has_digits(tokens))
        for index, tokens in enumerate(sections)
    ]

    def display(value: Any) -> Any:
        if type(value) is float or type(value) is int:
            if not is_date and value - value == 0:  # Infinity and NaN have no digits.
                for compare, bound, has_sign, display_number, shows_value in choices:
                    if compare(value, bound):
                        text = display_number(abs(value))
                        if has_sign and value < 0 and _NONZERO_DIGIT.search(text):
                            text = f"-{text.lstrip()}"
                        return _make_displayed((text, value)) if shows_value else text
            return value
        if isinstance(value, str):
            return (
                "".join(value if part is None else part for part in text_parts)
                if "general" not in text_section
                else value
            )
        return _make_displayed((display_date(value), value)) if display_date and type(value) is not bool else value

    return display


def _fold_case(token: str) -> str:
    """Codes may have any case, but other letters are displayed as they are."""
    folded = token.lower()
    return folded if len(token) > 1 or folded in "ymdhs" else token


def _has_digits(tokens: Sequence[str]) -> bool:
    return any(token in _PADDING for token in tokens)


def _find_condition(sections: Sequence[Sequence[str]], index: int) -> tuple[Callable[[Any, Any], Any], float, bool]:
    """Return the comparison and the bound that select a section, and whether it shows a minus sign by itself."""
    stated = [next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections]
    if found := stated[index]:
        return _COMPARISONS[found[1]], float(found[2]), not (found[1] in ("<", "<=") and float(found[2]) <= 0)
    if index == len(sections) - 1:
        return operator.ge, float("-inf"), index == 0 or any(stated)
    if index == 1:
        return operator.lt, 0, False
    return operator.ge if len(sections) == 2 else operator.gt, 0, False


def _to_literal(token: str) -> str:
    if token[0] == "[":  # Only a currency is displayed. Colours, conditions and languages are not.
        return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    if token[0] in "_*":  # These add space.
        return " " if token[0] == "*" else ""
    return token.strip('"') if token[0] == '"' else token.removeprefix("\\")


def _compile_number(tokens: Sequence[str]) -> Callable[[float], str]:
    """Return a function that displays a number without its sign."""
    literals = list(map(_to_literal, tokens))
    # The pattern has one character for each token. An x stands for literal text.
    pattern = "".join("e" if t in ("e+", "e-") else t if t in tuple("0123456789#?,./") else "x" for t in tokens)
    if not _has_digits(tokens):
        return lambda value: "".join(
            format_plain(value)[1] if token == "general" else text for token, text in zip(tokens, literals, strict=True)
        )
    if fraction := _FRACTION.search(pattern):
        before, after = "".join(literals[: fraction.start()]), "".join(literals[fraction.end() :])
        return lambda value: before + _display_fraction(value, bool(fraction[1]), fraction[3]) + after
    if "e" in pattern:
        return _compile_scientific(tokens, pattern)
    thousands = sum(map(len, re.findall(r"(?<=[0#?.]),+(?![,0#?])", pattern)))
    factor, divisor = 100 ** tokens.count("%"), 1000**thousands
    grouping = "," if re.search(r"[0#?],+[0#?]", pattern.partition(".")[0]) else ""
    point = pattern.find(".") if "." in pattern else len(pattern)
    decimals = sum(mark in _PADDING for mark in pattern[point:])
    literals = ["" if token == "," else text for token, text in zip(tokens, literals, strict=True)]
    if _ORDINARY_NUMBER.fullmatch(pattern):
        before, after = (
            "".join(literals[: len(pattern) - len(pattern.lstrip("x"))]),
            "".join(literals[len(pattern.rstrip("x")) :]),
        )
        return _compile_rounding(grouping, decimals, factor, divisor, before, after)
    round_value = _compile_rounding("", decimals, factor, divisor)

    def display(value: float) -> str:
        whole, _, part = round_value(value).partition(".")
        parts, digits = literals.copy(), list(whole.lstrip("0"))
        places = [index for index in range(point) if pattern[index] in _PADDING]
        for count, index in enumerate(reversed(places)):
            parts[index] = digits.pop() if digits else _PADDING[pattern[index]]
            if grouping and count and count % 3 == 0 and parts[index].strip():
                parts[index] += ","
        for count, digit in enumerate(reversed(digits), len(places)):  # The first placeholder takes all other digits.
            first = places[0] if places else point
            parts[first] = digit + (grouping if count and count % 3 == 0 else "") + parts[first]
        digits = list(reversed(part.rstrip("0")))
        for index in range(point, len(pattern)):
            if pattern[index] in _PADDING:
                parts[index] = digits.pop() if digits else _PADDING[pattern[index]]
        return "".join(parts)

    return display


def _compile_rounding(
    grouping: str, decimals: int, factor: int, divisor: int, before: str = "", after: str = ""
) -> Callable[[float], str]:
    """Return a function that scales a number, and rounds it half up after 15 significant digits, as spreadsheets do."""
    specification, max_float = f"{grouping}.{decimals}f", MAX_FLOAT_DIGITS / 10**decimals

    def display(value: float) -> str:
        value = value * factor / divisor
        if value < max_float:
            return f"{before}{value * _ROUND_UP:{specification}}{after}"
        with localcontext(rounding=ROUND_HALF_UP):
            return f"{before}{Decimal(f'{value:.15g}'):{specification}}{after}"

    return display


def _display_fraction(value: float, has_whole_part: bool, denominator_code: str) -> str:
    whole = int(value) if has_whole_part else 0
    if denominator_code[0] in _PADDING:
        numerator, denominator = (
            Fraction(value - whole).limit_denominator(10 ** len(denominator_code) - 1).as_integer_ratio()
        )
    else:
        denominator = int(denominator_code)
        numerator = int(Fraction(value - whole) * denominator + Fraction(1, 2))
    if has_whole_part and numerator in (0, denominator):
        return str(whole + numerator // denominator)
    return f"{whole or ''} {numerator}/{denominator}".lstrip()


def _compile_scientific(tokens: Sequence[str], pattern: str) -> Callable[[float], str]:
    middle = pattern.index("e")
    display_mantissa, display_exponent = _compile_number(tokens[:middle]), _compile_number(tokens[middle + 1 :])
    whole, _, part = pattern[:middle].partition(".")
    step, decimals = (sum(mark in _PADDING for mark in marks) for marks in (whole, part))

    def display(value: float) -> str:
        exponent = int(f"{value:.{decimals if step <= 1 else 14}e}".partition("e")[2])
        exponent -= exponent % max(step, 1)
        sign = "-" if exponent < 0 else "+" if tokens[middle] == "e+" else ""
        return f"{display_mantissa(float(Decimal(value).scaleb(-exponent)))}E{sign}{display_exponent(abs(exponent))}"

    return display
