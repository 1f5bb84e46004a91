"""Gives each HTML element its role, from its tag, its style and its place in the page."""

import re
from functools import cached_property, lru_cache

from corpus.stages.read.markup import roles
from corpus.stages.read.markup.css import StyleSheet
from corpus.stages.read.markup.html_boilerplate import NOTES_NAME, BoilerplateFinder
from corpus.stages.read.markup.html_embedded import (
    FORMULA_CLASS,
    ROLE_FINDERS,
    get_formula_role,
    is_formula_behind_image,
)
from corpus.stages.read.markup.html_lines import find_paragraph_starts
from corpus.stages.read.markup.inline_text import GAP
from corpus.stages.read.markup.roles import APART, BLOCK, BOLD, FURNITURE, SKIP, ElementRole, block_role, parse_int
from corpus.stages.read.markup.style import Style, first_font, is_symbol_font, parse_style
from corpus.stages.read.xml import Element, element_text

MAX_COMMAND_WORDS = 3  # A button with more words says something, and is not just a command such as "Read more".
_ROLES = {
    **roles.assign_role(SKIP, "title style noframes noembed datalist rp annotation audio video ix:header"),
    **roles.assign_role(
        BLOCK,
        """p div section article main body blockquote address center dl dt dd figure form fieldset legend details
        summary hr header footer aside nav hgroup search noscript text""",
    ),
    **{f"h{level}": block_role("heading", level) for level in range(1, 7)},
    **roles.assign_role(block_role("caption"), "caption figcaption"),
    **roles.assign_role(block_role("code"), "pre xmp listing plaintext"),
    **roles.assign_role(ElementRole("list"), "ul ol menu dir"),
    **roles.assign_role(APART, "button textarea foreignobject foreignObject"),
    "li": roles.ITEM, "br": roles.BREAK, "sup": roles.SUPERSCRIPT, "sub": roles.SUBSCRIPT, "b": BOLD, "strong": BOLD,
    "table": ElementRole("layout"), "tr": roles.ROW, "td": ElementRole("cell"),
    "th": ElementRole("cell", is_header=True),
    # A ruby reading repeats the word below it. In the sentence, it would break that word.
    "rt": ElementRole("omit"),
}  # fmt: skip
_INLINE = ElementRole("inline")
_PAGE_NUMBER = ElementRole("note", "page_footer")
_INLINE_ACTIONS = ("inline", "bold", "superscript", "subscript", "text", "omit", "skip")
_BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-row", "table-caption", "flow-root")
_BOX_DISPLAYS = ("flex", "grid", "inline-flex", "inline-grid")  # Each child of such an element is a box of its own.
_LIST_TYPES = {kind: f"{kind}." for kind in "1aAiI"}
_CONTROL_NAME = re.compile(r"editsection|footnote-back|\bheaderlink\b")
_PAGE_NUMBER_NAME = re.compile(r"\b(?:pagebreak|pagenum)\b")
_PANEL_NAME = re.compile(r"(?i)accordion|collaps|tab-?pane|tab-?content|faq")


class HtmlRoleMapper:
    def __init__(
        self, page: Element | None = None, sheet: StyleSheet | None = None, has_boilerplate: bool = True
    ) -> None:
        """Create a mapper. If `page` is given, the mapper can also detect that page's boilerplate."""
        self._page, self._sheet = page, sheet or StyleSheet()
        self._boilerplate = BoilerplateFinder(page) if page is not None and has_boilerplate else None
        self._has_main = self._boilerplate is not None and self._boilerplate.has_main
        self._boxes: set[Element] = set()  # the children of flex and grid containers
        self._paragraph_starts: dict[Element, set[Element]] = {}  # by the parent of positioned lines
        self._has_symbol_font = False  # Until a symbol font occurs, fonts need not be tracked.

    def __call__(self, element: Element) -> ElementRole | None:
        tag, attributes = element.tag, dict(element.items())
        get = attributes.get
        style = parse_style(get("style", "")) if self._sheet.is_empty else self._sheet.style_of(element)
        role = _get_styled_role(tag, style)
        if role is SKIP:
            return SKIP
        has_names = "class" in attributes or "id" in attributes or "role" in attributes
        names = f"{get('class', '')} {get('id', '')} {get('role', '')}" if has_names else ""
        is_hidden = style.display == "none" or (not style.display and get("hidden", "until-found") != "until-found")
        if is_hidden and not self._can_be_opened(element, names):
            return get_formula_role(element) if is_formula_behind_image(element) else SKIP
        if style.is_invisible and not any("visible" in part.get("style", "") for part in element.iterdescendants()):
            return role._replace(is_replaced=True) if role and role.action == "cell" else roles.text_role(GAP)
        if style.display in _BOX_DISPLAYS:
            self._boxes.update(element)
        if tag in ROLE_FINDERS:
            return ROLE_FINDERS[tag](element)
        if role and role.action in ("cell", "row", "list", "item"):
            role = _complete_role(element, role, attributes, style)
        if style.is_struck or tag == "del" or (tag in ("s", "strike") and style.is_struck is None):
            is_inline = role is None or role.action in _INLINE_ACTIONS
            return role._replace(is_replaced=True, omission="struck_text") if role and not is_inline else roles.STRUCK
        if names and (named_role := _get_named_role(element, role, names)):
            return named_role
        if self._boilerplate and (names or self._has_main or tag not in ("div", "span", "td")):
            is_block = role is not None and role.action not in _INLINE_ACTIONS
            if not (role and role.action in ("cell", "row")) and self._boilerplate.is_boilerplate(
                element, names, is_block
            ):
                return FURNITURE
            if tag == "button" and _is_command(element, names):
                return FURNITURE
        if style.position and role is not None and tag in ("div", "p", "span"):
            role = self._get_line_role(element, style)
        elif style.shift and role in (None, BOLD) and (element.text or "").strip().lstrip("-−–").isdecimal():
            role = roles.SUPERSCRIPT if style.shift > 0 else roles.SUBSCRIPT
        elif self._boxes and role in (None, BOLD) and element in self._boxes:
            role = APART._replace(is_bold=role is BOLD)
        if font := style.font or (tag == "font" and first_font(get("face", ""))):
            is_symbol = is_symbol_font(font)
            self._has_symbol_font |= is_symbol
            if self._has_symbol_font:
                return (role or _INLINE)._replace(font=font if is_symbol else "")
        return role

    def _can_be_opened(self, element: Element, names: str) -> bool:
        """Return whether a hidden element is a panel that a click opens, or a page that a script shows once loaded."""
        if element.tag in ("html", "body", "main") or _PANEL_NAME.search(names):
            return True
        previous = element.getprevious()
        if previous is not None and previous.tag == "button" and _PANEL_NAME.search(previous.get("class", "")):
            return True
        return "id" in element.attrib and element.get("id") in self._controlled_ids

    @cached_property
    def _controlled_ids(self) -> set[str]:
        controls = [] if self._page is None else self._page.xpath("descendant::*[not(@aria-haspopup)]/@aria-controls")
        return {name for control in controls for name in control.split()}

    def _get_line_role(self, element: Element, style: Style) -> ElementRole:
        parent = element.getparent()
        if parent not in self._paragraph_starts:
            self._paragraph_starts[parent] = find_paragraph_starts(parent, self._sheet)
        is_in_sentence = element.tag == "span" and ((parent.text or "").strip() or (element.tail or "").strip())
        starts_block = element in self._paragraph_starts[parent] and not is_in_sentence
        return ElementRole("line", "paragraph" if starts_block else None, is_bold=style.is_bold)


