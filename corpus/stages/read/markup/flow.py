"""Walks a tree of elements, and gathers its text into blocks by the role of each element."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lxml import etree

from corpus.model.document import Block, Kind
from corpus.model.text import normalise
from corpus.stages.read.markup.roles import Dialect, Role, numeral
from corpus.stages.read.outline import finished
from corpus.stages.read.source import Source
from corpus.stages.read.tables import Entry, mark_header, placed, table_of
from corpus.stages.read.xml import Element

MAX_CELL_BLOCKS, MAX_CELL_TEXT = 12, 2500  # a cell with more holds a page, and its table is for layout
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_IS_RAISABLE = re.compile(r"[\d,+−–()\- ]*\d[\d,)]*")
_TAKES_POWER = re.compile(r"(?:^|[^\w])(?:10|[a-zµ]{1,2}|\d+[a-z]{1,2})$")  # m², 10³
_BULLET = re.compile(r"[•·▪◦●■‣⁃\uf0a7\uf0b7]\s*")
_NUMERAL = re.compile("[1aAiI]")


class _Style(NamedTuple):
    kind: Kind = "paragraph"
    level: int | None = None
    is_bold: bool = False
    is_furniture: bool = False
    sections: int = 0
    lists: int = 0


@dataclass(slots=True)
class _Table:
    rows: list[list[tuple[Role, list[Block]]]] = field(default_factory=list)
    is_header_row: bool = False


class Flow:
    def __init__(self, source: Source) -> None:
        self.page: int | None = None
        self._source = source
        self._blocks: list[Block] = []  # of the document, or of the cell or note at hand
        self._notes: list[Block] = []
        self._parts: list[str] = []
        self._label = ""
        self._is_plain = False  # some of the text at hand is not bold
        self._bold: list[Block] = []
        self._style = _Style()
        self._tables: list[_Table] = []
        self._counters: list[tuple[str, int]] = []

    def add(self, kind: Kind, text: str, level: int | None = None) -> None:
        if text := normalise(text):
            self._blocks.append(Block(kind, text, self.page, level=level))

    def blocks(self, title: str | None = None) -> list[Block]:
        return finished(self._blocks, self._bold, title)

    def read(self, root: Element, dialect: Dialect, kind: Kind = "paragraph", texts: Collection[str] = ()) -> None:
        """`texts` are the only tags whose text counts, if any are given."""
        outer, self._style = self._style, _Style(kind, is_furniture=kind in ("page_header", "page_footer"))
        self._walk(root, dialect, texts)
        self._flush()
        self._style = outer

    def _walk(self, root: Element, dialect: Dialect, texts: Collection[str]) -> None:
        walker = etree.iterwalk(root, events=("start", "end"))
        opened: list[tuple[Role, _Style, object] | None] = []
        for event, element in walker:
            if event == "start":
                role, text = dialect(element), element.text
                if role is None:
                    opened.append(None)
                elif role.act in ("skip", "text"):
                    walker.skip_subtree()
                    opened.append(None)
                    self._parts.append(role.label)
                    continue
                else:
                    opened.append((role, self._style, self._open(role)))
                    if role.content is not None:
                        self._walk(role.content, dialect, texts)
                if texts and element.tag not in texts:
                    continue
            else:
                if undo := opened.pop():
                    self._close(*undo)
                text = element.tail if opened and not texts else None
            if text:
                self._parts.append(text)
                if not (self._is_plain or self._style.is_bold or text.isspace()):
                    self._is_plain = True

    def _open(self, role: Role) -> object:
        """Gives what `_close` needs."""
        act, style = role.act, self._style
        if act == "bold":
            self._style = style._replace(is_bold=True)
            return None
        if act == "raised":
            return self._parts, len(self._parts)
        if act == "note":
            self._parts.append(_raised(role.label, ""))
            aside = self._blocks, self._parts, self._label, self._is_plain, self._notes
            self._blocks, self._parts, self._label, self._notes = [], [], role.label.translate(_RAISED), []
            self._style = _Style(role.kind or "footnote", is_furniture=style.is_furniture)
            return aside
        self._flush()
        if act == "block":
            if role.kind and style.kind != "footnote":
                level = role.level or (max(style.sections, 1) if role.kind == "heading" else None)
                self._style = style._replace(kind=role.kind, level=level, is_bold=style.is_bold or role.is_bold)
            elif role.is_bold:
                self._style = style._replace(is_bold=True)
            self._label = role.label or self._label
        elif act == "section":
            self._style = style._replace(sections=style.sections + 1)
        elif act == "furniture":
            self._style = style._replace(is_furniture=True)
        elif act == "list":
            self._style = style._replace(lists=style.lists + 1)
            self._counters.append((role.label, 1 if role.level is None else role.level))
        elif act == "item":
            self._open_item(role)
        else:
            return self._open_table_part(role)
        return None

    def _open_item(self, role: Role) -> None:
        pattern, number = self._counters.pop() if self._counters else ("", 0)
        number = number if role.level is None else role.level
        self._counters += [(pattern, number + 1)] * bool(self._style.lists)
        self._label = _NUMERAL.sub(lambda style: numeral(number, style[0]), pattern, count=1)
        if self._style.kind not in ("footnote", "reference"):
            self._style = self._style._replace(kind="list_item", level=max(self._style.lists, 1))

    def _open_table_part(self, role: Role) -> object:
        if role.act in ("table", "layout"):
            self._tables.append(_Table())
            self._style = self._style._replace(kind="paragraph", level=None)
        elif self._tables:
            table = self._tables[-1]
            if role.act == "row" or not table.rows:
                table.rows.append([])
                table.is_header_row = role.is_header
            if role.act == "cell":
                outer, self._blocks = self._blocks, []
                table.rows[-1].append((role._replace(is_header=role.is_header or table.is_header_row), self._blocks))
                return outer
        return None

    def _close(self, role: Role, style: _Style, saved: Any) -> None:
        if role.act == "raised":
            parts, first = saved
            if parts is self._parts:
                parts[first:] = [_raised("".join(parts[first:]), "".join(parts[max(first - 3, 0) : first]))]
        elif role.act != "bold":
            self._flush()
            if role.act == "note":
                own = self._blocks
                self._blocks, self._parts, self._label, self._is_plain, self._notes = saved
                self._notes += own
            elif role.act == "list":
                self._counters.pop()
            elif role.act == "cell" and saved is not None:
                self._blocks = saved
            elif role.act in ("table", "layout"):
                self._close_table(self._tables.pop(), role)
            elif role.label or role.act == "item":  # it had no text to take its label
                self._label = ""
        self._style = style

    def _flush(self) -> None:
        if self._parts:
            raw, self._parts = "".join(self._parts), []
            if raw and not raw.isspace():
                self._add_text(raw)
            self._is_plain = False
        if self._notes and not self._tables:
            self._blocks += self._notes
            self._notes = []

    def _add_text(self, raw: str) -> None:
        kind, level, _, is_furniture, *_ = self._style
        text = _code(raw) if kind == "code" else normalise(raw)
        if kind in ("paragraph", "list_item") and not self._tables and (bullet := _BULLET.match(text)):
            kind, level, text = "list_item", level or 1, text[bullet.end() :]
        if not text:
            return
        if self._label:
            text, self._label = normalise(f"{self._label} {text}"), ""
        block = Block(kind, text, self.page, level=level)
        if is_furniture:
            block.zone, block.level = "furniture", None
            if kind not in ("page_header", "page_footer"):
                has_begun = any(other.zone != "furniture" for other in self._blocks[-1:])
                block.kind = "page_footer" if has_begun else self._blocks[-1].kind if self._blocks else "page_header"
        elif not self._is_plain:
            self._bold.append(block)
        self._blocks.append(block)
        if not len(self._blocks) % 2000:
            self._source.timer.heartbeat()

    def _close_table(self, table: _Table, role: Role) -> None:
        contents = [blocks for row in table.rows for _, blocks in row if blocks]
        limit = self._source.config.limits.cells
        may_be_layout = role.act == "layout"
        if not contents or self._style.is_furniture or (may_be_layout and any(map(_is_page, contents))):
            self._blocks += [block for blocks in contents for block in blocks]
        else:
            rows = [[Entry(_flat(blocks), *cell.spans, cell.is_header) for cell, blocks in row] for row in table.rows]
            made = table_of(cells, self.page, limit) if (cells := placed(rows, limit)) else None
            self._blocks += _unless_layout(made, contents, may_be_layout) if made else []
        self._flush()


def _is_page(blocks: list[Block]) -> bool:
    has_parts = any(block.kind in ("table", "heading", "title") for block in blocks)
    return has_parts or len(blocks) > MAX_CELL_BLOCKS or sum(len(block.text) for block in blocks) > MAX_CELL_TEXT


def _flat(blocks: list[Block]) -> str:
    return blocks[0].text if len(blocks) == 1 and blocks[0].is_prose else normalise(" ".join([b.text for b in blocks]))


def _unless_layout(table: Block, contents: list[list[Block]], may_be_layout: bool) -> list[Block]:
    """One column is a box around paragraphs. In HTML, a mark beside a text is an item, and one row is a line."""
    height, width = (
        max(axis) for axis in zip(*((c.row + c.row_span, c.column + c.column_span) for c in table.cells), strict=True)
    )
    if width == 1 and (may_be_layout or height == 1):
        return [block for blocks in contents for block in blocks]
    lines = [line.split("\t") for line in table.text.split("\n")] if may_be_layout and width <= 2 else []
    if lines and all(_BULLET.fullmatch(line[0]) and line[-1] for line in lines):
        return [Block("list_item", line[-1], table.page, level=1) for line in lines]
    if may_be_layout and height == 1 and not table.cells[0].is_header:
        contents[0][0].text = normalise(table.text)
        return contents[0][:1]
    return [mark_header(table)]


def _raised(text: str, before: str) -> str:
    """As in a PDF: raised digits are superscripts, and a note's mark is parted from its word by a space."""
    mark = text.strip()
    if _IS_RAISABLE.fullmatch(mark[:40]):
        return ("" if _TAKES_POWER.search(before[-8:]) and len(mark) <= 3 else " ") + text.translate(_RAISED)
    return f" {text}" if mark[:1] in ("[", "(", "*", "†") else text


def _code(raw: str) -> str:
    lines = (line.rstrip() for line in raw.expandtabs(4).splitlines())
    return "\n".join(" " * (len(line) - len(line.lstrip())) + normalise(line) for line in lines).strip("\n")
