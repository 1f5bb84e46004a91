"""Collects what a reader leaves out of a document, so that the row can warn of it."""

from collections import Counter, defaultdict
from typing import Literal

from corpus.model.document import Problem
from corpus.model.text import normalise

OmissionKind = Literal["struck_text", "hidden_content", "unread_content"]

MAX_LISTED = 20  # omissions in one warning; the others are only counted
MAX_QUOTE_LENGTH = 80  # characters
_HEADLINES: dict[OmissionKind, str] = {
    "struck_text": "Struck-out text is left out",
    "hidden_content": "Hidden content is left out",
    "unread_content": "Some content could not be read",
}


class Omissions:
    def __init__(self) -> None:
        self._listed: defaultdict[tuple[OmissionKind, int | None], list[str]] = defaultdict(list)
        self._counts: Counter[tuple[OmissionKind, int | None]] = Counter()

    def add(self, kind: OmissionKind, description: str, page: int | None = None) -> None:
        """`description` says what is left out and where it is, such as "the sheet 'Rates'"."""
        self._counts[kind, page] += 1
        if self._counts[kind, page] <= MAX_LISTED:
            self._listed[kind, page].append(description)

    def take_warnings(self) -> list[Problem]:
        """Return one warning for each kind and page, and forget the omissions."""
        warnings = []
        for (kind, page), descriptions in self._listed.items():
            unlisted = self._counts[kind, page] - len(descriptions)
            items = "; ".join([*descriptions, f"and {unlisted:,} more"] if unlisted else descriptions)
            warnings.append(Problem(kind, f"{_HEADLINES[kind]}{f' on page {page}' if page else ''}: {items}.", page))
        self._listed.clear()
        self._counts.clear()
        return warnings


def quote(text: str) -> str:
    """Return the start of a text in quotation marks."""
    text = normalise(text[: 4 * MAX_QUOTE_LENGTH])
    return f"“{text[:MAX_QUOTE_LENGTH]}…”" if len(text) > MAX_QUOTE_LENGTH else f"“{text}”"
