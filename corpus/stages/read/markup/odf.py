"""Reads OpenDocument texts and presentations."""

from collections.abc import Iterator

from corpus.errors import DocumentError
from corpus.model.document import Document, Kind
from corpus.stages.read.markup import odf_edits, roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.odf_numbering import OdfNumbering
from corpus.stages.read.markup.odf_styles import OdfStyles
from corpus.stages.read.markup.office_text import (
    FLOATING,
    PAGE_AREA,
    Pictures,
    finish_blocks,
    note_label,
    parse_length,
)
from corpus.stages.read.markup.role_tree import NODE_TAG, RoleTree, get_attributes
from corpus.stages.read.markup.roles import SKIP, ElementRole, parse_int
from corpus.stages.read.markup.slide_order import Box, order_boxes
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, element_text, local_name

_ROLES = {
    **roles.assign_role(
        SKIP,
        """tracked-changes annotation sequence-decls note-citation covered-table-cell forms desc binary-data number
        index-title-template page-thumbnail ruby-text script event-listeners table-of-content-source
        alphabetical-index-source illustration-index-source table-index-source object-index-source user-index-source
        bibliography-source""",
    ),
    **roles.assign_role(roles.SPACE, "s tab placeholder"),
    "line-break": roles.BREAK, "table": roles.TABLE, "list-header": roles.BLOCK, "list-item": roles.ITEM,
    "numbered-paragraph": roles.ITEM, "notes": roles.block_role("footnote"),
}  # fmt: skip
_STYLE_KINDS: dict[str, Kind] = {
    "Title": "title", "Caption": "caption", "TableCaption": "caption", "Preformatted_20_Text": "code",
}  # fmt: skip
_FRAME_ROLES: dict[str, ElementRole] = {"title": roles.block_role("heading", 1)}
_FRAME_ROLES |= dict.fromkeys(("footer", "header", "page-number", "date-time"), roles.FURNITURE)


def read_odf(source: Source, document: Document) -> None:
    builder, pictures, tree = BlockBuilder(source), Pictures(source), RoleTree()
    with ZipPackage(source) as package:
        if package.read_optional_xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise DocumentError("password", "has a password. Save it without one.")
        content, common = package.read_xml("content.xml"), package.read_optional_xml("styles.xml")
        document.metadata |= package.read_metadata()
        # The automatic styles of the two parts are separate, and may have the same names.
        styles, master_styles = OdfStyles(common, content), OdfStyles(common)
        for root, root_styles in ((content, styles), (common, master_styles)):
            odf_edits.accept_changes(root)
            odf_edits.insert_objects(root, package, tree)
            odf_edits.fill_forms(root, tree)
            odf_edits.repeat_cells(root, tree)
            odf_edits.apply_formats(root, root_styles, tree)
    mapper, master_mapper = (_OdfRoleMapper(item, tree, pictures, builder) for item in (styles, master_styles))
    masters = {get_attributes(master).get("name"): master for master in common.iter("{*}master-page")}
    slides = content.findall("{*}body/{*}presentation/{*}page")
    declarations = {get_attributes(item).get("name"): item for item in content.iterfind("{*}body/{*}presentation/*")}
    for builder.page, slide in enumerate(slides, 1):
        attributes = get_attributes(slide)
        properties = styles.get_properties("drawing-page", attributes.get("style-name"))
        if properties.get("visibility") == "hidden":
            source.omissions.add("hidden_content", f"slide {builder.page}", builder.page)
            continue
        _read_slide(slide, builder, mapper)
        for name in ("header", "footer", "date-time"):
            key = attributes.get(f"use-{name}-name", "")
            if key in declarations and properties.get(f"display-{name}") != "false":
                builder.read(declarations[key], mapper, "page_footer")
        if properties.get("background-objects-visible") != "false":
            # The fixed text of a master is read on the first slide that shows it.
            for box in _iter_boxes(masters.pop(attributes.get("master-page-name"), ())):
                if box.text and "class" not in get_attributes(box.shape):
                    builder.read(box.shape, master_mapper, "page_footer")
        for notes in slide.iterchildren("{*}notes"):
            builder.read(notes, mapper)
    for text in content.iterfind("{*}body/{*}text"):
        shown = _find_used_masters(text, styles, masters)
        for header in _find_furniture(shown, "header"):
            builder.read(header, master_mapper, "page_header")
        builder.read(text, mapper)
        for footer in _find_furniture(shown, "footer"):
            builder.read(footer, master_mapper, "page_footer")
    document.pages = len(slides) or None
    document.blocks = finish_blocks(builder, pictures, source, document.metadata.get("title"))


def _read_slide(slide: Element, builder: BlockBuilder, mapper: "_OdfRoleMapper") -> None:
    titles, boxes, others = [], [], []
    for box in _iter_boxes(slide):
        name = get_attributes(box.shape).get("class", "")
        if name == "title":
            titles.append(box)
        elif name in _FRAME_ROLES or not box.text:
            others.append(box)
        else:
            boxes.append(box)
    for box in titles + order_boxes(boxes):
        builder.read(box.shape, mapper)
    for box in others:
        builder.read(box.shape, mapper, "page_footer")


