"""Finds the boilerplate of a web page: navigation, banners, sidebars and footers.

A tag or a word in a class is only a hint, because "social-security" and "share-capital" are content, and some themes
put the whole article in an `aside`. The element's text must agree: it is mostly links, or it is little and outside
the content.
"""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from lxml import etree

from corpus.stages.read.xml import Element

# Lengths are in characters, without white space.
MIN_SENTENCE_LENGTH = 40
MIN_PROSE_LENGTH = 150  # about two sentences
MIN_LINK_SHARE = 0.5  # of the text of navigation
MAX_PROSE_LINK_SHARE = 0.25
MAX_BOILERPLATE_SHARE = 0.5  # of the page's text
NOTES_NAME = re.compile(r"(?i)\b(?:doc-)?(?:foot|end)notes?\b(?!-)")
_LANDMARKS = {
    **dict.fromkeys(("nav", "navigation", "search", "menu", "menubar", "dialog", "alertdialog"), "nav"),
    "header": "header", "banner": "header", "footer": "footer", "contentinfo": "footer", "aside": "aside",
    "complementary": "aside", "noscript": "aside",
}  # fmt: skip
_LANDMARK_TAGS = frozenset({"nav", "header", "footer", "aside", "noscript"})
# the part of a page that each word in a class or an id suggests
_HINTS = {
    word: part
    for part, words in {
        "nav": "nav navbar navbox navheader navfooter breadcrumb breadcrumbs pagination catlinks",
        "links": "navigation menu share social toc skip noprint",
        "header": "masthead",
        "footer": "footer",
        "aside": "sidebar sphinxsidebar",
        "advert": "advert ads",
        "prompt": "cookie cookies consent newsletter",
    }.items()
    for word in words.split()
}
_PROMPT_WORDS = frozenset({"banner", "bar", "notice", "popup", "modal", "overlay", "signup"})
# These words say where a part of the page is. Any other word may give a name another meaning, as in "table-footer".
_LAYOUT_WORDS = _PROMPT_WORDS | {
    "site", "page", "main", "global", "top", "bottom", "left", "right", "primary", "secondary", "inner", "outer",
    "wrap", "wrapper", "container", "area", "box", "block", "section", "widget", "widgets", "links", "list", "info",
    "text", "copyright", "legal", "js", "mw", "wp", "md",
}  # fmt: skip
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class _Text(NamedTuple):
    length: int
    link_length: int

    @property
    def plain_length(self) -> int:
        return self.length - self.link_length

    @property
    def is_links(self) -> bool:
        return self.link_length >= MIN_LINK_SHARE * self.length

    @property
    def is_prose(self) -> bool:
        return self.plain_length >= MIN_PROSE_LENGTH and self.link_length < MAX_PROSE_LINK_SHARE * self.length


