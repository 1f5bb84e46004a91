"""Interprets the CSS declarations that decide which text is displayed, and how its pieces are set apart."""

import re
from functools import lru_cache
from typing import NamedTuple

from corpus.stages.read.symbol_fonts import decode_symbols

PROPERTIES = (
    "display", "visibility", "float", "position", "top", "bottom", "left", "width", "min-width", "vertical-align",
    "font", "font-weight", "font-family", "font-size", "text-decoration", "text-decoration-line", "list-style",
    "list-style-type", "margin", "margin-left", "margin-right", "padding", "padding-left", "padding-right",
)  # fmt: skip
MIN_GAP = 2.5  # pixels; about the narrowest space between two words
MIN_SHIFT = 2.0  # pixels; a smaller vertical shift only aligns the text
_PIXELS = {"px": 1.0, "": 1.0, "pt": 4 / 3, "pc": 16.0, "in": 96.0, "cm": 37.8, "mm": 3.78, "em": 16.0, "rem": 16.0}
_PIXELS |= {"ex": 8.0, "ch": 8.0, "%": 8.0}
_LENGTH = re.compile(r"(-?(?:\d{1,9}(?:\.\d+)?|\.\d+))([a-z%]*)")
_FONT = re.compile(r"(?<![\d.])([\d.]+(?:p[xt]|r?em|%))(?:\s*/\s*\S+)?\s+(.+)")
_BOLD = re.compile(r"bold|[6-9]00\b(?![%p])")
_LIST_LABELS = {"decimal": "1.", "decimal-leading-zero": "1.", "lower-roman": "i.", "upper-roman": "I."}
_LIST_LABELS |= {"lower-alpha": "a.", "lower-latin": "a.", "upper-alpha": "A.", "upper-latin": "A."}
_LIST_LABELS |= dict.fromkeys(("none", "disc", "circle", "square"), "")


class Style(NamedTuple):
    display: str  # Empty if it is not set.
    is_invisible: bool  # The element takes up its space, but is not drawn.
    is_struck: bool | None
    is_bold: bool
    script: str  # "super", "sub" or empty
    shift: float  # pixels upwards
    gaps: tuple[bool, bool]  # whether the element is set apart on its left and on its right
    font: str
    font_size: float | None  # pixels
    list_label: str | None  # such as "a."; empty for a bullet
    position: tuple[float, float] | None  # the left and top of an absolutely positioned element, in pixels


@lru_cache(maxsize=4096)
def parse_style(declarations: str) -> Style:
    values = _parse_declarations(declarations)
    get = values.get
    display, may_be_shown = get("display", ""), "--may-be-shown" in values
    is_absolute = get("position") in ("absolute", "fixed")
    top = _to_pixels(values["top"]) if "top" in values else -_to_pixels(get("bottom", ""))
    is_box = is_absolute or get("float") in ("left", "right") or display == "table-cell"
    is_box |= display.startswith("inline-") and max(_to_pixels(get("width", "")), _to_pixels(get("min-width", ""))) > 0
    left, right = (
        _to_pixels(get(f"margin-{side}", "")) + _to_pixels(get(f"padding-{side}", "")) >= MIN_GAP
        for side in ("left", "right")
    )
    alignment, decoration = get("vertical-align", ""), get("text-decoration")
    shift = _to_pixels(alignment) - (top if get("position") == "relative" else 0)
    return Style(
        display="" if display == "none" and may_be_shown else display,
        is_invisible=get("visibility") in ("hidden", "collapse") and not may_be_shown,
        is_struck=None if decoration is None else "line-through" in decoration,
        is_bold=bool(_BOLD.search(get("font-weight", ""))),
        script=alignment if alignment in ("super", "sub") else "",
        shift=shift if abs(shift) >= MIN_SHIFT else 0,
        gaps=(left or is_box, right or (is_box and get("float") != "left")),  # A drop cap floats left of its word.
        font=first_font(get("font-family", "")),
        font_size=_to_pixels(values["font-size"]) if get("font-size", "").endswith(("px", "pt")) else None,
        list_label=next((_LIST_LABELS[word] for word in get("list-style", "").split() if word in _LIST_LABELS), None),
        position=(_to_pixels(get("left", "")), top) if is_absolute and values.keys() & {"top", "bottom"} else None,
    )


def first_font(families: str) -> str:
    return families.partition(",")[0].strip("\"' ")


@lru_cache(maxsize=256)
def is_symbol_font(font: str) -> bool:
    return decode_symbols("a", font) != "a"


def _parse_declarations(text: str) -> dict[str, str]:
    """Return the value of each property. Shorthands are expanded, and important declarations win."""
    values: dict[str, str] = {}
    for declaration in sorted(text.lower().split(";"), key=lambda declaration: "!" in declaration):
        name, _, value = declaration.partition("!")[0].partition(":")
        name, value = name.strip().removesuffix("-type").removesuffix("-line"), value.strip()
        if name in ("margin", "padding") and (sides := value.split()):
            right = sides[min(1, len(sides) - 1)]
            values |= {f"{name}-right": right, f"{name}-left": sides[3] if len(sides) > 3 else right}
        elif name == "font":
            values["font-weight"] = value
            if font := _FONT.search(value):
                values |= {"font-weight": value[: font.start()], "font-size": font[1], "font-family": font[2]}
        elif value:
            values[name] = value
    return values


def _to_pixels(length: str) -> float:
    match = _LENGTH.fullmatch(length)
    return float(match[1]) * _PIXELS.get(match[2], 0) if match else 0
