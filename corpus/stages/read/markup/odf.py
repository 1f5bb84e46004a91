"""OpenDocument texts and presentations."""

from corpus.errors import DocumentError
from corpus.model.document import Document, Kind
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.flow import Flow
from corpus.stages.read.markup.roles import SKIP, Role, numeral, whole_number
from corpus.stages.read.package import Package
from corpus.stages.read.source import Source
from corpus.stages.read.xml import Element, text_of

_ROLES = {
    **roles.each(
        SKIP,
        """tracked-changes annotation sequence-decls note-citation covered-table-cell forms desc title binary-data
        table-of-content-source index-title-template page-thumbnail""",
    ),
    "s": roles.SPACE, "tab": roles.SPACE, "line-break": roles.BREAK, "table": roles.TABLE, "list-header": roles.BLOCK,
    "notes": roles.block("footnote"),
}  # fmt: skip
_KINDS: dict[str, Kind] = {
    "Title": "title", "Caption": "caption", "TableCaption": "caption", "Preformatted_20_Text": "code",
}  # fmt: skip
_FRAMES: dict[str, Role] = {"title": roles.block("heading", 1)}
_FRAMES |= dict.fromkeys(("footer", "header", "page-number", "date-time"), roles.FURNITURE)


def read_odf(source: Source, document: Document) -> None:
    flow = Flow(source)
    with Package(source) as package:
        if package.optional("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise DocumentError("password", "has a password. Save it without one.")
        content, styles = package.xml("content.xml"), package.optional("styles.xml")
        document.metadata |= package.metadata()
    dialect = _Odf(styles, content)
    slides = content.findall("{*}body/{*}presentation/{*}page")
    for flow.page, slide in enumerate(slides, 1):
        flow.read(slide, dialect)
    for text in content.iterfind("{*}body/{*}text"):
        for header in styles.iterfind(".//{*}master-page/{*}header"):
            flow.read(header, dialect, "page_header")
        flow.read(text, dialect)
        for footer in styles.iterfind(".//{*}master-page/{*}footer"):
            flow.read(footer, dialect, "page_footer")
    document.pages, document.blocks = len(slides) or None, flow.blocks(document.metadata.get("title"))


def _attributes(element: Element | None) -> dict[str, str]:
    return {} if element is None else {key.rpartition("}")[2]: value for key, value in element.items()}


class _Odf:
    def __init__(self, *roots: Element) -> None:
        def named(tag: str) -> dict[str | None, Element]:
            return {_attributes(style).get("name"): style for root in roots for style in root.iter(tag)}

        self._styles, self._lists = named("{*}style"), named("{*}list-style")
        self._outline = {
            whole_number(own.get("level")): own for own in map(_attributes, roots[0].iter("{*}outline-level-style"))
        }
        self._items: dict[tuple[str | None, int], int] = {}  # so far, by list style and depth
        self._chapter: dict[int, int] = {}
        self._roles: dict[tuple[str, str | None], Role | None] = {}

    def __call__(self, element: Element) -> Role | None:
        name, own = element.tag.rpartition("}")[2], _attributes(element)
        if name in ("p", "span"):
            if (key := (name, own.get("style-name"))) not in self._roles:
                self._roles[key] = self._styled(*key)
            return self._roles[key]
        if name == "h":
            level = whole_number(own.get("outline-level"))
            return Role("block", "heading", level, "" if own.get("is-list-header") else self._chapter_number(level))
        if name == "list":
            return self._list(element)
        if name == "list-item":
            return Role("item", level=whole_number(own["start-value"], least=0) if "start-value" in own else None)
        if name == "table-row":
            parent = element.getparent()
            return Role("row", is_header=parent is not None and parent.tag.endswith("header-rows"))
        if name == "table-cell":
            across = whole_number(own.get("number-columns-spanned") or own.get("number-columns-repeated"))
            return Role("cell", spans=(whole_number(own.get("number-rows-spanned")), across))
        if name == "note":
            return Role("note", label=text_of(element.find("{*}note-citation")))
        if name == "frame":
            return _FRAMES.get(own.get("class", "")) or (Role("note", "paragraph") if "anchor-type" in own else None)
        return _ROLES.get(name)

    def _styled(self, name: str, style_name: str | None) -> Role | None:
        style = self._styles.get(style_name)
        text = _attributes(None if style is None else style.find("{*}text-properties"))
        is_bold = text.get("font-weight") == "bold"
        if name == "span":
            position = text.get("text-position", "0")
            return (
                roles.RAISED if position[0] not in "0-" and position[:3] != "sub" else roles.BOLD if is_bold else None
            )
        kind = _KINDS.get(style_name or "") or _KINDS.get(_attributes(style).get("parent-style-name", ""))
        return Role("block", kind, is_bold=is_bold)

    def _list(self, element: Element) -> Role:
        lists = [element, *element.iterancestors("{*}list")]
        names = (_attributes(own).get("style-name") for own in lists)
        name = next(filter(None, names), None)
        style, own = self._lists.get(name), _attributes(element)
        goes_on = own.get("continue-numbering") == "true" or "continue-list" in own
        done = self._items.get((name, len(lists)), 0) if goes_on else 0
        self._items[name, len(lists)] = done + len(element.findall("{*}list-item"))
        for level in map(_attributes, () if style is None else style.iterchildren("{*}list-level-style-number")):
            if whole_number(level.get("level")) == len(lists) and level.get("num-format"):
                pattern = "(" * (level.get("num-prefix") == "(") + level["num-format"][:1] + level.get("num-suffix", "")
                return Role("list", level=done + whole_number(level.get("start-value"), least=0), label=pattern)
        return Role("list")

    def _chapter_number(self, level: int) -> str:
        self._chapter = {k: n for k, n in self._chapter.items() if k < level} | {level: self._chapter.get(level, 0) + 1}
        if not (own := self._outline.get(level, {})).get("num-format"):
            return ""
        shown = range(max(level - whole_number(own.get("display-levels")), 0) + 1, level + 1)
        numbers = (numeral(self._chapter.get(k, 1), self._outline.get(k, own).get("num-format", "1")) for k in shown)
        return own.get("num-prefix", "") + ".".join(numbers) + own.get("num-suffix", "")
