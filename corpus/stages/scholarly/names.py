"""Parses people's names, both in a byline (the list of authors under a title) and in a reference."""

import re
from collections.abc import Container

from corpus.model.text import fold_text
from corpus.stages.scholarly.words import exact_pattern, exact_words, word_pattern, word_set

MAX_NAME_WORDS = 6
MAX_BYLINE_LENGTH = 1500  # characters that are searched for names
_PARTICLES = frozenset(exact_words("name_particles"))
_TRAILING_PARTICLE = re.compile(rf" {exact_pattern('name_particles')}$")
_NAME_SUFFIXES = exact_words("name_suffixes")
_INITIALS = re.compile(r"(?:[A-ZÀ-Þ](?:[a-z]?\.|\b|(?=[A-Z]))[ ‐-]*){1,4}")
_AFFILIATION_MARKER = r"[\d⁰¹²³⁴-⁹ᵃ-ᶻ*∗†‡§¶#✉\[\]]"
_TRAILING_LETTER_MARKER = re.compile(r"(?<=\w{2}) [a-h]$| (?=[IVX]+$)[IVX]+$")
_BYLINE_NOISE = re.compile(rf"\S+@\S+|\([^)]*\)|https?:\S+|\b{exact_pattern('academic_titles')}\b\.?")
_BYLINE_SEPARATOR = re.compile(
    rf"(?:[,;|·•&/]|{_AFFILIATION_MARKER}| [–—-] "
    rf"|(?:^| )(?:{word_pattern('and')}|{exact_pattern('byline_conjunctions')})(?: |$))+"
)
_REFERENCE_NOISE = re.compile(
    rf"(?i)\b{exact_pattern('et_al')}\b\.?|\(?\b{exact_pattern('edited_by')}\b\)?"
    rf"|\({word_pattern('editors')}\.?\)|\b{word_pattern('editors')}\b\.?$"
)
_REFERENCE_SEPARATOR = re.compile(
    rf" ?[;/&] ?| [–—-] |,? {exact_pattern('name_conjunctions')} (?=(?:[a-z]{{2,5}} ){{0,2}}[A-ZÀ-Þ])"
)


def parse_byline(text: str, common_words: Container[str]) -> list[str]:
    """Return the names at the start of a text. `common_words` are the words that the article has in lower case."""
    names = []
    for part in _BYLINE_SEPARATOR.split(_BYLINE_NOISE.sub(",", text[:MAX_BYLINE_LENGTH])):
        part = _TRAILING_LETTER_MARKER.sub("", part.strip(" .:")).strip()
        if _is_name(part, common_words):
            names.append(part)
        elif len(part) > 3:
            break
    return names


def _is_name(text: str, common_words: Container[str]) -> bool:
    words = text.split()
    main_words = [word for word in words if word.lower() not in _PARTICLES]
    if (
        not 2 <= len(words) <= MAX_NAME_WORDS
        or not main_words
        or not all(re.fullmatch(r"[^\W\d_][\w.'’‐-]*", word) for word in main_words)
    ):
        return False
    folded = [fold_text(word) for word in main_words]
    if not word_set("institutions").isdisjoint(folded) or not word_set("not_names").isdisjoint(folded):
        return False
    is_capitalised = all(word[0].isupper() or word[1:2] in "'’" for word in main_words)
    return (
        is_capitalised
        and words[0][0].isupper()
        and len(main_words[-1]) > 1
        and not all(word.lower() in common_words for word in main_words)
    )


def split_reference_names(text: str) -> list[str]:
    """Return the authors or editors of a reference, each as printed: "Smith, J. K.", "Smith JK" or "J. K. Smith"."""
    names: list[str] = []
    for group in _REFERENCE_SEPARATOR.split(_REFERENCE_NOISE.sub("", text)):
        parts = [part for piece in group.split(",") if (part := piece.strip(" :()")).strip(".…")]
        group_start = len(names)
        for index, part in enumerate(parts):
            is_initials = bool(_INITIALS.fullmatch(_TRAILING_PARTICLE.sub("", part)))
            may_continue = len(names) > group_start and "," not in names[-1] and not _has_initials(names[-1])
            is_given_name = may_continue and (
                is_initials or _is_surname(names[-1]) or (len(parts) == 2 and index == 1 and " " not in part)
            )
            if is_given_name or (names and part in _NAME_SUFFIXES):
                names[-1] += f", {part}"
            else:
                names.append(part)
    return names


def extract_surname(name: str) -> str:
    if "," in name:
        return name.partition(",")[0]
    words = [word for word in name.split() if not _INITIALS.fullmatch(word)] or name.split()
    return " ".join(words) if _has_initials(name) else words[-1]


def _has_initials(name: str) -> bool:
    words = name.split()
    return len(words) > 1 and any(_INITIALS.fullmatch(word) and len(word.replace(".", "")) <= 3 for word in words)


def _is_surname(name: str) -> bool:
    return sum(word.lower() not in _PARTICLES for word in name.split()) == 1
