"""Reads Word's styles, which give a paragraph its kind and level, and a run its format."""

import re
from typing import NamedTuple

from corpus.model.document import Kind
from corpus.stages.read.markup import roles
from corpus.stages.read.markup.office_text import TextFormat, find_shift, parse_signed
from corpus.stages.read.markup.roles import parse_int
from corpus.stages.read.symbol_fonts import is_symbol_font
from corpus.stages.read.xml import Element

_STYLE_KINDS: dict[str, Kind] = {
    "title": "title", "caption": "caption", "table caption": "caption", "image caption": "caption",
    "source code": "code", "html preformatted": "code", "code": "code", "bibliography": "reference",
}  # fmt: skip
_TOGGLES = ("b", "caps", "strike", "vanish")
_SCRIPTS = {"superscript": roles.SUPERSCRIPT, "subscript": roles.SUBSCRIPT}
_RUN_SETTINGS = frozenset((*_TOGGLES, "dstrike", "vertAlign", "position", "rStyle"))
MAX_LEVELS = 9  # Word has nine outline levels and nine list levels.
MAX_STYLE_CHAIN = 50  # the number of styles that are followed through w:basedOn


def find_value(parent: Element | None, path: str) -> str | None:
    """Return the w:val of a descendant, "" if it has none, or None if there is no such descendant.

    Names match in any namespace, because Strict OOXML uses a different one.
    """
    found = None if parent is None else parent.find(path)
    return None if found is None else get_attribute(found, "val") or ""


def get_attribute(element: Element, name: str) -> str | None:
    """Return an attribute that is in the same namespace as its element."""
    found: str | None = element.get(element.tag[: element.tag.find("}") + 1] + name)
    return found


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


class ParagraphStyle(NamedTuple):
    kind: Kind | None = None
    level: int | None = None
    list_id: str | None = None
    list_level: int | None = None

    def with_properties(self, properties: Element | None) -> "ParagraphStyle":
        """Return this style overridden by the properties of a paragraph or a derived style."""
        if properties is None:
            return self
        style = self
        for setting in properties.iterchildren("{*}outlineLvl", "{*}numPr"):
            if setting.tag.endswith("numPr"):
                if depth := find_value(setting, "{*}ilvl"):
                    style = style._replace(list_level=min(parse_int(depth, 0, minimum=0), MAX_LEVELS - 1))
                style = style._replace(list_id=find_value(setting, "{*}numId") or style.list_id)
            elif (level := parse_int(get_attribute(setting, "val"), MAX_LEVELS, minimum=0)) < MAX_LEVELS:
                style = style._replace(kind=style.kind or "heading", level=level + 1)
            elif style.kind == "heading":
                style = style._replace(kind=None, level=None)
        return style


class Styles:
    """The styles of a document by their ID, with inheritance resolved."""

    def __init__(self, root: Element) -> None:
        self._elements = {get_attribute(element, "styleId"): element for element in root.iter("{*}style")}
        defaults = root.find("{*}docDefaults/{*}rPrDefault/{*}rPr")
        self.language = find_value(defaults, "{*}lang") or "en"
        self.default_id = next(
            (
                name
                for name, element in self._elements.items()
                if is_on(get_attribute(element, "default")) and get_attribute(element, "type") == "paragraph"
            ),
            None,
        )
        self._default_settings = _read_run_settings(defaults)
        self._paragraph_styles: dict[str | None, ParagraphStyle] = {}
        self._formats: dict[tuple[object, ...], TextFormat] = {}

    def find_chain(self, name: str | None) -> list[Element]:
        """Return a style's ancestors, starting with the most remote one, and the style itself."""
        chain: list[Element] = []
        while name and (element := self._elements.get(name)) is not None and len(chain) < MAX_STYLE_CHAIN:
            chain.append(element)
            name = find_value(element, "{*}basedOn")
        return chain[::-1]

    def get_paragraph_style(self, name: str | None) -> ParagraphStyle:
        if name not in self._paragraph_styles:
            style = ParagraphStyle()
            for element in self.find_chain(name):
                display_name = (find_value(element, "{*}name") or "").lower()
                if heading := re.fullmatch(r"heading (\d)", display_name):
                    style = style._replace(kind="heading", level=int(heading[1]))
                elif display_name in _STYLE_KINDS or display_name == "subtitle":
                    style = style._replace(kind=_STYLE_KINDS.get(display_name), level=None)
                style = style.with_properties(element.find("{*}pPr"))
            self._paragraph_styles[name] = style
        return self._paragraph_styles[name]

    def get_format(self, paragraph_style: str | None, properties: Element | None) -> TextFormat:
        """Return the format of a run that has these properties, in a paragraph of this style."""
        direct = _read_run_settings(properties)
        if (text_format := self._formats.get(key := (paragraph_style, *direct.items()))) is None:
            outer, inner = self._inherit_settings(paragraph_style), self._inherit_settings(direct.get("rStyle"))
            # A setting that both the paragraph's style and the run's style turn on is off.
            cancelled = {name: "0" for name in _TOGGLES if is_on(outer.get(name)) and is_on(inner.get(name))}
            settings = self._default_settings | outer | inner | cancelled | direct
            text_format = self._formats[key] = TextFormat(
                font=settings.get("rFonts", ""),
                is_hidden=is_on(settings.get("vanish")),
                is_struck=is_on(settings.get("strike")) or is_on(settings.get("dstrike")),
                is_capitals=is_on(settings.get("caps")),
                is_bold=is_on(settings.get("b")),
                script=_SCRIPTS.get(settings.get("vertAlign", "")),
                shift=find_shift(parse_signed(settings.get("position"))),
            )
        return text_format

    def _inherit_settings(self, name: str | None) -> dict[str, str]:
        chain = (_read_run_settings(element.find("{*}rPr")) for element in self.find_chain(name))
        return {key: value for settings in chain for key, value in settings.items()}


def _read_run_settings(properties: Element | None) -> dict[str, str]:
    settings: dict[str, str] = {}
    if properties is None:
        return settings
    for setting in properties:
        namespace, _, name = setting.tag.partition("}")
        if name in _RUN_SETTINGS:
            settings[name] = setting.get(namespace + "}val", "")
        elif name == "rFonts" and (font := setting.get(namespace + "}asciiTheme") or setting.get(namespace + "}ascii")):
            settings[name] = font if is_symbol_font(font) else ""
    return settings
