"""Reads RTF by converting it to HTML. Existing libraries return bare text, without headings, lists, tables or notes."""

import codecs
import re
from dataclasses import dataclass, replace
from html import escape

from corpus.errors import DocumentError
from corpus.model.document import Document
from corpus.model.text import normalise
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.html import add_html
from corpus.stages.read.source import Source

MAX_GROUP_DEPTH = 1000  # nested groups
_TOKEN = re.compile(rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}\r\n])++)|\\(.)|([{}])", re.DOTALL)
_HEX = re.compile(rb"\\'([0-9a-fA-F]{2})")
_FONT = re.compile(rb"\\f(\d+)[^;{}]*?\\fcharset(\d+)")
_HEADING = re.compile(rb"\{\\s(\d+)[^{};]*?[ }]heading (\d);", re.IGNORECASE)
_LIST_MARKER = re.compile(r"[•–-] ?|\w{1,2}[.)]")
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 177: 1255, 178: 1256, 186: 1257}
_CODE_PAGES |= {163: 1258, 204: 1251, 222: 874, 238: 1250}
_SPECIAL_CHARACTERS = {
    "tab": " ", "line": " ", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’",
    "ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " ", "nestcell": " ", "~": " ", "_": "-",
    "\\": "\\", "{": "{", "}": "}",
}  # fmt: skip
_BREAKS = ("par", "sect", "page", "\n", "\r")
_SKIPPED_DESTINATIONS = {
    "fonttbl", "colortbl", "stylesheet", "pict", "object", "fldinst", "listtable", "revtbl", "nonesttables", "pn",
    "info",
}  # fmt: skip
_DESTINATIONS = {"footnote": "note", "listtext": "label", "pntext": "label", "title": "title", "author": "author"}
_DESTINATIONS |= {f"{name}{side}": name for name in ("header", "footer") for side in ("", "l", "r", "f")}


@dataclass(slots=True)
class _Group:
    destination: str | None = "body"  # the destination of the text, or None to skip it
    encoding: str = "cp1252"
    fallback_length: int = 1  # the number of characters that follow each \u for readers without Unicode
    tag: str = ""  # the HTML tag around the text: "b", "sup" or none
    is_hidden: bool = False
    level: int = 0  # the heading level, or 0
    list_level: int = 0
    in_table: bool = False


def read_rtf(source: Source, document: Document) -> None:
    converter, builder = _RtfConverter(source.data), BlockBuilder(source)
    add_html(converter.to_html(), builder)
    document.metadata |= {key: text for key in ("title", "author") if (text := normalise(converter.pop_text(key)))}
    document.blocks = builder.finish(document.metadata.get("title"))


