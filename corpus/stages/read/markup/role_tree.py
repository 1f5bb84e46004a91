"""Makes elements with given roles, for content that a file does not store as a tree at the place where it is shown."""

import re
from collections.abc import Iterable

from lxml import etree

from corpus.model.document import Block
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.roles import ElementRole
from corpus.stages.read.xml import Element

TEXT_TAG, NODE_TAG = "{corpus}t", "{corpus}node"
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class RoleTree:
    """Remembers the role of each element that it makes. It is also the mapper for those elements."""

    def __init__(self) -> None:
        self._roles: list[ElementRole] = []
        self._indices: dict[ElementRole, int] = {}

    def __call__(self, element: Element) -> ElementRole | None:
        index = element.get(NODE_TAG)
        return None if index is None else self._roles[int(index)]

    def add(self, parent: Element | None, role: ElementRole | None = None, text: str = "") -> Element:
        """Make an element, as the last child of `parent` if that is given."""
        node = etree.Element(NODE_TAG) if parent is None else etree.SubElement(parent, NODE_TAG)
        if role:
            self.set_role(node, role)
        if text:
            add_text(node, text)
        return node

    def set_role(self, node: Element, role: ElementRole) -> None:
        if (index := self._indices.setdefault(role, len(self._roles))) == len(self._roles):
            self._roles.append(role)
        node.set(NODE_TAG, str(index))

    def replace(self, element: Element, role: ElementRole | None = None, text: str = "") -> Element:
        """Empty an element of a file's own tree, give it a role and a text, and return it."""
        element.clear(keep_tail=True)
        element.tag = NODE_TAG
        self.add(element, role, text)
        return element[0]

    def add_blocks(self, parent: Element, blocks: Iterable[Block]) -> None:
        """Add the blocks that another reader has made."""
        for block in blocks:
            if not block.cells:
                kind = "heading" if block.kind == "title" else block.kind  # The outer document has its own title.
                self.add(parent, roles.block_role(kind, block.level), block.text)
                continue
            table = self.add(parent, roles.TABLE)
            for cell in block.cells:
                while len(table) <= cell.row:
                    self.add(table, roles.ROW)
                role = ElementRole("cell", spans=(cell.row_span, cell.column_span), is_header=cell.is_header)
                self.add(table[cell.row], role, cell.text)


def add_text(parent: Element, text: str) -> None:
    etree.SubElement(parent, TEXT_TAG).text = to_xml_text(text)


def to_xml_text(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def get_attributes(element: Element | None) -> dict[str, str]:
    """Return an element's attributes by their local names, without namespaces."""
    return {} if element is None else {key.rpartition("}")[2]: value for key, value in element.items()}