class BoilerplateFinder:
    def __init__(self, page: Element) -> None:
        self._page = page
        mains = list(page.iter("main")) or page.xpath("descendant::*[@role='main']")
        self._main = mains[0] if len(mains) == 1 else None
        self._around_main = set() if self._main is None else set(self._main.iterancestors())
        self.has_main = self._main is not None

    @cached_property
    def _page_text(self) -> _Text:
        return _measure(self._page)

    @cached_property
    def _main_has_title(self) -> bool:
        return self._main is not None and _contains(self._main, "h1")

    def is_boilerplate(self, element: Element, names: str, is_block: bool) -> bool:
        """`names` are the element's class, id and role. An inline element is part of a sentence, whatever its class."""
        tag = element.tag
        landmark = _LANDMARKS.get(element.get("role") or (tag if tag in _LANDMARK_TAGS else ""))
        hint, is_plain_name = _read_names(names) if is_block else (None, False)
        is_outside_main = self.has_main and element.getparent() in self._around_main
        if not (landmark or hint or is_outside_main) or tag in (*_HEADINGS, "html", "head", "body"):
            return False
        if element is self._main or element in self._around_main or NOTES_NAME.search(names):
            return False
        text = _measure(element)
        if not text.length:
            return False
        if landmark and self._is_boilerplate_part(element, landmark, text):
            return True
        if self._has_headline(element):
            return False
        if is_outside_main and (text.is_links or (not text.is_prose and "©" in _text_of(element))):
            return True
        if not hint or self._is_most_of_page(text) or _is_named_after_heading(element):
            return False
        if hint == "prompt":
            words = set(_split_words(names))
            has_prompt_name = is_plain_name and bool(words & _PROMPT_WORDS or words >= {"cookie", "consent"})
            has_button = _contains(element, "button") or element.find(".//input[@type='email']") is not None
            return has_prompt_name or (has_button and not _is_in_content(element))
        if text.is_links or not is_plain_name or _contains(element, "th"):
            return text.is_links
        if hint == "links":  # The links may be icons after a short label.
            return text.plain_length < MIN_SENTENCE_LENGTH and _contains(element, "a")
        return not text.is_prose if hint == "advert" else self._is_boilerplate_part(element, hint, text)

    def _is_boilerplate_part(self, element: Element, part: str, text: _Text) -> bool:
        if part == "nav":
            return not (text.is_prose and self._is_most_of_page(text))
        if _is_in_content(element):
            return part == "aside" and text.is_links
        if self._has_headline(element) or (
            _contains(element, "article", "h1", "h2") and text.is_prose and self._is_most_of_page(text)
        ):
            return False
        if part == "header":  # A heading with a sentence below it is a headline and its standfirst.
            has_sentence = any(_measure(line).plain_length >= MIN_SENTENCE_LENGTH for line in element.iter("p"))
            return not (has_sentence and _contains(element, *_HEADINGS) and not self._main_has_title)
        if part == "aside":
            previous = element.getprevious()
            is_remark = previous is not None and previous.tag == "p" and text.plain_length >= MIN_SENTENCE_LENGTH
            return text.is_links or not (
                is_remark or text.is_prose or self._is_most_of_page(text) or _contains(element, "th")
            )
        return True

    def _has_headline(self, element: Element) -> bool:
        return not self._main_has_title and _contains(element, "h1")

    def _is_most_of_page(self, text: _Text) -> bool:
        page = self._page_text
        if text.is_links:  # On an index page, the links are the content.
            has_other_text = self.has_main or page.plain_length - text.plain_length >= MIN_PROSE_LENGTH
            return not has_other_text and text.length > MAX_BOILERPLATE_SHARE * page.length
        return text.plain_length > MAX_BOILERPLATE_SHARE * page.plain_length


@lru_cache(maxsize=4096)
def _read_names(names: str) -> tuple[str | None, bool]:
    """Return the part of a page that the names suggest, and whether the name has no other meaning."""
    found: tuple[str | None, bool] = None, False
    for words in map(_split_words, names.split()):
        if hints := [_HINTS[word] for word in words if word in _HINTS]:
            found = hints[0], all(word in _HINTS or word in _LAYOUT_WORDS for word in words)
            if found[1]:
                break
    return found


def _split_words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _is_named_after_heading(element: Element) -> bool:
    """Return whether the element is a section whose id was made from its heading, and not a table of contents."""
    heading, words = next(element.iterchildren(*_HEADINGS), None), set(_split_words(element.get("id", "")))
    return heading is not None and bool(words) and words <= set(_split_words(_text_of(heading)))


def _is_in_content(element: Element) -> bool:
    containers = ("article", "main", "section", "blockquote", "figure")
    return any(parent.tag in containers or parent.get("role") == "main" for parent in element.iterancestors())


def _contains(element: Element, *tags: str) -> bool:
    return next(element.iter(*tags), None) is not None


def _text_of(element: Element) -> str:
    text: str = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    return text


def _measure(element: Element) -> _Text:
    def length(part: Element) -> int:
        return sum(map(len, _text_of(part).split()))

    links = (link for link in element.iter("a", "button", "select") if link.tag != "a" or "href" in link.attrib)
    unshown = sum(map(length, element.iter("script", "style", "title")))
    return _Text(length(element) - unshown, sum(map(length, links)))