class _RtfConverter:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._headings = {int(style): int(level) for style, level in _HEADING.findall(data)}
        self._fonts = {int(font): _CODE_PAGES.get(int(charset)) for font, charset in _FONT.findall(data[:200_000])}
        self._encoding = "cp1252"
        self._group = _Group()
        self._texts: dict[str, list[str]] = {}
        self._html_parts: list[str] = []
        self._notes: list[str] = []
        self._note_count = 0
        self._bytes_to_skip = 0
        # Each cell of the current row has its right edge here, and whether it is merged with the cell above.
        self._cell_edges: list[tuple[int, bool]] = []
        self._is_merged = False
        self._cells: list[str] = []
        self._rows: list[list[tuple[int, bool, str]]] = []

    def to_html(self) -> str:
        stack, position, is_optional = [], 0, False
        while match := _TOKEN.search(self._data, position):
            word, number, text, symbol, brace = match.groups()
            position = match.end()
            if brace:
                self._bytes_to_skip = 0
            if brace == b"{":
                stack.append(self._group)
                self._group = replace(self._group)
                if len(stack) > MAX_GROUP_DEPTH:
                    raise DocumentError(
                        "too_large", f"has RTF groups that are nested more than {MAX_GROUP_DEPTH} deep."
                    )
            elif brace and stack:
                if self._group.destination == "note" and stack[-1].destination != "note":
                    self._notes.append(self.pop_text("note"))
                    self._note_count += 1
                self._group = stack.pop() if len(stack) > 1 else self._group
            elif word == b"bin":
                position += max(int(number or 0), 0)
            elif text:
                self._handle_text(text)
            elif symbol != b"*":
                name = (word or symbol or b"").decode("latin-1")
                if is_optional and name not in ("footnote", "shpinst"):
                    self._group.destination = None
                self._handle_control_word(name, int(number) if number else None)
            is_optional = symbol == b"*"
        self._group = _Group()
        self._close_paragraph()
        furniture = [f"<{tag}>{self.pop_text(tag)}</{tag}>" for tag in ("header", "footer")]
        return "".join(["<body>", furniture[0], *self._html_parts, furniture[1]])

    def pop_text(self, destination: str) -> str:
        """Remove and return the text that has been collected for a destination."""
        text = "".join(self._texts.pop(destination, ()))
        # \u writes each half of a surrogate pair separately.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _handle_text(self, raw: bytes) -> None:
        if self._group.destination:
            raw = _HEX.sub(lambda match: bytes([int(match[1], 16)]), raw)
            raw, self._bytes_to_skip = raw[self._bytes_to_skip :], max(self._bytes_to_skip - len(raw), 0)
            self._write(raw.decode(self._group.encoding, "replace"))

    def _write(self, text: str) -> None:
        group = self._group
        if group.destination and not group.is_hidden:
            text = text if group.destination in ("title", "author") else escape(text)
            has_tag = group.tag and group.destination in ("body", "note")
            self._texts.setdefault(group.destination, []).append(
                f"<{group.tag}>{text}</{group.tag}>" if has_tag else text
            )

    def _handle_control_word(self, name: str, number: int | None) -> None:
        group = self._group
        if name in _SKIPPED_DESTINATIONS:
            group.destination = None
        elif name in _DESTINATIONS and (group.destination or name in ("title", "author")):
            group.destination = _DESTINATIONS[name]
        elif (
            name == "tab"
            and group.destination == "body"
            and _LIST_MARKER.fullmatch("".join(self._texts.get("body", ())[:9]))
        ):
            self._texts["label"] = self._texts.pop("body")  # The list marker was typed by hand.
        elif name in _SPECIAL_CHARACTERS:
            self._write(_SPECIAL_CHARACTERS[name])
        elif name == "u" and number is not None:
            self._write(chr(number % 0x10000))
            self._bytes_to_skip = group.fallback_length
        elif name == "chftn":
            self._texts.setdefault(group.destination or "", []).append(f"<sup>{self._note_count + 1}</sup>")
        elif name in _BREAKS and group.destination == "body" and not group.in_table:
            self._close_paragraph()
        elif name in _BREAKS:
            self._write(" ")
        elif group.destination == "body" and name in ("trowd", "cellx", "clvmrg", "cell", "row"):
            self._handle_table_word(name, number or 0)
        else:
            self._handle_formatting(name, number)

    def _handle_formatting(self, name: str, number: int | None) -> None:
        group = self._group
        if name == "ansicpg":
            self._encoding = group.encoding = _find_codec(number) or self._encoding
        elif name == "f":
            group.encoding = _find_codec(self._fonts.get(number or 0)) or self._encoding
        elif name == "uc":
            group.fallback_length = number or 0
        elif name == "pard":
            group.level, group.list_level, group.in_table = 0, 0, False
        elif name in ("plain", "nosupersub", "b", "super"):
            group.tag = {"b": "b", "super": "sup"}.get(name, "") if number != 0 else ""
            if name == "plain":
                group.is_hidden = False
        elif name in ("v", "deleted"):
            group.is_hidden = number != 0
        elif name == "s":
            group.level = self._headings.get(number or 0, 0)
        elif name == "outlinelevel" and 0 <= (number or 0) < 9:
            group.level = (number or 0) + 1
        elif name == "ilvl":
            group.list_level = min(max(number or 0, 0), 8)
        elif name == "intbl":
            group.in_table = True

    def _close_paragraph(self) -> None:
        self._close_table()
        group, label, text = self._group, normalise(self.pop_text("label")), self.pop_text("body")
        number = f"{label} " if any(map(str.isalnum, label)) and label != "o" else ""
        if group.level:
            self._html_parts.append(f"<h{min(group.level, 6)}>{number}{text}</h{min(group.level, 6)}>")
        elif label:
            self._html_parts.append(
                f"{'<ul>' * (group.list_level + 1)}<li>{number}{text}</li>{'</ul>' * (group.list_level + 1)}"
            )
        else:
            self._html_parts.append(f"<p>{text}</p>")
        self._html_parts += [f"<p class=footnote>{note}</p>" for note in self._notes]
        self._notes = []

    def _handle_table_word(self, name: str, number: int) -> None:
        if name == "trowd":
            self._cell_edges = []
        elif name == "clvmrg":
            self._is_merged = True
        elif name == "cellx":
            self._cell_edges.append((number, self._is_merged))
            self._is_merged = False
        elif name == "cell":
            self._cells.append(f"{self.pop_text('label')} {self.pop_text('body')}")
        else:
            edges = [*self._cell_edges, *((10**9 + k, False) for k in range(len(self._cells)))]
            self._rows.append([(*edge, text) for edge, text in zip(edges, self._cells, strict=False)])
            self._cells = []

    def _close_table(self) -> None:
        """Write the collected rows as an HTML table.

        A cell spans the columns up to its right edge, and the rows below that are merged with it.
        """
        rows, self._rows = self._rows, []
        columns = {edge: k for k, edge in enumerate(sorted({edge for row in rows for edge, _, _ in row}), 1)}
        lines, merged_below = [], dict[int, int]()
        for row_index, row in reversed(list(enumerate(rows))):
            cells, left = [], 0
            for edge, is_merged, text in row:
                row_span = merged_below.pop(edge, 0) + 1
                if is_merged and row_index:
                    merged_below[edge] = row_span
                else:
                    cells.append(f"<td rowspan={row_span} colspan={columns[edge] - left}>{text}</td>")
                left = columns[edge]
            lines.append(f"<tr>{''.join(cells)}</tr>")
        if rows:
            self._html_parts += ["<table>", *reversed(lines), "</table>"]


def _find_codec(code_page: int | None) -> str | None:
    try:
        return codecs.lookup(f"cp{code_page}").name if code_page else None
    except LookupError:
        return None
