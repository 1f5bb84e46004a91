"""Reads Word documents as if all tracked changes were accepted."""

import re
from collections import Counter
from collections.abc import Callable

from corpus.model.document import Document, Kind
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.docx_edits import (
    accept_changes,
    clear_placeholders,
    fill_fields,
    insert_symbols,
    join_drop_caps,
)
from corpus.stages.read.markup.docx_numbering import ListNumbering
from corpus.stages.read.markup.docx_styles import Styles, find_value, get_attribute, is_on
from corpus.stages.read.markup.docx_tables import get_cell_role
from corpus.stages.read.markup.numbering import format_number
from corpus.stages.read.markup.office_text import (
    FLOATING,
    PAGE_AREA,
    Pictures,
    TextFormat,
    finish_blocks,
    note_label,
    object_role,
    parse_length,
)
from corpus.stages.read.markup.ooxml import (
    EMU_PER_POINT,
    TEXT_TAGS,
    insert_content,
    join_scripts,
    locate_picture,
    read_part,
)
from corpus.stages.read.markup.role_tree import NODE_TAG, RoleTree, get_attributes
from corpus.stages.read.markup.roles import SKIP, ElementRole, parse_int
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, local_name

_ROLES = {
    **roles.assign_role(
        SKIP,
        """pPr rPr tblPr tblGrid tcPr sectPr sdtPr rt spPr instrText delInstrText delText ffData fldData positionH
        positionV sizeRelH sizeRelV binData style""",
    ),
    "tab": roles.SPACE, "ptab": roles.SPACE, "br": roles.BREAK, "cr": roles.BREAK, "tbl": roles.TABLE,
    "noBreakHyphen": roles.text_role("-"), "txbxContent": FLOATING, "txBody": FLOATING,
    "contentPart": roles.unread_role("handwriting"), "subDoc": roles.unread_role("a linked subdocument"),
    "control": roles.unread_role("an ActiveX control"),
}  # fmt: skip
_NOTE_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}
_AddPicture = Callable[[Element, tuple[float, float]], None]  # It takes a drawing and its size in points.


def read_docx(source: Source, document: Document) -> None:
    builder, pictures = BlockBuilder(source), Pictures(source)
    with ZipPackage(source) as package:
        main_part = next(
            (name for kind, name in package.read_relationships("").values() if kind == "officeDocument"),
            "word/document.xml",
        )
        links, tree = package.read_relationships(main_part), RoleTree()

        def load(name: str) -> Element:
            root = read_part(package, name, is_optional=name != main_part)
            accept_changes(root)
            join_drop_caps(root)
            insert_symbols(root)
            clear_placeholders(root)
            fill_fields(root, tree)
            insert_content(root, name, package, tree)
            _insert_chunks(root, name, package, tree, source)
            return root

        names = dict(links.values())
        parts = {kind: read_part(package, names.get(kind, "")) for kind in ("styles", "numbering", "settings")}
        parts |= {kind: load(names.get(kind, "")) for kind in ("footnotes", "endnotes")}
        body = load(main_part)

        def add_picture(element: Element, size: tuple[float, float]) -> None:
            is_in_body = next(element.iterancestors("{*}body"), None) is not None  # Other parts have other links.
            picture = locate_picture(element, links, size, builder) if is_in_body else None
            pictures.add(size[0] * size[1] / PAGE_AREA, None, picture)

        mapper, unused = (
            _DocxRoleMapper(parts, body, tree, add_picture),
            _find_unused_furniture(body, parts["settings"]),
        )

        def read_furniture(part: str, kind: Kind) -> None:
            shown = sorted(name for key, (link_type, name) in links.items() if link_type == part and key not in unused)
            for root in {"".join(root.itertext()): root for root in map(load, shown)}.values():
                builder.read(root, mapper, kind, TEXT_TAGS)

        read_furniture("header", "page_header")
        builder.read(body, mapper, text_tags=TEXT_TAGS)
        read_furniture("footer", "page_footer")
        document.metadata |= package.read_metadata()
    document.blocks = finish_blocks(builder, pictures, source, document.metadata.get("title"))