@lru_cache(maxsize=4096)
def _get_styled_role(tag: str, style: Style) -> ElementRole | None:
    role = _ROLES.get(tag)
    if tag == "div" and style.display == "inline":
        role = None
    if role is BLOCK or (role in (None, BOLD) and style.display in _BLOCK_DISPLAYS):
        return ElementRole("block", is_bold=True) if style.is_bold or role is BOLD else BLOCK
    if role not in (None, BOLD):
        return role
    if style.script:
        return roles.SUPERSCRIPT if style.script == "super" else roles.SUBSCRIPT
    if any(style.gaps):
        return ElementRole("inline", gaps=style.gaps, is_bold=style.is_bold or role is BOLD)
    return BOLD if style.is_bold else role


def _complete_role(element: Element, role: ElementRole, attributes: dict[str, str], style: Style) -> ElementRole:
    """Add what the attributes say to the role of a cell, a row, a list or an item."""
    get = attributes.get
    if role.action == "cell":
        if "colspan" not in attributes and "rowspan" not in attributes:
            return role
        spans = parse_int(get("rowspan")), parse_int(get("colspan"))
        return ElementRole("cell", spans=spans, is_header=role.is_header)
    if role.action == "row":
        parent = element.getparent()
        return ElementRole("row", is_header=True) if parent is not None and parent.tag == "thead" else role
    label = _LIST_TYPES.get(get("type", "")) if style.list_label is None else style.list_label
    if role.action == "item":
        return ElementRole("item", level=_parse_number(get("value", "")), label=" " if label == "" else label or "")
    if label is None:
        label = "1." if element.tag == "ol" else ""
    start = _parse_number(get("start", ""))
    if "reversed" in attributes:
        return ElementRole("list", level=len(element.findall("li")) if start is None else start, label=label, step=-1)
    return ElementRole("list", level=start, label=label)


def _parse_number(text: str) -> int | None:
    match = re.match(r"\s*-?\d{1,9}", text)
    return int(match[0]) if match else None


def _get_named_role(element: Element, role: ElementRole | None, names: str) -> ElementRole | None:
    """Return the role that the element's class, id or ARIA role gives it, if any."""
    if FORMULA_CLASS.search(names):
        return get_formula_role(element)
    if element.tag in ("a", "span"):
        if _CONTROL_NAME.search(names) and ("headerlink" not in names or len(element_text(element)) <= 1):
            return SKIP
        if _PAGE_NUMBER_NAME.search(names) and len(element_text(element).split()) <= 2:
            return _PAGE_NUMBER
    if role and role.action in ("block", "list", "item", "layout") and NOTES_NAME.search(names):
        return role._replace(kind="footnote") if role.action in ("list", "item") else block_role("footnote")
    return None


def _is_command(button: Element, names: str) -> bool:
    """Return whether a button is a mere control: not part of a sentence, a heading or a cell, nor a panel's title."""
    parent, text = button.getparent(), element_text(button)
    has_text_around = parent is not None and ((parent.text or "").strip() or (button.tail or "").strip())
    holders = button.iterancestors("h1", "h2", "h3", "h4", "h5", "h6", "p", "td", "th", "dt", "summary")
    is_title = "aria-controls" in button.attrib or "aria-expanded" in button.attrib or _PANEL_NAME.search(names)
    is_short = 0 < len(text.split()) <= MAX_COMMAND_WORDS and not text.endswith("?")
    return is_short and not (has_text_around or is_title) and next(holders, None) is None
