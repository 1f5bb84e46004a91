"""Tagged references: read from AnyStyle's XML or GROBID's TEI, and written as the first for correcting."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from xml.sax.saxutils import escape

from corpus.errors import DocumentError, UsageError
from corpus.stages.read.xml import Element, parse_xml
from corpus.stages.scholarly.references.features import WORD
from corpus.stages.scholarly.words import folded, listed
from corpus.train.common import text_in

Tagged = Sequence[tuple[str, str]]  # stretches of text, each with its label
OTHER = "other"
_NAMES = {
    "author": "author", "editor": "editor", "title": "title", "journal": "journal", "book": "container-title",
    "date": "date", "volume": "volume", "pages": "pages", "publisher": "publisher", "place": "location", "note": "note",
    OTHER: OTHER,
}  # fmt: skip
_FROM_ANYSTYLE = {name: label for label, name in _NAMES.items()} | {"director": "author", "producer": "author"}
_FROM_ANYSTYLE |= dict.fromkeys(("genre", "edition", "translator", "collection-title", "medium", "source"), "note")
_FROM_TEI = {
    "author": "author", "editor": "editor", "date": "date", "publisher": "publisher", "pubPlace": "place",
    "note": "note", "orgName": "publisher", "orgName collaboration": "author",
    "title a": "title", "title j": "journal", "title m": "book", "title s": "note",
    "biblScope volume": "volume", "biblScope vol": "volume", "biblScope issue": "volume",
    "biblScope page": "pages", "biblScope pp": "pages",
}  # fmt: skip
_EDGE_CUES = {
    "editor": ("in", "editors"),
    "book": ("in",),
    "journal": ("in",),
    "pages": ("pages",),
    "author": ("editors",),
}


def read_tagged(file: Path) -> list[Tagged]:
    try:
        root = parse_xml(text_in(file))
    except DocumentError as error:
        raise UsageError(f"{file} {error.message}") from None
    anystyle = [
        [(_FROM_ANYSTYLE.get(part.tag, OTHER), f"{part.text or ''} ") for part in own] for own in root.iter("sequence")
    ]
    return [*anystyle, *(list(_from_tei(entry)) for entry in root.iter("{*}bibl"))]


def _from_tei(entry: Element) -> Iterator[tuple[str, str]]:
    has_title = any(part.get("level") == "a" for part in entry)
    yield OTHER, entry.text or ""
    for part in entry:
        name = part.tag.rpartition("}")[2]
        label = _FROM_TEI.get(f"{name} {part.get('level') or part.get('unit') or part.get('type')}") or _FROM_TEI.get(
            name, OTHER
        )
        yield "title" if label == "book" and not has_title else label, " ".join(part.itertext())
        yield OTHER, part.tail or ""


def labelled(tagged: Tagged) -> tuple[str, list[re.Match[str]], list[str]]:
    """The text, its words and their labels. Sources differ on cues such as "In" and "pp."; here they are alike."""
    text = ""
    by_character: list[str] = []
    for label, part in tagged:
        part = re.sub(r"\s+", " ", part)
        part = part.lstrip() if text[-1:] in ("", " ") else part
        text, by_character = text + part, by_character + [label] * len(part)
    words = list(WORD.finditer(text))
    labels = [by_character[word.start()] for word in words]
    plain = [folded(word[0]) for word in words]
    for k, label in enumerate(original := list(labels)):
        is_edge = original[k - 1 : k] != [label] or original[k + 1 : k + 2] != [label]
        is_cue = len(plain[k]) > (label != "pages") and any(
            plain[k] in listed(name) for name in _EDGE_CUES.get(label, ())
        )
        if (is_edge and is_cue and (plain[k] != "in" or original[k - 1 : k] != [label])) or not words[k][0].isalnum():
            labels[k] = OTHER
        elif (
            label == OTHER and original[k + 1 : k + 2] == ["volume"] and plain[k] in listed("volume") | listed("issue")
        ):
            labels[k] = "volume"
    return text, words, labels


def as_xml(text: str, fields: Sequence[tuple[str, int, int]]) -> str:
    """Each field keeps the punctuation after it, as AnyStyle has it."""
    cuts = [
        0,
        *(max(text.rfind(" ", before[2], field[1]) + 1, 0) or field[1] for before, field in pairwise(fields)),
        len(text),
    ]
    lines = (
        f"    <{_NAMES[label]}>{escape(text[start:end].strip())}</{_NAMES[label]}>"
        for (label, _, _), start, end in zip(fields, cuts, cuts[1:], strict=False)
    )
    return "\n".join(["  <sequence>", *lines, "  </sequence>"])
