"""RTF, by way of HTML. The libraries for it give bare text, without headings, lists, tables or notes."""

import codecs
import re
from dataclasses import dataclass, replace
from html import escape

from corpus.errors import DocumentError
from corpus.model.document import Document
from corpus.model.text import normalise
from corpus.stages.read.markup.flow import Flow
from corpus.stages.read.markup.html import add_html
from corpus.stages.read.source import Source

MAX_DEPTH = 1000  # groups
_TOKEN = re.compile(rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}\r\n])++)|\\(.)|([{}])", re.DOTALL)
_HEX = re.compile(rb"\\'([0-9a-fA-F]{2})")
_FONT = re.compile(rb"\\f(\d+)[^;{}]*?\\fcharset(\d+)")
_HEADING = re.compile(rb"\{\\s(\d+)[^{};]*?[ }]heading (\d);", re.IGNORECASE)
_MARKER = re.compile(r"[•–-] ?|\w{1,2}[.)]")
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 177: 1255, 178: 1256, 186: 1257}
_CODE_PAGES |= {163: 1258, 204: 1251, 222: 874, 238: 1250}
_SIGNS = {
    "tab": " ", "line": " ", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’",
    "ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " ", "nestcell": " ", "~": " ", "_": "-",
    "\\": "\\", "{": "{", "}": "}",
}  # fmt: skip
_BREAKS = ("par", "sect", "page", "\n", "\r")
_SKIPPED = {
    "fonttbl", "colortbl", "stylesheet", "pict", "object", "fldinst", "listtable", "revtbl", "nonesttables", "pn",
    "info",
}  # fmt: skip
_ASIDES = {"footnote": "note", "listtext": "label", "pntext": "label", "title": "title", "author": "author"}
_ASIDES |= {f"{edge}{side}": edge for edge in ("header", "footer") for side in ("", "l", "r", "f")}


@dataclass(slots=True)
class _Group:
    target: str | None = "body"  # where text goes; None to skip it
    encoding: str = "cp1252"
    fallback: int = 1  # characters after each \u, for readers without Unicode
    tag: str = ""  # b or sup
    is_hidden: bool = False
    level: int = 0  # of a heading
    list_level: int = 0
    in_table: bool = False


def read_rtf(source: Source, document: Document) -> None:
    converter, flow = _Converter(source.data), Flow(source)
    add_html(converter.html(), flow)
    document.metadata |= {key: text for key in ("title", "author") if (text := normalise(converter.taken(key)))}
    document.blocks = flow.blocks(document.metadata.get("title"))


