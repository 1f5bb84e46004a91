"""Assembles the paragraphs and tables of one flow of RTF text: the body, a header, a note or a text box."""

import re
from dataclasses import dataclass, field

from corpus.stages.read.markup import roles
from corpus.stages.read.markup.role_tree import RoleTree, add_text
from corpus.stages.read.markup.roles import ElementRole
from corpus.stages.read.markup.rtf_objects import join_surrogates
from corpus.stages.read.xml import Element

MAX_TABLE_DEPTH = 20
_FAR_RIGHT = 10**10  # twips; the edge of a cell that the row does not define
_LIST_MARKER = re.compile(r"[•–-] ?|\w{1,2}[.)]")


@dataclass(slots=True)
class _Table:
    rows: list[list[tuple[int, bool, Element]]] = field(default_factory=list)
    cells: list[Element] = field(default_factory=list)  # the finished cells of the current row
    content: list[Element] = field(default_factory=list)  # the paragraphs and tables of the current cell


class Story:
    def __init__(self, tree: RoleTree, root: Element) -> None:
        self.root, self._tree = root, tree
        self.label: list[str] | None = None  # the stored label of the current list item
        self.edges: list[tuple[int, bool]] = []  # each cell's right edge, and whether it is merged with the cell above
        self.is_merged = False
        self.follows_equation = False
        self._paragraph = tree.add(None)
        self._parts: list[str] = []
        self._role: ElementRole | None = None
        self._shift: ElementRole | None = None
        self._tables: list[_Table] = []  # from the outermost to the innermost

    @property
    def has_text(self) -> bool:
        return bool(self._parts or len(self._paragraph))

    @property
    def last_text(self) -> str:
        return self._parts[-1] if self._parts else ""

    def write(self, text: str, role: ElementRole | None, shift: ElementRole | None) -> None:
        """Add text. `shift` is the role that the text has if it follows a digit on the line."""
        if shift and role in (None, roles.BOLD):
            follows_digit = not self._shift and self.last_text[-1:].isdigit()
            role = shift if follows_digit or self._role is shift else role
        self._shift = shift
        if role is not self._role:
            self._end_run()
        if self.follows_equation and text[:1].isalnum():
            text = f" {text}"
        self._role, self.follows_equation = role, False
        self._parts.append(text)

    def add(self, role: ElementRole) -> Element:
        """Add an element to the current paragraph."""
        self._end_run()
        return self._tree.add(self._paragraph, role)

    def take_typed_label(self) -> bool:
        """Make the text so far the label if it is a list marker that was typed by hand, and return whether it is."""
        if len(self._paragraph) or len(self._parts) > 4 or not _LIST_MARKER.fullmatch("".join(self._parts)):
            return False
        if self.label is not None or self._role in (roles.HIDDEN, roles.STRUCK):
            return False
        self.label, self._parts = self._parts, []
        return True

    def _end_run(self) -> None:
        if self._parts:
            parent = self._tree.add(self._paragraph, self._role) if self._role else self._paragraph
            add_text(parent, join_surrogates("".join(self._parts)))
            self._parts = []

    def end_paragraph(self, role: ElementRole, table_depth: int) -> None:
        self._end_run()
        self._tree.set_role(self._paragraph, role)
        self._set_depth(table_depth)
        self._append(self._paragraph)
        self._paragraph, self.label = self._tree.add(None), None

    def end_cell(self) -> None:
        table, cell = self._tables[-1], self._tree.add(None)
        cell.extend(table.content)
        table.cells.append(cell)
        table.content = []

    def end_row(self, depth: int) -> None:
        self._set_depth(depth)
        table = self._tables[-1]
        if table.content:
            self.end_cell()
        edges = [*self.edges, *((_FAR_RIGHT + k, False) for k in range(len(table.cells)))]
        table.rows.append([(*edge, cell) for edge, cell in zip(edges, table.cells, strict=False)])
        table.cells = []

    def close(self) -> None:
        self._set_depth(0)

    def _append(self, element: Element) -> None:
        (self._tables[-1].content if self._tables else self.root).append(element)

    def _set_depth(self, depth: int) -> None:
        while len(self._tables) < min(depth, MAX_TABLE_DEPTH):
            self._tables.append(_Table())
        while len(self._tables) > depth:
            if self._tables[-1].cells:
                self.end_row(len(self._tables))
            table = self._tables.pop()
            for element in (self._build_table(table), *table.content):
                self._append(element)

    def _build_table(self, table: _Table) -> Element:
        """A cell spans the columns up to its right edge, and the rows below that are merged with it."""
        columns = {edge: k for k, edge in enumerate(sorted({edge for row in table.rows for edge, _, _ in row}), 1)}
        element, merged_below, rows = self._tree.add(None, roles.TABLE), dict[int, int](), []
        for row_index, cells in reversed(list(enumerate(table.rows))):
            row, left = self._tree.add(None, roles.ROW), 0
            for edge, is_merged, cell in cells:
                row_span = merged_below.pop(edge, 0) + 1
                if is_merged and row_index:
                    merged_below[edge] = row_span
                else:
                    self._tree.set_role(cell, ElementRole("cell", spans=(row_span, max(columns[edge] - left, 1))))
                    row.append(cell)
                left = columns[edge]
            rows.append(row)
        element.extend(reversed(rows))
        return element