def _insert_chunks(root: Element, name: str, package: ZipPackage, tree: RoleTree, source: Source) -> None:
    if not (chunks := list(root.iter("{*}altChunk"))):
        return
    from corpus.stages.read.markup.docx_chunks import read_chunk

    links = package.read_relationships(name)
    for chunk in chunks:
        _, target = links.get(get_attributes(chunk).get("id", ""), ("", ""))
        blocks = read_chunk(package.read(target), target, source) if target in package.names else None
        if blocks is None:
            tree.replace(chunk, roles.unread_role(f"the included file {target}".strip()))
        else:
            tree.add_blocks(tree.replace(chunk), blocks)


def _find_unused_furniture(body: Element, settings: Element) -> set[str | None]:
    """Return the IDs of the headers and footers for first or even pages that no section turns on."""
    has_even_pages = is_on(find_value(settings, "{*}evenAndOddHeaders"))
    known, used, current = set[str | None](), set[str | None](), {}
    for section in body.iter("{*}sectPr"):  # A section inherits what it does not set.
        for reference in section.iterchildren("{*}headerReference", "{*}footerReference"):
            attributes = get_attributes(reference)
            current[reference.tag, attributes.get("type")] = attributes.get("id")
            known.add(attributes.get("id"))
        is_shown = {"first": is_on(find_value(section, "{*}titlePg")), "even": has_even_pages}
        used |= {link for (_, pages), link in current.items() if is_shown.get(pages or "", True)}
    return known - used


