"""Reads RTF by converting it to a tree. Existing libraries return bare text, without headings, lists or tables."""

import re
from copy import copy

from corpus.errors import DocumentError
from corpus.model.document import Document, Kind
from corpus.model.text import normalise
from corpus.stages.read.markup import roles, rtf_objects
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.numbering import bullet_label
from corpus.stages.read.markup.office_text import (
    FLOATING,
    PAGE_AREA,
    Pictures,
    finish_blocks,
    object_role,
    pad_equation,
)
from corpus.stages.read.markup.role_tree import RoleTree
from corpus.stages.read.markup.roles import ElementRole
from corpus.stages.read.markup.rtf_state import FORMAT_WORDS, Field, Group
from corpus.stages.read.markup.rtf_story import Story
from corpus.stages.read.markup.rtf_tokens import (
    CLOSE,
    OPEN,
    TEXT,
    Font,
    RtfLists,
    Tokens,
    escape_utf8,
    find_codec,
    read_fonts,
    read_headings,
)
from corpus.stages.read.markup.word_fields import display_field
from corpus.stages.read.source import Source
from corpus.stages.read.symbol_fonts import decode_symbols
from corpus.stages.read.xml import Element

MAX_GROUP_DEPTH = 1000  # nested groups
_SPECIAL_CHARACTERS = {
    "tab": " ", "line": " ", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’",
    "ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " ", "qmspace": " ", "~": " ", "_": "-",
    "zwj": "\u200d", "zwnj": "\u200c", "column": " ", "-": "",
    **{f"p{kind}tabq{side}": " " for kind in ("mar", "ind") for side in "lcr"},
}  # fmt: skip
_BREAKS = ("par", "sect", "page", "\n", "\r")
_CODE_PAGES = {"mac": 10000, "pc": 437, "pca": 850}
_SKIPPED = {
    "colortbl", "revtbl", "nonesttables", "pn", "nonshppict", "xe", "tc", "txe", "ftnsep", "ftnsepc", "aftnsep",
    "aftnsepc", "ftncn", "aftncn", "annotation", "filetbl",
}  # fmt: skip
# These groups are marked as optional, but have text or formats that are displayed.
_TRANSPARENT = {"shpinst", "shppict", "do", "ud", "nesttableprops", "shpgrp", "shp", "fldrslt"}
_FURNITURE: dict[str, Kind] = {f"header{side}": "page_header" for side in ("", "l", "r", "f")}
_FURNITURE |= {f"footer{side}": "page_footer" for side in ("", "l", "r", "f")}
_DESTINATIONS = {
    *_SKIPPED, *_FURNITURE, "fonttbl", "stylesheet", "listtable", "listoverridetable", "info", "upr", "listtext",
    "pntext", "field", "fldinst", "formfield", "footnote", "shptxt", "dptxbxtext", "shprslt", "sp", "mmath", "pict",
    "object",
}  # fmt: skip
_SHAPE_PROPERTY = re.compile(rb"\s*\{\\sn (\w+)\s*\}")
_OBJECT_CLASS = re.compile(rb"\\objclass ([\w.]+)")


def read_rtf(source: Source, document: Document) -> None:
    builder, pictures = BlockBuilder(source), Pictures(source)
    parser = _RtfParser(source, pictures)
    body = parser.parse()

    def read_furniture(kind: Kind) -> None:
        roots = (root for word, root in parser.furniture if _FURNITURE[word] == kind and parser.shows(word))
        for root in {"".join(root.itertext()): root for root in roots}.values():
            builder.read(root, parser.tree, kind)

    read_furniture("page_header")
    builder.read(body, parser.tree)
    read_furniture("page_footer")
    document.metadata |= parser.metadata
    document.blocks = finish_blocks(builder, pictures, source, document.metadata.get("title"))


