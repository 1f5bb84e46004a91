"""Walks a tree of elements and collects its text into blocks, according to the role of each element."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lxml import etree

from corpus.model.cells import CellColumns, cell_columns
from corpus.model.document import Block, Kind
from corpus.model.text import normalise
from corpus.stages.read.finalise import finalise_blocks
from corpus.stages.read.markup.roles import ElementRole, RoleMapper, format_numeral
from corpus.stages.read.omissions import quote
from corpus.stages.read.source import Source
from corpus.stages.read.tables import TableEntry, build_table, mark_header, place_entries
from corpus.stages.read.text_count import check_text_length
from corpus.stages.read.xml import Element

# A cell that exceeds one of these limits holds page content, so its table is only there for layout.
MAX_CELL_BLOCKS = 12
MAX_CELL_LENGTH = 2500  # characters
BLOCKS_PER_HEARTBEAT = 2000
CONTEXT_PARTS, CONTEXT_LENGTH = 8, 30  # A warning quotes this much of the text before an omission: runs; characters.
_TO_SUPERSCRIPT = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_TO_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_NUMERIC_SUPERSCRIPT = re.compile(r"[\d,+−–()\- ]*\d[\d,)]*")
# text that can take an exponent, as in m² or 10³
_EXPONENT_BASE = re.compile(r"(?:^|[^\w])(?:10|[a-zµ]{1,2}|\d+[a-z]{1,2})$")
_BULLETS = "•·▪◦●■‣⁃\uf0a7\uf0b7"
_BULLET = re.compile(rf"[{_BULLETS}]\s*")
_NUMERAL_STYLE = re.compile("[1aAiI]")


class _TextStyle(NamedTuple):
    kind: Kind = "paragraph"
    level: int | None = None
    is_bold: bool = False
    is_furniture: bool = False
    section_depth: int = 0
    list_depth: int = 0


@dataclass(slots=True)
class _OpenTable:
    rows: list[list[tuple[ElementRole, list[Block]]]] = field(default_factory=list)
    is_header_row: bool = False


class BlockBuilder:
    """Collects the blocks of one document from one or more element trees."""

    def __init__(self, source: Source) -> None:
        self.page: int | None = None
        self._source = source
        self._blocks: list[Block] = []  # the blocks of the document, or of the current cell or note
        self._notes: list[Block] = []
        self._parts: list[str] = []
        self._label = ""
        self._has_non_bold_text = False  # applies to the current block
        self._bold_blocks: list[Block] = []
        self._style = _TextStyle()
        self._tables: list[_OpenTable] = []
        self._counters: list[tuple[str, int]] = []  # the label pattern and next number of each open list

    def add_block(self, kind: Kind, text: str, level: int | None = None) -> None:
        if text := normalise(text):
            self._blocks.append(Block(kind, text, self.page, level=level))

    def finish(self, title: str | None = None) -> list[Block]:
        return finalise_blocks(self._blocks, self._bold_blocks, title)

    def check_length(self, root: Element, mapper: RoleMapper, max_length: int) -> None:
        """Raise DocumentError if a tree surely has too much text. It has at most `max_length` characters."""
        if max_length > (limit := self._source.config.limits.characters):
            check_text_length(self._iter_visible_text(root, mapper), limit, _BULLETS)

    def _iter_visible_text(self, root: Element, mapper: RoleMapper) -> Iterator[str]:
        walker, parts = etree.iterwalk(root, events=("start",)), []
        for _, element in self._source.timer.with_heartbeats(walker):
            if (role := mapper(element)) and role.action in ("skip", "text", "omit"):
                walker.skip_subtree()
            else:
                parts.append(element.text or "")
            if element is not root:
                parts.append(element.tail or "")
            if len(parts) >= BLOCKS_PER_HEARTBEAT:
                yield "\n".join(parts)
                parts = []
        yield "\n".join(parts)

    def read(
        self, root: Element, mapper: RoleMapper, kind: Kind = "paragraph", text_tags: Collection[str] = ()
    ) -> None:
        """Add the blocks of a tree. If `text_tags` is given, only the text of those tags is read."""
        outer_style, self._style = self._style, _TextStyle(kind, is_furniture=kind in ("page_header", "page_footer"))
        self._walk(root, mapper, text_tags)
        self._flush()
        self._style = outer_style

    def _walk(self, root: Element, mapper: RoleMapper, text_tags: Collection[str]) -> None:
        walker = etree.iterwalk(root, events=("start", "end"))
        open_elements: list[tuple[ElementRole, _TextStyle, object] | None] = []
        for event, element in walker:
            if event == "start":
                role, text = mapper(element), element.text
                if role is None:
                    open_elements.append(None)
                elif role.action in ("skip", "text", "omit"):
                    walker.skip_subtree()
                    open_elements.append(None)
                    self._parts.append(self._omit(element, role, text_tags) if role.action == "omit" else role.label)
                    continue
                else:
                    open_elements.append((role, self._style, self._open(role)))
                    if role.content is not None:
                        self._walk(role.content, mapper, text_tags)
                if text_tags and element.tag not in text_tags:
                    continue
            else:
                if state := open_elements.pop():
                    self._close(*state)
                text = element.tail if open_elements and not text_tags else None
            if text:
                self._parts.append(text)
                if not (self._has_non_bold_text or self._style.is_bold or text.isspace()):
                    self._has_non_bold_text = True

    def _omit(self, element: Element, role: ElementRole, text_tags: Collection[str]) -> str:
        """Record an omission, and return what takes its place, so that the words around it do not fuse."""
        text = "".join(element.itertext(*text_tags, with_tail=not text_tags))
        if role.label or text.strip():
            before = normalise("".join(self._parts[-CONTEXT_PARTS:])) or (self._blocks[-1].text if self._blocks else "")
            place = f"after {quote(before[-CONTEXT_LENGTH:])}" if before else "at the start"
            self._source.omissions.add(role.omission, f"{role.label or quote(text)} {place}", self.page)
        return " " if role.label or any(map(str.isspace, text)) else ""

    def _open(self, role: ElementRole) -> object:
        """Handle the start of an element, and return the state that `_close` needs."""
        action, style = role.action, self._style
        if action == "bold":
            self._style = style._replace(is_bold=True)
            return None
        if action in ("superscript", "subscript"):
            return self._parts, len(self._parts)
        if action == "note":
            self._parts.append(_format_superscript(role.label, ""))
            saved = self._blocks, self._parts, self._label, self._has_non_bold_text, self._notes
            self._blocks, self._parts, self._label, self._notes = [], [], role.label.translate(_TO_SUPERSCRIPT), []
            self._style = _TextStyle(role.kind or "footnote", is_furniture=style.is_furniture)
            return saved
        self._flush()
        if action == "block":
            if role.kind and style.kind != "footnote":
                level = role.level or (max(style.section_depth, 1) if role.kind == "heading" else None)
                self._style = style._replace(kind=role.kind, level=level, is_bold=style.is_bold or role.is_bold)
            elif role.is_bold:
                self._style = style._replace(is_bold=True)
            self._label = role.label or self._label
        elif action == "section":
            self._style = style._replace(section_depth=style.section_depth + 1)
        elif action == "furniture":
            self._style = style._replace(is_furniture=True)
        elif action == "list":
            self._style = style._replace(list_depth=style.list_depth + 1)
            self._counters.append((role.label, 1 if role.level is None else role.level))
        elif action == "item":
            self._open_item(role)
        else:
            return self._open_table_part(role)
        return None

    def _open_item(self, role: ElementRole) -> None:
        pattern, number = self._counters.pop() if self._counters else ("", 0)
        number = number if role.level is None else role.level
        if self._style.list_depth:
            self._counters.append((pattern, number + 1))
        self._label = _NUMERAL_STYLE.sub(lambda match: format_numeral(number, match[0]), pattern, count=1)
        if self._style.kind not in ("footnote", "reference"):
            self._style = self._style._replace(kind="list_item", level=max(self._style.list_depth, 1))

    def _open_table_part(self, role: ElementRole) -> object:
        if role.action in ("table", "layout"):
            self._tables.append(_OpenTable())
            self._style = self._style._replace(kind="paragraph", level=None)
        elif self._tables:
            table = self._tables[-1]
            if role.action == "row" or not table.rows:
                table.rows.append([])
                table.is_header_row = role.is_header
            if role.action == "cell":
                outer_blocks, self._blocks = self._blocks, []
                table.rows[-1].append((role._replace(is_header=role.is_header or table.is_header_row), self._blocks))
                return outer_blocks
        return None

    def _close(self, role: ElementRole, style: _TextStyle, saved: Any) -> None:
        if role.action in ("superscript", "subscript"):
            parts, first = saved
            if parts is self._parts:
                format_script = _format_superscript if role.action == "superscript" else _format_subscript
                parts[first:] = [format_script("".join(parts[first:]), "".join(parts[max(first - 3, 0) : first]))]
        elif role.action != "bold":
            self._flush()
            if role.action == "note":
                note_blocks = self._blocks
                self._blocks, self._parts, self._label, self._has_non_bold_text, self._notes = saved
                self._notes += note_blocks
            elif role.action == "list":
                self._counters.pop()
            elif role.action == "cell" and saved is not None:
                self._blocks = saved
            elif role.action in ("table", "layout"):
                self._close_table(self._tables.pop(), role)
            elif role.label or role.action == "item":  # The element had no text, so its label was not used.
                self._label = ""
        self._style = style

    def _flush(self) -> None:
        """End the current block, and add the pending notes unless a table is open."""
        if self._parts:
            raw, self._parts = "".join(self._parts), []
            if raw and not raw.isspace():
                self._add_text(raw)
            self._has_non_bold_text = False
        if self._notes and not self._tables:
            self._blocks += self._notes
            self._notes = []

    def _add_text(self, raw: str) -> None:
        kind, level, _, is_furniture, *_ = self._style
        text = _normalise_code(raw) if kind == "code" else normalise(raw)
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
                body_has_started = any(other.zone != "furniture" for other in self._blocks[-1:])
                if body_has_started:
                    block.kind = "page_footer"
                else:
                    block.kind = self._blocks[-1].kind if self._blocks else "page_header"
        elif not self._has_non_bold_text:
            self._bold_blocks.append(block)
        self._blocks.append(block)
        if not len(self._blocks) % BLOCKS_PER_HEARTBEAT:
            self._source.timer.heartbeat()

    def _close_table(self, table: _OpenTable, role: ElementRole) -> None:
        contents = [blocks for row in table.rows for _, blocks in row if blocks]
        limit = self._source.config.limits.cells
        may_be_layout = role.action == "layout"
        if not contents or self._style.is_furniture or (may_be_layout and any(map(_is_page_content, contents))):
            self._blocks += [block for blocks in contents for block in blocks]
        else:
            rows = [
                [TableEntry(_join_cell_text(blocks), *cell.spans, cell.is_header) for cell, blocks in row]
                for row in table.rows
            ]
            if cells := place_entries(rows, limit):
                block = build_table(CellColumns.from_cells(cells), self.page, limit)
                self._blocks += _unwrap_layout_table(block, contents, may_be_layout)
        self._flush()


def _is_page_content(blocks: list[Block]) -> bool:
    """Return whether a cell's blocks are too many, too long or too structured for a cell of a data table."""
    has_structure = any(block.kind in ("table", "heading", "title") for block in blocks)
    return has_structure or len(blocks) > MAX_CELL_BLOCKS or sum(len(block.text) for block in blocks) > MAX_CELL_LENGTH