class _DocxRoleMapper:
    def __init__(self, parts: dict[str, Element], body: Element, tree: RoleTree, add_picture: _AddPicture) -> None:
        self._tree, self._add_picture = tree, add_picture
        self._styles = Styles(parts["styles"])
        self._numbering = ListNumbering(parts["numbering"], self._styles)
        self._notes = {(kind, get_attribute(note, "id")): note for kind in _NOTE_FORMATS for note in parts[f"{kind}s"]}
        self._note_settings = {
            kind: next(body.iterfind(f"{{*}}body/{{*}}sectPr/{{*}}{kind}Pr"), parts["settings"].find(f"{{*}}{kind}Pr"))
            for kind in _NOTE_FORMATS
        }
        self._note_counts: Counter[str] = Counter()
        self._paragraph: Element | None = None
        self._paragraph_style: str | None = None
        self.local_names: dict[str, str] = {}

    def __call__(self, element: Element) -> ElementRole | None:
        tag = element.tag
        if (name := self.local_names.get(tag)) is None:
            name = self.local_names[tag] = local_name(element)
        if tag in TEXT_TAGS:
            return None
        if name == "r":
            return self._get_run_role(element)
        if role := _ROLES.get(name):
            return role
        if name == "p":
            return self._get_paragraph_role(element)
        if name == "tc":
            return get_cell_role(element)
        if name == "tr":
            return ElementRole("row", is_header=is_on(find_value(element, "{*}trPr/{*}tblHeader")))
        if tag == NODE_TAG:
            return self._tree(element)
        if name in ("footnoteReference", "endnoteReference"):
            return self._get_note_role(name.removesuffix("Reference"), element)
        if name == "gridBefore" and is_on(get_attribute(element, "val")):
            return ElementRole("cell", spans=(1, parse_int(get_attribute(element, "val"))))
        if name in ("inline", "anchor", "object", "shape"):
            return self._get_drawing_role(name, element)
        return roles.unread_role(f"the element {name}") if (element.text or "").strip() else None

    def _enter_paragraph(self, paragraph: Element | None) -> Element | None:
        """Note the style of the paragraph whose runs follow, and return its properties."""
        has_properties = paragraph is not None and len(paragraph) and paragraph[0].tag.endswith("}pPr")
        properties = paragraph[0] if paragraph is not None and has_properties else None
        self._paragraph = paragraph
        self._paragraph_style = find_value(properties, "{*}pStyle") or self._styles.default_id
        return properties

    def _get_paragraph_role(self, element: Element) -> ElementRole:
        properties = self._enter_paragraph(element)
        style = self._styles.get_paragraph_style(self._paragraph_style).with_properties(properties)
        item = None
        if style.list_id and self._is_displayed(element, properties):
            item = self._numbering.next_label(style.list_id, style.list_level, self._paragraph_style)
        if item and not style.kind:
            return ElementRole("block", "list_item", item[0] + 1, item[1])
        return ElementRole("block", style.kind, style.level, item[1] if item else "")

    def _is_displayed(self, paragraph: Element, properties: Element | None) -> bool:
        """Return whether a paragraph takes a number. One that is hidden or only ends a section does not."""
        mark = None if properties is None else properties.find("{*}rPr")
        ends_section = properties is not None and properties.find("{*}sectPr") is not None
        if ends_section or self._styles.get_format(self._paragraph_style, mark).is_hidden:
            return any(not self._get_format(run).is_hidden for run in paragraph.iter("{*}r"))
        return True

    def _get_format(self, run: Element) -> TextFormat:
        properties = run[0] if len(run) and run[0].tag.endswith("}rPr") else None
        return self._styles.get_format(self._paragraph_style, properties)

    def _get_run_role(self, run: Element) -> ElementRole | None:
        if run.getparent() is not self._paragraph:
            self._enter_paragraph(next(run.iterancestors("{*}p"), None))
        text_format = self._get_format(run)
        if text_format.shift and not text_format.script and self._follows_digit(run):
            text_format = text_format._replace(script=text_format.shift)
        if text_format.is_struck:  # A struck tab or line break still keeps the text around it apart.
            for gap in list(run.iterchildren("{*}tab", "{*}br")):
                self._tree.replace(gap, text=" ")
        if text_format.script:
            if next(run.iterchildren("{*}footnoteReference", "{*}endnoteReference"), None) is not None:
                text_format = text_format._replace(script=None)
            else:
                join_scripts(run, self._get_format)
        if text_format.font or text_format.is_capitals:
            for text in run.iterchildren("{*}t"):
                if text.text and "decoded" not in text.attrib:
                    text.text = text_format.display(text.text)
        return text_format.role

    def _follows_digit(self, run: Element) -> bool:
        """Return whether the run before ends in a digit that stands on the line."""
        previous = next(run.itersiblings("{*}r", preceding=True), None)
        return (
            previous is not None
            and previous.findtext("{*}t", "")[-1:].isdigit()
            and not self._get_format(previous).shift
        )

    def _get_note_role(self, kind: str, reference: Element) -> ElementRole | None:
        if (note := self._notes.pop((kind, get_attribute(reference, "id")), None)) is None:
            return None
        if is_on(get_attribute(reference, "customMarkFollows")):  # The mark is ordinary text, in both places.
            if (mark := reference.getnext()) is not None and mark.text:
                mark.text = f" {mark.text}"
            return ElementRole("note", content=note)
        settings = self._note_settings[kind]
        number = parse_int(find_value(settings, "{*}numStart")) + self._note_counts[kind]
        self._note_counts[kind] += 1
        mark = format_number(number, find_value(settings, "{*}numFmt") or _NOTE_FORMATS[kind])
        return ElementRole("note", label=note_label(mark), content=note)

    def _get_drawing_role(self, name: str, element: Element) -> ElementRole | None:
        if name == "object":
            if element.find("{*}control") is not None:
                return _ROLES["control"]
            program = next(
                filter(None, (child.get("ProgID") or get_attribute(child, "progId") for child in element)), ""
            )
            return object_role(program)
        if name == "shape":  # This is a drawing in the older language, VML.
            style = dict(re.findall(r"([\w-]+):\s*([^;]*)", element.get("style", "")))
            is_hidden = style.get("visibility") == "hidden"
            size = parse_length(style.get("width")), parse_length(style.get("height"))
            if (word_art := element.find("{*}textpath[@string]")) is not None:
                self._tree.replace(word_art, FLOATING, word_art.get("string"))
        else:
            extent = get_attributes(element.find("{*}extent"))
            is_hidden = is_on(get_attributes(element.find("{*}docPr")).get("hidden"))
            size = parse_int(extent.get("cx"), 0) / EMU_PER_POINT, parse_int(extent.get("cy"), 0) / EMU_PER_POINT
        if is_hidden:
            return roles.HIDDEN
        if next(element.iter("{*}blip", "{*}imagedata"), None) is not None:
            run = next(element.iterancestors("{*}r"), None)
            if run is None or not self._get_format(run).is_hidden:
                self._add_picture(element, size)
        if name != "anchor":  # A drawing in the line keeps the text on its two sides apart.
            self._tree.add(element, roles.SPACE)
        return None