def _iter_boxes(group: Element) -> Iterator[Box]:
    for shape in group:
        name, attributes = local_name(shape), get_attributes(shape)
        if name in ("g", "a") and attributes.get("display") != "none":
            yield from _iter_boxes(shape)
        elif name != "notes":
            turned = attributes.get("transform", "").partition("translate")[2].strip(" ()").split()
            x, y = [*turned, attributes.get("x") or attributes.get("x1"), attributes.get("y") or attributes.get("y1")][
                :2
            ]
            lengths = map(parse_length, (x, y, attributes.get("width"), attributes.get("height")))
            text = "".join(map(element_text, shape.iter("{*}p", "{*}h", NODE_TAG)))
            yield Box(shape, text, *lengths)


def _find_used_masters(text: Element, styles: OdfStyles, masters: dict[str | None, Element]) -> list[Element]:
    """Return the page styles that a text uses. A template often defines others."""
    if len(masters) < 2:
        return list(masters.values())
    default = "Standard" if "Standard" in masters else next(iter(masters))
    names: list[str | None] = []
    for element in text.iter("{*}p", "{*}h", "{*}table"):
        family = "table" if local_name(element) == "table" else "paragraph"
        name = styles.get_properties(family, get_attributes(element).get("style-name")).get("master-page-name")
        if name or not names:
            names.append(name if name in masters else default)
    used: dict[str | None, Element] = {}
    for name in names:
        while name in masters and name not in used:
            used[name] = masters[name]
            name = get_attributes(masters[name]).get("next-style-name")
    return list(used.values())


def _find_furniture(masters: list[Element], name: str) -> list[Element]:
    """Return the different headers or footers of these page styles."""
    parts = (part for master in masters for part in master if local_name(part).startswith(name))
    return list({element_text(part): part for part in parts if get_attributes(part).get("display") != "false"}.values())


class _OdfRoleMapper:
    def __init__(self, styles: OdfStyles, tree: RoleTree, pictures: Pictures, builder: BlockBuilder) -> None:
        self._styles, self._tree, self._pictures, self._builder = styles, tree, pictures, builder
        self._numbering = OdfNumbering(styles)

    def __call__(self, element: Element) -> ElementRole | None:
        if element.tag == NODE_TAG:
            return self._tree(element)
        name, attributes = local_name(element), get_attributes(element)
        if name == "span":
            return self._get_span_role(element, attributes.get("style-name"))
        if name in ("p", "h"):
            return self._get_paragraph_role(element, name, attributes)
        if _is_hidden(name, attributes):
            return roles.HIDDEN
        if name == "list":
            self._numbering.open_list(element)
            return ElementRole("list")
        if name == "table-row":
            return ElementRole("row", is_header=element.getparent().tag.endswith("header-rows"))
        if name == "table-cell":
            column_span = parse_int(
                attributes.get("number-columns-spanned") or attributes.get("number-columns-repeated")
            )
            return ElementRole("cell", spans=(parse_int(attributes.get("number-rows-spanned")), column_span))
        if name == "note":
            return ElementRole("note", label=note_label(element_text(element.find("{*}note-citation"))))
        if name == "title":  # It is either a field with the document's title, or the alternative text of a drawing.
            return None if ":text:" in element.tag else SKIP
        if attributes.get("showing-place-holder") == "true":
            return roles.SPACE
        if name == "page-number" and self._builder.page:  # A slide stores only a prompt here.
            return roles.text_role(str(self._builder.page))
        if name == "frame" and element.find("{*}image") is not None:
            area = parse_length(attributes.get("width")) * parse_length(attributes.get("height"))
            self._pictures.add(area / PAGE_AREA, self._builder.page)
        if name == "frame" and (role := _FRAME_ROLES.get(attributes.get("class", ""))):
            return role
        if attributes.get("anchor-type") == "as-char" and (element.tail or "")[:1].isalnum():
            element.tail = f" {element.tail}"  # A drawing in the line keeps the text on its two sides apart.
        return FLOATING if "anchor-type" in attributes else _ROLES.get(name)

    def _get_span_role(self, span: Element, style: str | None) -> ElementRole | None:
        role = self._styles.get_span_role(style)
        if role is not roles.SUPERSCRIPT:
            return role
        if span.find("{*}note") is not None:
            return None
        while not span.tail and (following := span.getnext()) is not None and following.tag == span.tag:
            if self._styles.get_span_role(get_attributes(following).get("style-name")) is not role:
                break
            span.tail, following.tail = following.tail, None  # An exponent such as -3 may be split over two spans.
            following.tag = NODE_TAG
            span.append(following)
        return role

    def _get_paragraph_role(self, element: Element, name: str, attributes: dict[str, str]) -> ElementRole:
        for condition in element.iterchildren("{*}hidden-paragraph"):
            if get_attributes(condition).get("is-hidden") == "true":
                return roles.HIDDEN
        style = attributes.get("style-name")
        properties = self._styles.get_properties("paragraph", style)
        label = "" if properties.get("display") == "none" else self._numbering.next_label(element, attributes)
        if name == "h":
            return ElementRole("block", "heading", parse_int(attributes.get("outline-level")), label)
        kind = _STYLE_KINDS.get(style or "") or _STYLE_KINDS.get(properties.get("parent-style-name", ""))
        return ElementRole("block", kind, label=label, is_bold=properties.get("font-weight") == "bold")


def _is_hidden(name: str, attributes: dict[str, str]) -> bool:
    if name == "hidden-text" or (name == "section" and attributes.get("display") == "condition"):
        is_always = attributes.get("condition", "").rpartition(":")[2].strip().lower() in ("1", "true")
        return attributes.get("is-hidden") == "true" or ("is-hidden" not in attributes and is_always)
    return attributes.get("display") == "none" or attributes.get("visibility") == "collapse"
