"""Reads OpenDocument texts and presentations."""

from corpus.errors import DocumentError
from corpus.model.document import Document, Kind
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.roles import SKIP, ElementRole, format_numeral, parse_int
from corpus.stages.read.package import ZipPackage
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, element_text

_ROLES = {
    **roles.assign_role(
        SKIP,
        """tracked-changes annotation sequence-decls note-citation covered-table-cell forms desc title binary-data
        table-of-content-source index-title-template page-thumbnail""",
    ),
    "s": roles.SPACE, "tab": roles.SPACE, "line-break": roles.BREAK, "table": roles.TABLE, "list-header": roles.BLOCK,
    "notes": roles.block_role("footnote"),
}  # fmt: skip
_STYLE_KINDS: dict[str, Kind] = {
    "Title": "title", "Caption": "caption", "TableCaption": "caption", "Preformatted_20_Text": "code",
}  # fmt: skip
_FRAME_ROLES: dict[str, ElementRole] = {"title": roles.block_role("heading", 1)}
_FRAME_ROLES |= dict.fromkeys(("footer", "header", "page-number", "date-time"), roles.FURNITURE)


def read_odf(source: Source, document: Document) -> None:
    builder = BlockBuilder(source)
    with ZipPackage(source) as package:
        if package.read_optional_xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise DocumentError("password", "has a password. Save it without one.")
        content, styles = package.read_xml("content.xml"), package.read_optional_xml("styles.xml")
        document.metadata |= package.read_metadata()
    mapper = _OdfRoleMapper(styles, content)
    slides = content.findall("{*}body/{*}presentation/{*}page")
    for builder.page, slide in enumerate(slides, 1):
        builder.read(slide, mapper)
    for text in content.iterfind("{*}body/{*}text"):
        for header in styles.iterfind(".//{*}master-page/{*}header"):
            builder.read(header, mapper, "page_header")
        builder.read(text, mapper)
        for footer in styles.iterfind(".//{*}master-page/{*}footer"):
            builder.read(footer, mapper, "page_footer")
    document.pages, document.blocks = len(slides) or None, builder.finish(document.metadata.get("title"))


def _get_attributes(element: Element | None) -> dict[str, str]:
    """Return an element's attributes by their local names, without namespaces."""
    return {} if element is None else {key.rpartition("}")[2]: value for key, value in element.items()}


class _OdfRoleMapper:
    def __init__(self, *roots: Element) -> None:
        def index_by_name(tag: str) -> dict[str | None, Element]:
            return {_get_attributes(style).get("name"): style for root in roots for style in root.iter(tag)}

        self._styles, self._list_styles = index_by_name("{*}style"), index_by_name("{*}list-style")
        self._outline_styles = {
            parse_int(attributes.get("level")): attributes
            for attributes in map(_get_attributes, roots[0].iter("{*}outline-level-style"))
        }
        # the number of items so far, by list style and depth
        self._item_counts: dict[tuple[str | None, int], int] = {}
        self._heading_counts: dict[int, int] = {}
        self._role_cache: dict[tuple[str, str | None], ElementRole | None] = {}

    def __call__(self, element: Element) -> ElementRole | None:
        name, attributes = element.tag.rpartition("}")[2], _get_attributes(element)
        if name in ("p", "span"):
            if (key := (name, attributes.get("style-name"))) not in self._role_cache:
                self._role_cache[key] = self._get_style_role(*key)
            return self._role_cache[key]
        if name == "h":
            level = parse_int(attributes.get("outline-level"))
            return ElementRole(
                "block", "heading", level, "" if attributes.get("is-list-header") else self._next_heading_number(level)
            )
        if name == "list":
            return self._get_list_role(element)
        if name == "list-item":
            return ElementRole(
                "item", level=parse_int(attributes["start-value"], minimum=0) if "start-value" in attributes else None
            )
        if name == "table-row":
            parent = element.getparent()
            return ElementRole("row", is_header=parent is not None and parent.tag.endswith("header-rows"))
        if name == "table-cell":
            column_span = parse_int(
                attributes.get("number-columns-spanned") or attributes.get("number-columns-repeated")
            )
            return ElementRole("cell", spans=(parse_int(attributes.get("number-rows-spanned")), column_span))
        if name == "note":
            return ElementRole("note", label=element_text(element.find("{*}note-citation")))
        if name == "frame":
            if role := _FRAME_ROLES.get(attributes.get("class", "")):
                return role
            return ElementRole("note", "paragraph") if "anchor-type" in attributes else None
        return _ROLES.get(name)

    def _get_style_role(self, name: str, style_name: str | None) -> ElementRole | None:
        style = self._styles.get(style_name)
        text_properties = _get_attributes(None if style is None else style.find("{*}text-properties"))
        is_bold = text_properties.get("font-weight") == "bold"
        if name == "span":
            position = text_properties.get("text-position", "0")
            if position[0] not in "0-" and position[:3] != "sub":
                return roles.SUPERSCRIPT
            return roles.BOLD if is_bold else None
        kind = _STYLE_KINDS.get(style_name or "") or _STYLE_KINDS.get(
            _get_attributes(style).get("parent-style-name", "")
        )
        return ElementRole("block", kind, is_bold=is_bold)

    def _get_list_role(self, element: Element) -> ElementRole:
        lists = [element, *element.iterancestors("{*}list")]
        names = (_get_attributes(enclosing).get("style-name") for enclosing in lists)
        name = next(filter(None, names), None)
        style, attributes = self._list_styles.get(name), _get_attributes(element)
        continues = attributes.get("continue-numbering") == "true" or "continue-list" in attributes
        previous_items = self._item_counts.get((name, len(lists)), 0) if continues else 0
        self._item_counts[name, len(lists)] = previous_items + len(element.findall("{*}list-item"))
        if style is None:
            return ElementRole("list")
        for level in map(_get_attributes, style.iterchildren("{*}list-level-style-number")):
            if parse_int(level.get("level")) == len(lists) and level.get("num-format"):
                prefix = "(" if level.get("num-prefix") == "(" else ""
                pattern = prefix + level["num-format"][:1] + level.get("num-suffix", "")
                return ElementRole(
                    "list", level=previous_items + parse_int(level.get("start-value"), minimum=0), label=pattern
                )
        return ElementRole("list")

    def _next_heading_number(self, level: int) -> str:
        """Count a heading, and return its number (such as "2.1"), or "" if its level is not numbered."""
        outer_counts = {k: count for k, count in self._heading_counts.items() if k < level}
        self._heading_counts = outer_counts | {level: self._heading_counts.get(level, 0) + 1}
        if not (level_style := self._outline_styles.get(level, {})).get("num-format"):
            return ""
        shown_levels = range(max(level - parse_int(level_style.get("display-levels")), 0) + 1, level + 1)
        numbers = (
            format_numeral(
                self._heading_counts.get(k, 1), self._outline_styles.get(k, level_style).get("num-format", "1")
            )
            for k in shown_levels
        )
        return level_style.get("num-prefix", "") + ".".join(numbers) + level_style.get("num-suffix", "")