def _join_cell_text(blocks: list[Block]) -> str:
    if len(blocks) == 1 and blocks[0].is_prose:
        return blocks[0].text
    return normalise(" ".join([block.text for block in blocks]))


def _unwrap_layout_table(table: Block, contents: list[list[Block]], may_be_layout: bool) -> list[Block]:
    """Return the table, or its content as ordinary blocks if the table only arranges text.

    A single column is a box around paragraphs. In HTML, a bullet beside a text is a list item, and a single row is a
    line of text.
    """
    cells = cell_columns(table)
    height, width = cells.height, cells.width
    if width == 1 and (may_be_layout or height == 1):
        return [block for blocks in contents for block in blocks]
    lines = [line.split("\t") for line in table.text.split("\n")] if may_be_layout and width <= 2 else []
    if lines and all(_BULLET.fullmatch(line[0]) and line[-1] for line in lines):
        return [Block("list_item", line[-1], table.page, level=1) for line in lines]
    if may_be_layout and height == 1 and not cells.is_header[0]:
        contents[0][0].text = normalise(table.text)
        return contents[0][:1]
    return [mark_header(table)]


def _format_superscript(text: str, before: str) -> str:
    """Format superscript text as for a PDF: digits become superscript characters, and a space precedes a note mark."""
    mark = text.strip()
    if _NUMERIC_SUPERSCRIPT.fullmatch(mark[:40]):
        return ("" if _EXPONENT_BASE.search(before[-8:]) and len(mark) <= 3 else " ") + text.translate(_TO_SUPERSCRIPT)
    return f" {text}" if mark[:1] in ("[", "(", "*", "†") else text


def _format_subscript(text: str, before: str) -> str:
    """Write a subscript as ordinary text, as in CO2, unless its digits would lengthen a number."""
    return text.translate(_TO_SUBSCRIPT) if before[-1:].isdigit() else text


def _normalise_code(raw: str) -> str:
    """Normalise each line of code, and keep the indentation and line breaks."""
    lines = (line.rstrip() for line in raw.expandtabs(4).splitlines())
    return "\n".join(" " * (len(line) - len(line.lstrip())) + normalise(line) for line in lines).strip("\n")