class _RtfParser:
    def __init__(self, source: Source, pictures: Pictures) -> None:
        self.tree = RoleTree()
        self.furniture: list[tuple[str, Element]] = []
        self.metadata: dict[str, str] = {}
        self._source, self._pictures, self._tokens = source, pictures, Tokens(escape_utf8(source.data))
        self._group = Group(Story(self.tree, self.tree.add(None)))
        self._stack: list[Group] = []
        self._encoding = "cp1252"
        self._fonts: dict[int | None, Font] = {}
        self._default_font: int | None = None
        self._headings: dict[int, int] = {}
        self._lists = RtfLists()
        self._page_options: set[str] = set()
        self._bytes: list[bytes] = []  # text that is not decoded yet
        self._to_skip = 0  # what is left of the fallback for a Unicode character
        self._note_count = 0
        self._has_shape_text = False
        self._has_deleted_text = False  # applies to the current paragraph
        self._has_stale_labels = False  # The stored labels count a list item that is deleted.

    def shows(self, furniture: str) -> bool:
        """Return whether a header or footer is turned on. Those for first and left pages may not be."""
        needed = {"f": "titlepg", "l": "facingp"}.get(furniture[-1])
        return needed is None or needed in self._page_options

    def parse(self) -> Element:
        body, is_optional = self._group.story, False
        for word, number, text in self._source.timer.with_heartbeats(self._tokens):
            if word == TEXT:
                self._bytes.append(text[self._to_skip :])
                self._to_skip = max(self._to_skip - len(text), 0)
                continue
            if self._bytes:
                self._decode()
            if word == OPEN:
                self._open_group()
            elif word == CLOSE:
                self._close_group()
            elif self._to_skip and word in _SPECIAL_CHARACTERS:
                self._to_skip -= 1
            elif word in _DESTINATIONS:
                self._start_destination(word)
            elif is_optional and word not in _TRANSPARENT:
                self._tokens.take_group()
            elif word in FORMAT_WORDS:
                self._group.set_format(word, number)
            else:
                self._handle_word(word, number)
            is_optional = word == "*"
        self._decode()
        while len(self._stack) > 1:
            self._close_group()
        self._end_story()
        return body.root

    def _open_group(self) -> None:
        self._stack.append(self._group)
        self._group, self._to_skip = copy(self._group), 0
        if len(self._stack) > MAX_GROUP_DEPTH:
            raise DocumentError("too_large", f"has RTF groups that are nested more than {MAX_GROUP_DEPTH} deep.")

    def _close_group(self) -> None:
        self._to_skip = 0
        if len(self._stack) < 2:  # Some programs write text after the brace that should end the file.
            return
        field, outer = self._group.field, self._stack.pop()
        if field and field is not outer.field and not field.has_result:
            code = "".join(field.code)
            if (text := field.form_value or display_field(code)) is None:
                self._add(roles.unread_role(f"the field {code.split()[0]}"))
            elif text:
                self._write(text)
        if self._group.story is not outer.story:
            self._end_story()
        self._group = outer

    def _get_font(self) -> Font:
        return self._fonts.get(self._default_font if self._group.font is None else self._group.font) or Font()

    def _decode(self) -> None:
        group, font, data = self._group, self._get_font(), b"".join(self._bytes)
        self._bytes = []
        if group.is_double_byte and group.other_font is not None and not font.encoding:
            font = self._fonts.get(group.other_font, font)
        if data:
            self._write(decode_symbols(data.decode(font.encoding or self._encoding, "replace"), font.symbol_name))

    def _write(self, text: str) -> None:
        group = self._group
        if group.is_deleted:
            self._has_deleted_text = True
            return
        if group.field and group.capture is not group.field.code:
            group.field.has_result = True
        if group.capture is None:
            group.story.write(group.text_format.display(text), group.text_format.role, group.text_format.shift)
        else:
            group.capture.append(text)

    def _add(self, role: ElementRole) -> Element:
        """Add an element to the paragraph. It is left out if the text at this place is deleted or hidden."""
        group = self._group
        if group.is_deleted:
            return self.tree.add(None)
        if group.text_format.is_hidden:
            return self.tree.add(group.story.add(roles.HIDDEN), role)
        return group.story.add(role)

    def _start_story(self, root: Element) -> None:
        outer = self._group
        self._group = Group(Story(self.tree, root), font=outer.font, fallback_length=outer.fallback_length)

    def _end_story(self) -> None:
        if self._group.story.has_text:
            self._end_paragraph(self._group.table_depth)
        self._group.story.close()

    def _start_destination(self, word: str) -> None:
        """Handle a control word that gives its group a purpose."""
        group, take = self._group, self._tokens.take_group
        match word:
            case "fonttbl":
                self._fonts |= read_fonts(take())
            case "stylesheet":
                self._headings = read_headings(take())
            case "listtable" | "listoverridetable":
                self._lists.read_table(take())
            case "info":
                tokens = Tokens(take())
                for key in (key for key, _, _ in tokens if key in ("title", "author")):
                    if text := normalise(rtf_objects.read_plain_text(tokens.take_group(), self._encoding)):
                        self.metadata[key] = text
            case "upr":  # The first group repeats the second for readers without Unicode.
                next(iter(self._tokens), None)
                take()
                next(iter(self._tokens), None)
            case "listtext" | "pntext":
                group.capture = group.story.label = []
            case "field":
                if group.field and group.capture is not group.field.code:
                    group.field.has_result = True
                group.field = Field([])
            case "fldinst":
                group.capture = group.field.code if group.field else []
            case "formfield" if group.field:
                group.field.form_value = rtf_objects.read_form_field(take(), self._encoding)
            case "footnote":
                self._start_story(self._add(ElementRole("note")))
            case "shptxt" | "dptxbxtext":
                self._has_shape_text = word == "shptxt"
                self._start_story(self._add(FLOATING))
            case "shprslt":  # This is the same shape for older readers.
                if self._has_shape_text:
                    take()
                self._has_shape_text = False
            case "sp":
                self._read_shape_property(take())
            case "mmath":
                text = rtf_objects.read_equation(take(), self._encoding)
                self._write(pad_equation(text, group.story.last_text, ""))
                group.story.follows_equation = True
            case "pict":
                self._pictures.add(rtf_objects.measure_picture(take()) / PAGE_AREA)
                self._write(" ")
            case "object":
                program = _OBJECT_CLASS.search(take())
                self._add(object_role(program[1].decode() if program else ""))
            case _ if word in _FURNITURE:
                self.furniture.append((word, root := self.tree.add(None)))
                self._start_story(root)
            case _:
                take()

    def _read_shape_property(self, group: bytes) -> None:
        if not (name := _SHAPE_PROPERTY.match(group)):
            return
        if name[1] == b"pib":
            self._pictures.add(rtf_objects.measure_picture(group) / PAGE_AREA)
            self._has_shape_text = True
        elif name[1] == b"gtextUNICODE":  # WordArt
            self.tree.add(self._add(FLOATING), text=rtf_objects.read_plain_text(group[name.end() :], self._encoding))

    def _handle_word(self, word: str, number: int | None) -> None:
        group = self._group
        if word in _SPECIAL_CHARACTERS:
            if word != "tab" or group.capture is not None or group.table_depth or not group.story.take_typed_label():
                self._write(_SPECIAL_CHARACTERS[word])
        elif word in _BREAKS:
            if group.capture is not None:
                self._write(" ")
            elif (group.is_deleted or self._has_deleted_text) and not group.story.has_text:
                self._has_stale_labels |= bool(group.list_number)
                group.story.label, self._has_deleted_text = None, False
            elif not (group.is_deleted or group.is_drop_cap):
                self._end_paragraph(group.table_depth)
        elif word == "u" and number is not None:
            self._write(decode_symbols(chr(number % 0x10000), self._get_font().symbol_name))
            self._to_skip = group.fallback_length
        elif word == "chftn":
            is_in_note = self.tree(group.story.root) == ElementRole("note")
            self._note_count += not is_in_note and not group.is_deleted
            self._add(ElementRole("note", label=str(max(self._note_count, 1))))
            if is_in_note:
                self._write(" ")
        elif word in ("trowd", "clvmrg", "cellx", "cell", "nestcell", "row", "nestrow"):
            self._handle_table_word(word, number or 0)
        elif word == "s":
            group.level = self._headings.get(number or 0, 0)
        elif word == "ansicpg" or word in _CODE_PAGES:
            self._encoding = find_codec(_CODE_PAGES.get(word, number)) or self._encoding
        elif word == "deff":
            self._default_font = number
        elif word in ("titlepg", "facingp"):
            self._page_options.add(word)

    def _handle_table_word(self, word: str, number: int) -> None:
        story = self._group.story
        depth = max(self._group.table_depth, 2) if word.startswith("nest") else 1
        if word == "trowd":
            story.edges = []
        elif word == "clvmrg":
            story.is_merged = True
        elif word == "cellx":
            story.edges.append((number, story.is_merged))
            story.is_merged = False
        elif word.endswith("cell"):
            self._end_paragraph(depth)
            story.end_cell()
        else:
            story.end_row(depth)

    def _end_paragraph(self, table_depth: int) -> None:
        group = self._group
        label = self._lists.next_label(group.list_number, group.list_level) if group.list_number else None
        self._has_deleted_text = False
        if group.story.label is not None and not (label and self._has_stale_labels):
            label = normalise(rtf_objects.join_surrogates("".join(group.story.label)))
            label = label if any(map(str.isalnum, label)) and label != "o" else bullet_label(label)
        if group.level:
            role = ElementRole("block", "heading", group.level, label or "")
        else:
            role = roles.BLOCK if label is None else ElementRole("block", "list_item", group.list_level + 1, label)
        group.story.end_paragraph(role, table_depth)
