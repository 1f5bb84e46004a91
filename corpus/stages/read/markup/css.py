"""Finds the CSS declarations that apply to an element, from its `style` attribute and the page's style sheets.

Selectors may have tags, classes, ids, attributes, and the descendant and child combinators. A rule with any other
selector, such as `:hover`, is used only if it makes something visible, so that no text is lost by a guess.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from corpus.stages.read.markup.style import PROPERTIES, Style, parse_style
from corpus.stages.read.xml import Element

SCREEN_WIDTH = 1280  # pixels; media queries are answered for a desktop screen
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|<!\[CDATA\[|\]\]>", re.DOTALL)
_TOKEN = re.compile(r"""((?:[^{}"']++|"[^"\n]*+"|'[^'\n]*+'|["'])*+)([{}]|\Z)""")
_RELEVANT = re.compile(rf"(?i)(?<![\w-])(?:{'|'.join(PROPERTIES)})\s*:[^;]*")
_REVEALING = re.compile(r"(?i)display\s*:\s*+(?!none)|visibility\s*:\s*visible")
_PART = re.compile(r"""([.#]?)((?:[\w-]|\\.)+)|\[([\w:|-]+)(?:=["']?([^"'\]]*)["']?)?\]|\*""")
_COMPOUND = re.compile(rf"(?:{_PART.pattern})++")
_PSEUDO_ELEMENT = re.compile("::|:(?:before|after|first-l)")
_WIDTH_QUERY = re.compile(r"\(\s*(min|max)-width\s*:\s*(\d+(?:\.\d+)?)(px|r?em)\s*\)")


class _Compound(NamedTuple):
    names: frozenset[str]  # such as "p", ".note" and "#main"
    attributes: tuple[tuple[str, str | None], ...]

    def matches(self, element: Element) -> bool:
        return self.names <= _names_of(element) and all(
            name in element.attrib and value in (None, element.get(name)) for name, value in self.attributes
        )


class _Rule(NamedTuple):
    priority: tuple[int, int, int, int]  # the specificity, and then the position in the style sheets
    chains: list[list[_Compound]]  # Each chain is joined by ">". Both lists start at the subject and go upwards.
    declarations: str
    ancestor_names: frozenset[str]  # Most rules are ruled out by these alone, which is quick.


class StyleSheet:
    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._rules: defaultdict[str, list[_Rule]] = defaultdict(list)  # by the rarest name of their subject
        self._ancestor_names: set[str] = set()  # those that any rule asks for
        self._inherited: dict[Element | None, frozenset[str]] = {None: frozenset()}
        for position, (selectors, body) in enumerate(chain.from_iterable(map(_iter_rules, texts))):
            if declarations := ";".join(_RELEVANT.findall(body)):
                for selector in selectors.split(","):
                    self._add_rule(selector.strip(), declarations, position)
        self.is_empty = not self._rules

    def style_of(self, element: Element) -> Style:
        inline = element.get("style", "")
        if self.is_empty:
            return parse_style(inline)
        candidates = (rule for name in ("*", *_names_of(element)) for rule in self._rules.get(name, ()))
        above = self._find_inherited_names(element.getparent())
        rules = sorted(
            (rule.priority, rule.declarations)
            for rule in candidates
            if rule.ancestor_names <= above and _matches(rule, element)
        )
        return parse_style(";".join([*(declarations for _, declarations in rules), inline]))

    def _find_inherited_names(self, element: Element | None) -> frozenset[str]:
        """Return the names of an element and its ancestors that the rules ask for."""
        path = []
        while element is not None and element not in self._inherited:
            path.append(element)
            element = element.getparent()
        names = self._inherited[element]
        for step in reversed(path):
            added = _names_of(step) & self._ancestor_names
            names = self._inherited[step] = names if added <= names else names | added
        return names

    def _add_rule(self, selector: str, declarations: str, position: int) -> None:
        chains = [part.split(">")[::-1] for part in re.sub(" ?> ?", ">", " ".join(selector.split())).split()[::-1]]
        if not chains or _PSEUDO_ELEMENT.search(selector):
            return
        weights = selector.count("#"), sum(map(selector.count, ".[:")), len(re.findall(r"(?:^|[\s>])\w", selector))
        if not all(map(_COMPOUND.fullmatch, chain.from_iterable(chains))):
            subject = _COMPOUND.match(re.split("[+~]", chains[0][0])[-1])
            if not subject or not _REVEALING.search(declarations):
                return
            chains, declarations = [[subject[0]]], "--may-be-shown:1"
        compounds = [list(map(_parse_compound, parts)) for parts in chains]
        key = min(compounds[0][0].names, default="*")  # An id sorts before a class, and a class before a tag.
        _, *ancestors = chain.from_iterable(compounds)
        ancestor_names = frozenset(name for compound in ancestors for name in compound.names)
        self._ancestor_names |= ancestor_names
        self._rules[key].append(_Rule((*weights, position), compounds, declarations, ancestor_names))


def is_for_screen(media: str) -> bool:
    """Return whether a list of media queries surely applies to a desktop screen."""
    for query in media.lower().split(","):
        words = set(_WIDTH_QUERY.sub("", query).split()) - {"only", "screen", "all", "and"}
        widths = [
            (bound, float(size) * (1 if unit == "px" else 16)) for bound, size, unit in _WIDTH_QUERY.findall(query)
        ]
        if words in (set(), {"not", "print"}) and all(
            (bound == "min") == (width <= SCREEN_WIDTH) for bound, width in widths
        ):
            return True
    return False


def _iter_rules(text: str) -> Iterator[tuple[str, str]]:
    """Yield the selectors and the declarations of each rule that applies on a screen."""
    open_blocks: list[tuple[str, bool]] = []  # the text before each open brace, and whether the block applies
    for content, brace in _TOKEN.findall(_COMMENT.sub("", text)):
        if brace == "{":
            prelude = content.rpartition(";")[2].strip()
            parent, applies = open_blocks[-1] if open_blocks else ("@", True)
            if prelude.startswith("@"):
                is_met = prelude.lower().startswith("@media") and is_for_screen(prelude[len("@media") :])
                applies &= is_met or prelude.startswith("@layer")
            open_blocks.append((prelude, applies and parent.startswith("@")))
        elif open_blocks:
            prelude, applies = open_blocks.pop()
            if applies and not prelude.startswith("@"):
                yield prelude, content


def _parse_compound(text: str) -> _Compound:
    parts = [match.groups() for match in _PART.finditer(text)]
    names = (sign + name.replace("\\", "") if sign else name.lower() for sign, name, _, _ in parts if name)
    return _Compound(frozenset(names), tuple((name, value) for _, _, name, value in parts if name))


def _names_of(element: Element) -> set[str]:
    return {element.tag, f"#{element.get('id', '')}", *[f".{name}" for name in element.get("class", "").split()]}


def _matches(rule: _Rule, element: Element) -> bool:
    starts: Iterable[Element] = (element,)
    for compounds in rule.chains:
        tops = (_match_chain(compounds, start) for start in starts)
        if (top := next((top for top in tops if top is not None), None)) is None:
            return False
        starts = top.iterancestors()
    return True


def _match_chain(compounds: list[_Compound], element: Element) -> Element | None:
    """Match the compounds with an element and its parents, and return the highest of these elements."""
    for depth, compound in enumerate(compounds):
        element = element.getparent() if depth else element
        if element is None or not compound.matches(element):
            return None
    return element
