"""Walks a tree of elements and collects its text into blocks, according to the role of each element."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lxml import etree

from corpus.model.document import Block, Kind
from corpus.model.text import normalise
from corpus.stages.read.finalise import finalise_blocks
from corpus.stages.read.markup.inline_text import (
    GAP,
    LINE_END,
    TO_SUPERSCRIPT,
    format_subscript,
    format_superscript,
    resolve_marks,
)
from corpus.stages.read.markup.roles import ElementRole, RoleMapper, format_numeral
from corpus.stages.read.markup.table_blocks import BULLET, BULLETS, Rows, flatten_rows, make_table_blocks
from corpus.stages.read.omissions import quote
from corpus.stages.read.source import Source
from corpus.stages.read.symbol_fonts import decode_symbols
from corpus.stages.read.text_count import check_text_length
from corpus.stages.read.xml import Element

BLOCKS_PER_HEARTBEAT = 2000
CONTEXT_PARTS, CONTEXT_LENGTH = 8, 30  # A warning quotes this much of the text before an omission: runs; characters.
_FURNITURE_KINDS = ("page_header", "page_footer")
_NUMERAL_STYLE = re.compile("[1aAiI]")


class _TextStyle(NamedTuple):
    kind: Kind = "paragraph"
    level: int | None = None
    is_bold: bool = False
    is_furniture: bool = False
    section_depth: int = 0
    list_depth: int = 0
    font: str = ""  # a symbol font


@dataclass(slots=True)
class _OpenTable:
    rows: Rows = field(default_factory=list)
    is_header_row: bool = False


class BlockBuilder:
    """Collects the blocks of one document from one or more element trees."""

    def __init__(self, source: Source) -> None:
        self.page: int | None = None
        self._source = source
        self._blocks: list[Block] = []  # the blocks of the document, or of the current cell or note
        self._document_blocks = self._blocks
        self._notes: list[Block] = []
        self._parts: list[str] = []
        self._label = ""
        self._has_non_bold_text = False  # applies to the current block
        self._bold_blocks: list[Block] = []
        self._style = _TextStyle()
        self._tables: list[_OpenTable] = []
        self._counters: list[tuple[str, int, int]] = []  # the label pattern, next number and step of each open list

    @property
    def position(self) -> int:
        """The index of the block that will follow the text so far. Inside a table, it is that of the table."""
        has_open_paragraph = not self._tables and bool("".join(self._parts).strip())
        return len(self._document_blocks) + has_open_paragraph

    def add_block(self, kind: Kind, text: str, level: int | None = None) -> None:
        if text := normalise(text):
            self._blocks.append(Block(kind, text, self.page, level=level))

    def finish(self, title: str | None = None) -> list[Block]:
        return finalise_blocks(self._blocks, self._bold_blocks, title)

    def check_length(self, root: Element, mapper: RoleMapper, max_length: int) -> None:
        """Raise DocumentError if a tree surely has too much text. It has at most `max_length` characters."""
        if max_length > (limit := self._source.config.limits.characters):
            check_text_length(self._iter_visible_text(root, mapper), limit, BULLETS)

    def _iter_visible_text(self, root: Element, mapper: RoleMapper) -> Iterator[str]:
        walker, parts = etree.iterwalk(root, events=("start",)), []
        for _, element in self._source.timer.with_heartbeats(walker):
            if (role := mapper(element)) and (role.is_replaced or role.action in ("skip", "text", "omit")):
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
        outer_style, self._style = self._style, _TextStyle(kind, is_furniture=kind in _FURNITURE_KINDS)
        self._walk(root, mapper, text_tags)
        self._flush()
        self._style = outer_style

    def read_text(self, root: Element | None, mapper: RoleMapper) -> str:
        """Return the text of a tree as one line, without its notes, and add no block."""
        if root is None:
            return ""
        builder = BlockBuilder(self._source)
        builder.read(root, mapper)
        return normalise(" ".join(block.text for block in builder._blocks if block.kind != "footnote"))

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
                    self._write_instead(element, role, text_tags)
                    continue
                else:
                    open_elements.append((role, self._style, self._open(role)))
                    if role.content is not None:
                        self._walk(role.content, mapper, text_tags)
                    if role.is_replaced:
                        walker.skip_subtree()
                        if role.omission == "struck_text":
                            self._omit(element, role._replace(label=""), text_tags)
                        continue
                if text_tags and element.tag not in text_tags:
                    continue
            else:
                if state := open_elements.pop():
                    self._close(*state)
                text = element.tail if open_elements and not text_tags else None
            if text:
                if font := self._style.font:  # A no-break space stays a space in every font.
                    text = decode_symbols(text.replace("\xa0", " "), font)
                self._parts.append(text)
                if not (self._has_non_bold_text or self._style.is_bold or text.isspace()):
                    self._has_non_bold_text = True

    def _write_instead(self, element: Element, role: ElementRole, text_tags: Collection[str]) -> None:
        if role.action == "omit":
            self._parts.append(self._omit(element, role, text_tags))
        elif role.kind:
            self._flush()
            style, self._style = self._style, self._style._replace(kind=role.kind, level=None)
            self._add_text(role.label)
            self._style = style
        elif role.label:
            self._parts.append(role.label)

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
        if role.font is not None:
            self._style = self._style._replace(font=role.font)
        action, style = role.action, self._style
        if action in ("bold", "inline", "line"):
            if action == "line":
                self._open_line(role)
            elif role.gaps[0]:
                self._parts.append(GAP)
            if action == "bold" or role.is_bold:
                self._style = style._replace(is_bold=True)
            return None
        if action in ("superscript", "subscript"):
            return self._parts, len(self._parts)
        if action == "note":
            self._parts.append(format_superscript(role.label, "") if role.kind not in _FURNITURE_KINDS else "")
            saved = self._blocks, self._parts, self._label, self._has_non_bold_text, self._notes
            self._blocks, self._parts, self._label, self._notes = [], [], role.label.translate(TO_SUPERSCRIPT), []
            self._style = _TextStyle(
                role.kind or "footnote", is_furniture=style.is_furniture or role.kind in _FURNITURE_KINDS
            )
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
            self._style = style._replace(kind=role.kind or style.kind, list_depth=style.list_depth + 1)
            self._counters.append((role.label, 1 if role.level is None else role.level, role.step))
        elif action == "item":
            self._open_item(role)
        else:
            return self._open_table_part(role)
        return None

    def _open_line(self, role: ElementRole) -> None:
        if role.kind:
            self._flush()
        else:
            self._parts.append(LINE_END)

    def _join_lines(self, text: str) -> str:
        from corpus.words.dehyphenate import DocumentVocabulary, join_plain_lines

        lines = [line for line in map(str.strip, text.split(LINE_END)) if line]
        return join_plain_lines(lines, DocumentVocabulary([lines], self._source.timer))

    def _open_item(self, role: ElementRole) -> None:
        pattern, number, step = self._counters.pop() if self._counters else ("", 0, 1)
        number = number if role.level is None else role.level
        if self._style.list_depth:
            self._counters.append((pattern, number + step, step))
        self._label = _NUMERAL_STYLE.sub(lambda match: format_numeral(number, match[0]), role.label or pattern, count=1)
        if role.kind:
            self._style = self._style._replace(kind=role.kind, level=None)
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
                format_script = format_superscript if role.action == "superscript" else format_subscript
                parts[first:] = [format_script("".join(parts[first:]), "".join(parts[max(first - 3, 0) : first]))]
        elif role.action in ("inline", "line"):
            if role.gaps[1] or role.action == "line":
                self._parts.append(GAP)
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
        raw = resolve_marks(raw)
        if LINE_END in raw:
            raw = self._join_lines(raw)
        text = _normalise_code(raw) if kind == "code" else normalise(raw)
        if kind in ("paragraph", "list_item") and not self._tables and (bullet := BULLET.match(text)):
            kind, level, text = "list_item", level or 1, text[bullet.end() :]
        if not text:
            return
        if self._label:
            text, self._label = normalise(f"{self._label} {text}"), ""
        block = Block(kind, text, self.page, level=level)
        if is_furniture:
            block.zone, block.level = "furniture", None
            if kind not in _FURNITURE_KINDS:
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
        if self._style.is_furniture:
            self._blocks += flatten_rows(table.rows)
        else:
            limit = self._source.config.limits.cells
            self._blocks += make_table_blocks(table.rows, role.action == "layout", self.page, limit)
        self._flush()


def _normalise_code(raw: str) -> str:
    """Normalise each line of code, and keep the indentation and line breaks."""
    lines = (line.rstrip() for line in raw.expandtabs(4).splitlines())
    return "\n".join(" " * (len(line) - len(line.lstrip())) + normalise(line) for line in lines).strip("\n")
