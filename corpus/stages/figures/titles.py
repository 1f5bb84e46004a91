"""Recognises the title of a financial statement. Most lines that mention a statement are not its title."""

from typing import NamedTuple

from corpus.model.document import StatementKind
from corpus.stages.figures.patterns import join_words, to_words
from corpus.stages.figures.vocabulary import Vocabulary

MAX_TITLE_LENGTH = 250  # characters; a title may share its block with the company's name, the date and the scale.
MAX_WORDS_BEFORE_TITLE = 16  # enough for the number of a section and the company's name


class Title(NamedTuple):
    kind: StatementKind
    is_consolidated: bool
    is_parent_only: bool


def parse_title(text: str, vocabulary: Vocabulary) -> Title | None:
    if len(text) > MAX_TITLE_LENGTH:
        return None
    words = to_words(text)
    matches = [(found, kind) for kind, pattern in vocabulary.titles.items() if (found := pattern.search(words))]
    if not matches:
        return None
    found, kind = min(matches, key=lambda match: match[0].start())
    before = words[: found.start()].split()
    while before and _is_qualifier(before, vocabulary):
        before.pop()
    if len(before) > MAX_WORDS_BEFORE_TITLE or _leads_into_sentence(before, vocabulary):
        return None
    if vocabulary.words["not_after_title"].match(words, found.end()):
        return None
    # In "Acme Group plc Balance Sheet", the word "group" is part of the name.
    is_consolidated = vocabulary.has("consolidated", join_words(words.split()[len(before) :]))
    is_parent_only = vocabulary.is_only("parent_before_title", join_words(before))
    return Title(kind, is_consolidated, is_parent_only)


def _leads_into_sentence(before: list[str], vocabulary: Vocabulary) -> bool:
    """The words end with an article or a preposition. The letter in "S.A." or in the numbering "A)" is not one."""
    is_name = any(vocabulary.is_only("legal_forms", join_words(before[start:])) for start in range(len(before)))
    if is_name or len("".join(before)) <= 1:
        return False
    return any(vocabulary.is_only(name, join_words(before[-1:])) for name in ("ignored", "not_before_title"))


def _is_qualifier(before: list[str], vocabulary: Vocabulary) -> bool:
    """Return whether the last word belongs to the title, as "condensed" does, or both in "Group and Company"."""
    if vocabulary.is_only("qualifiers", f"{before[-1]} "):
        return True
    is_joint = any(vocabulary.is_only("consolidated", f"{word} ") for word in before[-4:-1])
    is_scope = any(vocabulary.is_only(name, f"{before[-1]} ") for name in ("part_column", "name_connectors"))
    return is_joint and is_scope and any(vocabulary.is_only("name_connectors", f"{word} ") for word in before[-3:])
