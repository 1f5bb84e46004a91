"""Splits RTF into tokens, and reads the tables at its start: fonts, heading styles and lists."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from corpus.stages.read.markup.numbering import ListCounter, ListLevel
from corpus.stages.read.symbol_fonts import is_symbol_font

OPEN, CLOSE, TEXT = "(open)", "(close)", "(text)"
_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}[\r\n]*|[^\\{}\r\n]+)++)|\\(.)|([{}])", re.DOTALL
)
_HEX = re.compile(rb"\\'([0-9a-fA-F]{2})[\r\n]*")
_BRACE = re.compile(rb"[{}]|\\bin(\d{1,10}) ?|\\.", re.DOTALL)
_RAW_CHARACTERS = re.compile(r"(\\u-?\d+ ?)[^\0-\x7f]|[^\0-\x7f]+")  # the fallback of a Unicode character, or a run
_HEADING = re.compile(rb"\{\\s(\d{1,9})[^{};]*?[ }]heading (\d);", re.IGNORECASE)
_CODE_PAGES = {0: 1252, 77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
_CODE_PAGES |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850}
_CODECS = {10000: "mac_roman", 10006: "mac_greek", 10007: "mac_cyrillic", 10029: "mac_latin2"}
_NUMBER_FORMATS = {
    1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 5: "ordinal", 6: "cardinalText",
    7: "ordinalText", 22: "decimalZero", 23: "bullet", 255: "none",
}  # fmt: skip

Token = tuple[str, int | None, bytes]  # a control word or one of OPEN, CLOSE and TEXT; its number; the text


class Tokens:
    def __init__(self, data: bytes) -> None:
        self._data, self._position = data, 0

    def __iter__(self) -> Iterator[Token]:
        while match := _TOKEN.search(self._data, self._position):
            word, number, text, symbol, brace = match.groups()
            self._position = match.end()
            if brace:
                yield OPEN if brace == b"{" else CLOSE, None, b""
            elif word == b"bin":
                self._position += max(int(number or 0), 0)
            elif word:
                yield word.decode(), int(number) if number else None, b""
            elif text:
                yield TEXT, None, _HEX.sub(lambda code: bytes([int(code[1], 16)]), text)
            elif symbol in b"\\{}":  # Such a byte may be the second half of a character.
                yield TEXT, None, symbol
            else:
                yield symbol.decode("latin-1"), None, b""

    def take_group(self) -> bytes:
        """Return the rest of the current group, and continue at its closing brace."""
        start, depth = self._position, 0
        while match := _BRACE.search(self._data, self._position):
            if (depth := depth + (match[0] == b"{") - (match[0] == b"}")) < 0:
                self._position = match.start()
                return self._data[start : self._position]
            self._position = match.end() + int(match[1] or 0)
        self._position = len(self._data)
        return self._data[start:]


def escape_utf8(data: bytes) -> bytes:
    """Write the raw characters of a UTF-8 file as control words. RTF has no UTF-8, but scripts often insert it."""

    def escape(match: re.Match[str]) -> str:
        if match[1]:
            return f"{match[1]}?"
        units = memoryview(match[0].encode("utf-16")).cast("H")[1:]  # The first is the byte order mark.
        return "{\\uc0" + "".join(f"\\u{unit}" for unit in units) + "}"

    try:
        return data if data.isascii() or b"\\bin" in data else _RAW_CHARACTERS.sub(escape, data.decode()).encode()
    except UnicodeDecodeError:
        return data


class Font(NamedTuple):
    symbol_name: str = ""  # the name, if this is a symbol font
    encoding: str | None = None  # None stands for the document's code page.


def find_codec(code_page: int | None) -> str | None:
    try:
        return codecs.lookup(_CODECS.get(code_page, f"cp{code_page}")).name if code_page else None
    except LookupError:
        return None


def read_headings(stylesheet: bytes) -> dict[int, int]:
    """Return the level of each heading style."""
    return {int(style): int(level) for style, level in _HEADING.findall(stylesheet)}


def read_fonts(table: bytes) -> dict[int | None, Font]:
    settings: dict[int | None, dict[str, int | None]] = {}
    names: dict[int | None, bytes] = {}
    font, tokens = None, Tokens(table)
    for word, number, text in tokens:
        if word == "*":
            tokens.take_group()
        elif word == "f":
            font = number
        else:
            settings.setdefault(font, {})[word] = number
            names[font] = names.get(font, b"") + text[:100] if len(names.get(font, b"")) < 100 else names[font]
    fonts = {}
    for font, values in settings.items():
        name, charset = names[font].decode("latin-1").partition(";")[0], values.get("fcharset")
        if is_symbol_font(name):
            fonts[font] = Font(name, "latin-1")
        else:  # Many programs write the character set 0 for every font, whatever the document's code page.
            fonts[font] = Font("", find_codec(values.get("cpg") or (_CODE_PAGES.get(charset) if charset else None)))
    return fonts


class RtfLists:
    """Numbers the paragraphs of lists. This is needed only if a file does not store the label of each item."""

    def __init__(self) -> None:
        self._definitions: dict[int | None, tuple[ListCounter, dict[int, ListLevel]]] = {}
        self._list_ids: dict[int | None, int | None] = {}

    def read_table(self, table: bytes) -> None:
        """Read the table of lists, or the table that gives them the numbers that paragraphs refer to."""
        levels: dict[int, ListLevel] = {}
        list_id, previous = None, ""
        for word, number, text in Tokens(table):
            depth = len(levels) - 1
            if word == "listlevel":
                levels[len(levels)] = ListLevel("decimal")
            elif word == "listid":
                self._definitions.setdefault(list_id := number, (ListCounter(), levels))
                levels = {}
            elif word == "ls":
                self._list_ids[number] = list_id
            elif levels and word == "levelnfc":
                levels[depth] = levels[depth]._replace(number_format=_NUMBER_FORMATS.get(number or 0, "decimal"))
            elif levels and word == "levelstartat":
                levels[depth] = levels[depth]._replace(start=number or 0)
            elif levels and word == "levellegal":
                levels[depth] = levels[depth]._replace(is_legal=number != 0)
            elif levels and text and previous in ("leveltext", "leveltemplateid"):
                # The first byte is the length, and a byte below 9 stands for the number of that level.
                pattern = "".join(f"%{code + 1}" if code < 9 else chr(code) for code in text[1 : 1 + text[0]])
                levels[depth] = levels[depth]._replace(pattern=pattern)
            previous = word

    def next_label(self, list_number: int, depth: int) -> str | None:
        found = self._definitions.get(self._list_ids.get(list_number))
        return found[0].next_label(found[1], depth) if found else None
