"""Gives roles to the HTML elements that display something other than their text: formulas, controls and frames."""

import re
from collections.abc import Callable

from lxml import etree

from corpus.model.text import normalise
from corpus.stages.read.markup.equations import linearise_mathml
from corpus.stages.read.markup.inline_text import GAP
from corpus.stages.read.markup.roles import APART, BLOCK, SKIP, ElementRole, apart_text_role, text_role, unread_role
from corpus.stages.read.omissions import quote
from corpus.stages.read.xml import Element, element_text, local_name, parse_html

# KaTeX, MathJax and MediaWiki write a formula twice in such an element: once to be seen, and once as MathML.
FORMULA_CLASS = re.compile(
    r"(?<!\S)(?:katex|mwe-math-element|MathJax(?:_(?:Preview|Display|SVG|SVG_Display|CHTML))?|MJXc-display)(?!\S)"
)
_FORMULA_IMAGE_CLASS = re.compile(r"(?i)(?<![a-z])(?:math|tex|latex|formula[a-z]*|equation|emoji)(?![a-z])")
_TEX = re.compile(r"\$.*\$|\\[(\[a-z].*", re.DOTALL)
_MATH_TAGS = ("math", "m:math", "mml:math")
_GAP = text_role(GAP)


def get_formula_role(element: Element) -> ElementRole | None:
    """Return the role of a `math` element, or of an element that a formula renderer wrote."""
    if _is_followed_by_tex(element) and _find_math(element) is None:
        return SKIP
    if (math := _find_math(element)) is not None:
        role = apart_text_role(linearise_mathml(math) or math.get("alttext", ""))
        return role._replace(kind="equation") if math.get("display") == "block" else role
    is_drawn = element.tag == "mjx-container" or "katex" in element.get("class", "")
    return unread_role("a formula") if is_drawn else None


def is_formula_behind_image(element: Element) -> bool:
    """Return whether an element holds only MathML, for the picture of a formula that follows it."""
    following = element.getnext()
    is_before_image = following is not None and following.tag == "img" and not (element.tail or "").strip()
    return is_before_image and len(element) == 1 and element[0].tag in _MATH_TAGS


def _find_math(element: Element) -> Element | None:
    return next((part for part in element.iter() if local_name(part) == "math"), None)


def _is_tex_script(element: Element) -> bool:
    return bool(element.tag == "script" and element.get("type", "").startswith("math/tex"))


def _is_followed_by_tex(element: Element) -> bool:
    while not (element.tail or "").strip() and (element := element.getnext()) is not None:
        if not FORMULA_CLASS.search(element.get("class", "")):
            return _is_tex_script(element)
    return False


def _get_script_role(element: Element) -> ElementRole:
    if not _is_tex_script(element):
        return SKIP
    previous = element.getprevious()
    is_rendered = previous is not None and FORMULA_CLASS.search(previous.get("class", ""))
    return SKIP if is_rendered and _find_math(previous) is not None else apart_text_role(element.text or "")


def _get_image_role(element: Element) -> ElementRole:
    """An image gives its alternative text only if it is a picture of text: a formula, an emoji or an initial."""
    alt, previous = element.get("alt", "").strip(), element.getprevious()
    if not alt or (previous is not None and is_formula_behind_image(previous)):
        return _GAP
    if len(alt) == 1 and alt.isupper() and (element.tail or " ")[0].isalpha():
        return text_role(alt)
    classes = f"{element.get('class', '')} {element.getparent().get('class', '')}"
    return apart_text_role(alt) if _TEX.fullmatch(alt) or _FORMULA_IMAGE_CLASS.search(classes) else _GAP


def _get_input_role(element: Element) -> ElementRole:
    kind, value = element.get("type", "").lower(), element.get("value", "")
    if kind in ("checkbox", "radio"):  # Outside these elements, a box is a switch that a style sheet hides.
        is_field = next(element.iterancestors("form", "fieldset", "label", "p", "li", "td"), None) is not None
        is_field |= bool((element.tail or "").strip()) or "name" in element.attrib
        return text_role(" ☒ " if "checked" in element.attrib else " ☐ ") if is_field else _GAP
    if kind in ("submit", "reset", "button"):
        button = etree.Element("button")
        button.text = normalise(value)
        return ElementRole("inline", content=button)
    return _GAP if kind in ("hidden", "password", "image", "file", "range", "color") else apart_text_role(value)


def _get_select_role(element: Element) -> ElementRole:
    options = list(element.iter("option"))
    chosen = [option for option in options if "selected" in option.attrib]
    shown = chosen if "multiple" in element.attrib else chosen[-1:] or options[:1]
    return apart_text_role(", ".join(option.get("label") or element_text(option) for option in shown))


def _get_frame_role(element: Element) -> ElementRole | None:
    """A frame is reported if it shows another document of the same site. Others are mostly videos and adverts."""
    if (page := parse_html(element.get("srcdoc", ""))) is not None:
        return ElementRole("block", content=page, is_replaced=True)
    address = element.get("src") or element.get("data", "")
    is_local = address and not re.match(r"//|[a-zA-Z]+:", address)
    is_document = element.tag in ("frame", "iframe") or re.search(r"(?i)\.x?html?$", address)
    if (is_local and is_document) or address.lower().endswith(".pdf"):
        return unread_role(f"the embedded document {quote(address)}")
    return _GAP if address or element.tag == "iframe" else None


def _get_svg_role(element: Element) -> ElementRole:
    return _GAP if next(element.iter("text", "foreignobject", "foreignObject"), None) is None else APART


def _get_svg_definition_role(element: Element) -> ElementRole | None:
    return None if next(element.iterancestors("svg"), None) is None else SKIP


def _get_switch_role(element: Element) -> ElementRole | None:
    """Only one alternative in a switch is displayed."""
    return ElementRole("inline", content=element[0], is_replaced=True) if len(element) else None


ROLE_FINDERS: dict[str, Callable[[Element], ElementRole | None]] = {
    **dict.fromkeys((*_MATH_TAGS, "mjx-container"), get_formula_role),
    **dict.fromkeys(("iframe", "frame", "object", "embed"), _get_frame_role),
    **dict.fromkeys(("defs", "desc", "metadata", "symbol"), _get_svg_definition_role),
    "script": _get_script_role, "img": _get_image_role, "input": _get_input_role, "select": _get_select_role,
    "svg": _get_svg_role, "switch": _get_switch_role,
    "tspan": lambda element: APART if {"x", "y", "dy"} & set(element.attrib) else None,
    "template": lambda element: BLOCK if "shadowrootmode" in element.attrib else SKIP,
    "dialog": lambda element: BLOCK if "open" in element.attrib else SKIP,
}  # fmt: skip
