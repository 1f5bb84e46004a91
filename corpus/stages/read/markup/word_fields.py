"""Gives the text of those Word fields that store no result, because Word draws them from their code."""

import re

from corpus.stages.read.markup.role_tree import to_xml_text
from corpus.stages.read.symbol_fonts import decode_symbol_code, is_symbol_font

MAX_EQUATION_LENGTH = 2000  # characters of an EQ field that are converted; the steps take quadratic time
_SYMBOL = re.compile(r'(?i)(0x[\da-f]{1,6}|\d{1,7})(?:.*?\\f\s*(?:"([^"]*)"|(\S+)))?')
_INNERMOST_BRACKETS = re.compile(r"((?:\\[a-zA-Z]+ ?-?\d* ?(?:[\ue000-\ue07f] ?)?){0,8})\(([^()]*)\)")
_ESCAPE_OFFSET = 0xE000  # Characters that are not syntax are moved to the private use area during the conversion.
_HIDE_SYNTAX = {ord(sign): ord(sign) + _ESCAPE_OFFSET for sign in "(),;"}
_SHOW_SYNTAX = {code + _ESCAPE_OFFSET: code for code in range(0x80)}


def display_check_box(is_checked: bool) -> str:
    return " ☒ " if is_checked else " ☐ "


def display_field(code: str) -> str | None:
    """Return what a field without a stored result shows, or None if it shows something that cannot be computed."""
    name, rest = [*code.split(maxsplit=1), "", ""][:2]
    match name.upper():
        case "SYMBOL" if symbol := _SYMBOL.match(rest):
            number, font = int(symbol[1], 16 if "x" in symbol[1].lower() else 10), symbol[2] or symbol[3] or ""
            if number < 0x100 and not is_symbol_font(font):
                return to_xml_text(bytes([number]).decode("cp1252", "replace"))
            return decode_symbol_code(number, font)
        case "EQ":
            return _linearise_equation(rest) if len(rest) <= MAX_EQUATION_LENGTH else None
        case "MACROBUTTON" | "GOTOBUTTON":
            return "".join(rest.split(maxsplit=1)[1:])
        case "AUTONUM" | "AUTONUMLGL" | "AUTONUMOUT" | "LISTNUM":
            return None
    return ""


def _linearise_equation(code: str) -> str:
    """Write an EQ field, such as `\\f(3,4)`, as one line."""
    code = re.sub(r'\\\* ?(?:"[^"]*"|\w+) ?', "", code).strip()
    code = re.sub(r"\\([ -/:-@\[-`{-~])", lambda match: chr(ord(match[1]) + _ESCAPE_OFFSET), code)
    count = 1
    while count:
        code, count = _INNERMOST_BRACKETS.subn(lambda match: _convert(match).translate(_HIDE_SYNTAX), code)
    return code.translate(_SHOW_SYNTAX)


def _convert(match: re.Match[str]) -> str:
    switches, content = re.findall("[a-z]+", match[1].lower()), match[2]
    arguments = [argument.strip() for argument in content.split(";" if ";" in content else ",")]
    groups = [text if re.fullmatch(r"[\w.]*", text) else f"({text})" for text in arguments]
    match switches:
        case [] | ["b", *_]:
            return f"({content})"
        case ["f", *_]:
            return f" {'/'.join(groups)} "
        case ["r", *_]:
            return f"√({'&'.join(arguments)})" if arguments[0] and len(groups) > 1 else f"√{groups[-1]} "
        case ["s", *_]:
            return f"{'_' if 'do' in switches else '^'}{'_'.join(groups)} "
        case ["i", *_] if len(groups) == 3:
            sign = "∑" if "su" in switches else "∏" if "pr" in switches else "∫"
            return f"{sign}_{groups[0]}^{groups[1]} {arguments[2]}"
        case ["o", *_] if arguments[0].startswith("^"):  # Older versions of Word store ruby in this way.
            return arguments[-1]
    return " ".join(arguments)