class _Converter:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._headings = {int(style): int(level) for style, level in _HEADING.findall(data)}
        self._fonts = {int(font): _CODE_PAGES.get(int(charset)) for font, charset in _FONT.findall(data[:200_000])}
        self._encoding = "cp1252"
        self._group = _Group()
        self._texts: dict[str, list[str]] = {}
        self._out: list[str] = []
        self._notes: list[str] = []
        self._note_count = 0
        self._skip = 0
        self._edges: list[tuple[int, bool]] = []  # of the row's cells: the right edge, and whether it is merged upwards
        self._is_merged = False
        self._cells: list[str] = []
        self._rows: list[list[tuple[int, bool, str]]] = []

    def html(self) -> str:
        stack, position, is_optional = [], 0, False
        while found := _TOKEN.search(self._data, position):
            word, number, text, symbol, brace = found.groups()
            position = found.end()
            self._skip *= not brace
            if brace == b"{":
                stack.append(self._group)
                self._group = replace(self._group)
                if len(stack) > MAX_DEPTH:
                    raise DocumentError("too_large", f"nests more than {MAX_DEPTH} groups.")
            elif brace and stack:
                if self._group.target == "note" and stack[-1].target != "note":
                    self._notes.append(self.taken("note"))
                    self._note_count += 1
                self._group = stack.pop() if len(stack) > 1 else self._group
            elif word == b"bin":
                position += max(int(number or 0), 0)
            elif text:
                self._text(text)
            elif symbol != b"*":
                name = (word or symbol or b"").decode("latin-1")
                if is_optional and name not in ("footnote", "shpinst"):
                    self._group.target = None
                self._control(name, int(number) if number else None)
            is_optional = symbol == b"*"
        self._group = _Group()
        self._paragraph()
        edges = [f"<{edge}>{self.taken(edge)}</{edge}>" for edge in ("header", "footer")]
        return "".join(["<body>", edges[0], *self._out, edges[1]])

    def taken(self, target: str) -> str:
        text = "".join(self._texts.pop(target, ()))
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # \u gives halves of pairs

    def _text(self, raw: bytes) -> None:
        if self._group.target:
            raw = _HEX.sub(lambda found: bytes([int(found[1], 16)]), raw)
            raw, self._skip = raw[self._skip :], max(self._skip - len(raw), 0)
            self._write(raw.decode(self._group.encoding, "replace"))

    def _write(self, text: str) -> None:
        group = self._group
        if group.target and not group.is_hidden:
            text = text if group.target in ("title", "author") else escape(text)
            is_marked = group.tag and group.target in ("body", "note")
            self._texts.setdefault(group.target, []).append(f"<{group.tag}>{text}</{group.tag}>" if is_marked else text)

    def _control(self, name: str, number: int | None) -> None:
        group = self._group
        if name in _SKIPPED:
            group.target = None
        elif name in _ASIDES and (group.target or name in ("title", "author")):
            group.target = _ASIDES[name]
        elif name == "tab" and group.target == "body" and _MARKER.fullmatch("".join(self._texts.get("body", ())[:9])):
            self._texts["label"] = self._texts.pop("body")  # a list that is only typed
        elif name in _SIGNS:
            self._write(_SIGNS[name])
        elif name == "u" and number is not None:
            self._write(chr(number % 0x10000))
            self._skip = group.fallback
        elif name == "chftn":
            self._texts.setdefault(group.target or "", []).append(f"<sup>{self._note_count + 1}</sup>")
        elif name in _BREAKS and group.target == "body" and not group.in_table:
            self._paragraph()
        elif name in _BREAKS:
            self._write(" ")
        elif group.target == "body" and name in ("trowd", "cellx", "clvmrg", "cell", "row"):
            self._table(name, number or 0)
        else:
            self._format(name, number)

    def _format(self, name: str, number: int | None) -> None:
        group = self._group
        if name == "ansicpg":
            self._encoding = group.encoding = _codec(number) or self._encoding
        elif name == "f":
            group.encoding = _codec(self._fonts.get(number or 0)) or self._encoding
        elif name == "uc":
            group.fallback = number or 0
        elif name == "pard":
            group.level, group.list_level, group.in_table = 0, 0, False
        elif name in ("plain", "nosupersub", "b", "super"):
            group.tag = {"b": "b", "super": "sup"}.get(name, "") if number != 0 else ""
            group.is_hidden &= name != "plain"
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

    def _paragraph(self) -> None:
        self._close_table()
        group, label, text = self._group, normalise(self.taken("label")), self.taken("body")
        number = f"{label} " if any(map(str.isalnum, label)) and label != "o" else ""
        if group.level:
            self._out.append(f"<h{min(group.level, 6)}>{number}{text}</h{min(group.level, 6)}>")
        elif label:
            self._out.append(
                f"{'<ul>' * (group.list_level + 1)}<li>{number}{text}</li>{'</ul>' * (group.list_level + 1)}"
            )
        else:
            self._out.append(f"<p>{text}</p>")
        self._out += [f"<p class=footnote>{note}</p>" for note in self._notes]
        self._notes = []

    def _table(self, name: str, number: int) -> None:
        if name == "trowd":
            self._edges = []
        elif name == "clvmrg":
            self._is_merged = True
        elif name == "cellx":
            self._edges.append((number, self._is_merged))
            self._is_merged = False
        elif name == "cell":
            self._cells.append(f"{self.taken('label')} {self.taken('body')}")
        else:
            edges = [*self._edges, *((10**9 + k, False) for k in range(len(self._cells)))]
            self._rows.append([(*edge, text) for edge, text in zip(edges, self._cells, strict=False)])
            self._cells = []

    def _close_table(self) -> None:
        """A cell spans the columns up to its right edge, and the rows below that are merged with it."""
        rows, self._rows = self._rows, []
        columns = {edge: k for k, edge in enumerate(sorted({edge for row in rows for edge, _, _ in row}), 1)}
        lines, below = [], dict[int, int]()
        for number, row in reversed(list(enumerate(rows))):
            cells, left = [], 0
            for edge, is_merged, text in row:
                down = below.pop(edge, 0) + 1
                if is_merged and number:
                    below[edge] = down
                else:
                    cells.append(f"<td rowspan={down} colspan={columns[edge] - left}>{text}</td>")
                left = columns[edge]
            lines.append(f"<tr>{''.join(cells)}</tr>")
        self._out += ["<table>", *reversed(lines), "</table>"] if rows else []


def _codec(code_page: int | None) -> str | None:
    try:
        return codecs.lookup(f"cp{code_page}").name if code_page else None
    except LookupError:
        return None
