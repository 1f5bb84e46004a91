"""Labels the words of a reference with a CRF, and makes its fields from them."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import pycrfsuite

from corpus.errors import RunError
from corpus.model.document import Reference
from corpus.stages.scholarly.header import DOI
from corpus.stages.scholarly.names import reference_names
from corpus.stages.scholarly.references.features import WORD, features_of
from corpus.stages.scholarly.references.listing import NUMBER
from corpus.stages.scholarly.words import any_of, folded

FILE = "references.crfsuite"
MAX_REFERENCE = 3000  # characters that are parsed
_URL = re.compile(r"(?:https?:|www\.)(?:\S|(?<=[/=_?&-]) (?=\S*[/._=]\w)|(?<=:) |(?<=\.) (?=[a-z]+[/.]\w))*[\w/]")
_REPEATED = re.compile(rf"(?i)(?:[—–_-]+|{any_of('repeated')}\b\.?)(?=[ .,(])")
_LABEL = re.compile(r"\[[\w+]{1,12}\] ?")
_VOLUME = re.compile(rf"(?i)(?:{any_of('volume')}\b\.? ?)?\b(\d+[A-Z]?|[IVXLC]+)\b")
_ISSUE = re.compile(
    rf"(?i)(?:\( ?(?:{any_of('issue')}\b\W{{0,3}})?|\b{any_of('issue')}\b\W{{0,3}}|[,./] ?)(\d[\d/–-]{{0,5}})(?!\d)"
)
_NUMBERED = re.compile(rf"(?i){any_of('issue')}\b")
_PAGES = re.compile(r"([A-Za-z]?\d+|\b[ivxl]+\b)(?: ?[-–—‐]+ ?([A-Za-z]?\d+|[ivxl]+\b))?")
_TYPES = {name: re.compile(rf"\b{any_of(cue)}\b") for name, cue in (("thesis", "theses"), ("report", "reports"))}
_MEETING = re.compile(rf"\b{any_of('meetings')}\b")


class ReferenceParser:
    def __init__(self, folder: Path | None = None) -> None:
        file = (folder or Path(__file__).parent) / FILE
        self._tagger = pycrfsuite.Tagger()
        try:
            self._tagger.open(str(file))
        except (OSError, ValueError) as error:
            raise RunError(f"Cannot load the model {file}: {error}") from None

    def fields(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each stretch of one label, with its start and end."""
        words = list(WORD.finditer(text, 0, MAX_REFERENCE))
        labels = self._tagger.tag(features_of(text, words)) if words else []
        for label, own in groupby(zip(labels, words, strict=True), lambda pair: pair[0]):
            run = [word for _, word in own]
            yield label, run[0].start(), run[-1].end()

    def parse(self, text: str, block: int | None = None, earlier: Reference | None = None) -> Reference:
        """A dash or "Id." stands for the authors of the `earlier` one."""
        body = without_marker(text)
        repeated = _REPEATED.match(body)
        if repeated:  # the model knows a name in that place
            body = f"Rossi, M.{body[repeated.end() :].removeprefix('.')}"
        found: dict[str, str] = {}
        for label, start, end in self.fields(body):
            found.setdefault(label, _whole(body, start, end, keeps_stop=label in ("author", "editor")))
        authors, editors = (reference_names(found.get(label, "")) for label in ("author", "editor"))
        if repeated:
            authors = [*((earlier.authors or earlier.editors) if earlier else ()), *authors[1:]]
        year = re.search(r"(?:1[4-9]|20)\d\d", found.get("date", ""))
        volume, issue = _volume(found.get("volume", ""))
        pages, doi, url = _PAGES.search(found.get("pages", "")), DOI.search(body), _URL.search(body)
        title, container = found.get("title"), found.get("journal") or found.get("book")
        if title is None and "journal" not in found:
            title, container = container, None
        return Reference(
            text, _type(found, container, bool(url)), authors, editors, title, container, year[0] if year else None,
            volume, issue, "-".join(filter(None, pages.groups())) if pages else None,
            found.get("publisher"), found.get("place"),
            doi[0].replace(" ", "") if doi else None, url[0].replace(" ", "") if url else None, block,
        )  # fmt: skip


def without_marker(text: str) -> str:
    marker = NUMBER.match(text) or _LABEL.match(text)
    return text[marker.end() :] if marker else text


def _whole(text: str, start: int, end: int, keeps_stop: bool) -> str:
    """With the punctuation that is its own: a question mark, the stop of an initial, a closing bracket or quote."""
    field = text[start:end]
    for opening, closing in ("()", "[]", "“”", "«»", "‘’"):
        if field.count(opening) > field.count(closing) and closing in text[end : end + 2]:
            return text[start : text.index(closing, end) + 1]
        if field.count(opening) < field.count(closing) and text[start - 1 : start] == opening and closing != "’":
            field = opening + field
    mark = text[end : end + 1]
    is_initial = keeps_stop and mark == "." and len(field) > 1 and field[-1].isupper() and not field[-2].isalpha()
    return field + mark if mark in ("?", "!") or is_initial else field


def _volume(text: str) -> tuple[str | None, str | None]:
    if not (volume := _VOLUME.search(text)):
        return None, None
    if _NUMBERED.match(text) and not _ISSUE.search(text, volume.end()):
        return None, volume[1]
    issue = _ISSUE.search(text, volume.end())
    return volume[1], issue[1] if issue else None


def _type(found: dict[str, str], container: str | None, has_url: bool) -> str:
    """As BibTeX has them, more or less."""
    if "journal" in found:
        return "article"
    if container:
        return "inproceedings" if _MEETING.search(folded(container)) else "incollection"
    note = folded(found.get("note", ""))
    kind = next((name for name, pattern in _TYPES.items() if pattern.search(note)), None)
    return kind or ("book" if "publisher" in found or "place" in found else "online" if has_url else "misc")
