"""Labels the words of a reference with a CRF, and builds the fields of the reference from the labels."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import pycrfsuite

from corpus.errors import RunError
from corpus.model.document import Reference
from corpus.model.text import fold_text
from corpus.stages.scholarly.header import DOI
from corpus.stages.scholarly.names import split_reference_names
from corpus.stages.scholarly.references.bibliography import ENTRY_NUMBER
from corpus.stages.scholarly.references.features import WORD, extract_word_features
from corpus.stages.scholarly.words import word_pattern

MODEL_FILE = "references.crfsuite"
MAX_REFERENCE_LENGTH = 3000  # characters; the CRF ignores the rest
_PLACEHOLDER_AUTHOR = "Rossi, M."  # replaces a dash or "Id.", because the CRF expects a name there
_URL = re.compile(r"(?:https?:|www\.)(?:\S|(?<=[/=_?&-]) (?=\S*[/._=]\w)|(?<=:) |(?<=\.) (?=[a-z]+[/.]\w))*[\w/]")
_SAME_AUTHOR = re.compile(rf"(?i)(?:[—–_-]+|{word_pattern('repeated')}\b\.?)(?=[ .,(])")
_ENTRY_KEY = re.compile(r"\[[\w+]{1,12}\] ?")  # such as "[Knu84]"
_VOLUME = re.compile(rf"(?i)(?:{word_pattern('volume')}\b\.? ?)?\b(\d+[A-Z]?|[IVXLC]+)\b")
_ISSUE = re.compile(
    rf"(?i)(?:\( ?(?:{word_pattern('issue')}\b\W{{0,3}})?|\b{word_pattern('issue')}\b\W{{0,3}}|[,./] ?)"
    r"(\d[\d/–-]{0,5})(?!\d)"
)
_ISSUE_CUE = re.compile(rf"(?i){word_pattern('issue')}\b")
_PAGES = re.compile(r"([A-Za-z]?\d+|\b[ivxl]+\b)(?: ?[-–—‐]+ ?([A-Za-z]?\d+|[ivxl]+\b))?")
_TYPE_CUES = {
    "thesis": re.compile(rf"\b{word_pattern('theses')}\b"),
    "report": re.compile(rf"\b{word_pattern('reports')}\b"),
}
_CONFERENCE_CUE = re.compile(rf"\b{word_pattern('meetings')}\b")


class ReferenceParser:
    def __init__(self, folder: Path | None = None) -> None:
        file = (folder or Path(__file__).parent) / MODEL_FILE
        self._tagger = pycrfsuite.Tagger()
        try:
            self._tagger.open(str(file))
        except (OSError, ValueError) as error:
            raise RunError(f"Cannot load the model {file}: {error}") from None

    def predict_spans(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Yield the label, start and end of each run of words that the CRF gives the same label."""
        words = list(WORD.finditer(text, 0, MAX_REFERENCE_LENGTH))
        labels = self._tagger.tag(extract_word_features(text, words)) if words else []
        return merge_into_spans(words, labels)

    def parse(self, text: str, block_index: int | None = None, previous: Reference | None = None) -> Reference:
        """Parse one reference. A dash or "Id." at its start stands for the authors of the `previous` reference."""
        body = strip_entry_marker(text)
        same_author = _SAME_AUTHOR.match(body)
        if same_author:
            body = _PLACEHOLDER_AUTHOR + body[same_author.end() :].removeprefix(".")
        fields: dict[str, str] = {}
        for label, start, end in self.predict_spans(body):
            fields.setdefault(label, _slice_with_punctuation(body, start, end, is_name=label in ("author", "editor")))
        authors, editors = (split_reference_names(fields.get(label, "")) for label in ("author", "editor"))
        if same_author:
            previous_names = (previous.authors or previous.editors) if previous else []
            authors = [*previous_names, *authors[1:]]
        year = re.search(r"(?:1[4-9]|20)\d\d", fields.get("date", ""))
        volume, issue = _parse_volume_and_issue(fields.get("volume", ""))
        pages, doi, url = _PAGES.search(fields.get("pages", "")), DOI.search(body), _URL.search(body)
        title, container = fields.get("title"), fields.get("journal") or fields.get("book")
        if title is None and "journal" not in fields:
            title, container = container, None
        return Reference(
            text, _classify_reference(fields, container, bool(url)), authors, editors, title, container,
            year[0] if year else None, volume, issue, "-".join(filter(None, pages.groups())) if pages else None,
            fields.get("publisher"), fields.get("place"),
            doi[0].replace(" ", "") if doi else None, url[0].replace(" ", "") if url else None, block_index,
        )  # fmt: skip


def merge_into_spans(words: Sequence[re.Match[str]], labels: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """Yield the label, start and end of each run of words with the same label."""
    for label, pairs in groupby(zip(labels, words, strict=True), lambda pair: pair[0]):
        run = [word for _, word in pairs]
        yield label, run[0].start(), run[-1].end()


def strip_entry_marker(text: str) -> str:
    """Remove the number or key at the start of a bibliography entry."""
    marker = ENTRY_NUMBER.match(text) or _ENTRY_KEY.match(text)
    return text[marker.end() :] if marker else text


def _slice_with_punctuation(text: str, start: int, end: int, is_name: bool) -> str:
    """Return a field with the punctuation that belongs to it: "?", "!", an initial's full stop, a bracket or quote."""
    field = text[start:end]
    for opening, closing in ("()", "[]", "“”", "«»", "‘’"):
        if field.count(opening) > field.count(closing) and closing in text[end : end + 2]:
            return text[start : text.index(closing, end) + 1]
        if field.count(opening) < field.count(closing) and text[start - 1 : start] == opening and closing != "’":
            field = opening + field
    following = text[end : end + 1]
    is_initial = is_name and following == "." and len(field) > 1 and field[-1].isupper() and not field[-2].isalpha()
    return field + following if following in ("?", "!") or is_initial else field


def _parse_volume_and_issue(text: str) -> tuple[str | None, str | None]:
    if not (volume := _VOLUME.search(text)):
        return None, None
    if _ISSUE_CUE.match(text) and not _ISSUE.search(text, volume.end()):
        return None, volume[1]
    issue = _ISSUE.search(text, volume.end())
    return volume[1], issue[1] if issue else None


def _classify_reference(fields: dict[str, str], container: str | None, has_url: bool) -> str:
    """Return the type of a reference. The types are close to the entry types of BibTeX."""
    if "journal" in fields:
        return "article"
    if container:
        return "inproceedings" if _CONFERENCE_CUE.search(fold_text(container)) else "incollection"
    note = fold_text(fields.get("note", ""))
    for reference_type, cue in _TYPE_CUES.items():
        if cue.search(note):
            return reference_type
    if "publisher" in fields or "place" in fields:
        return "book"
    return "online" if has_url else "misc"
