"""Names of people: in the line under a title, and in a reference."""

import re
from collections.abc import Container

from corpus.stages.scholarly.words import any_of, folded, listed

MAX_NAME_WORDS = 6
PARTICLES = frozenset((
    "al", "bin", "d", "da", "dal", "dalla", "das", "de", "degli", "dei", "del", "della", "den", "der", "di", "do",
    "dos", "du", "e", "el", "la", "le", "lo", "ten", "ter", "van", "von", "y",
))  # fmt: skip
_INITIALS = re.compile(r"(?:[A-ZÀ-Þ](?:[a-z]?\.|\b|(?=[A-Z]))[ ‐-]*){1,4}")
_MARKS = r"[\d⁰¹²³⁴-⁹ᵃ-ᶻ*∗†‡§¶#✉\[\]]"
_NOT_OF_A_NAME = re.compile(r"\S+@\S+|\([^)]*\)|https?:\S+|\b(?:Ph\.?D|M\.?D|MSc|MPH|Dr|Prof)\b\.?")
_BYLINE_BREAK = re.compile(rf"(?:[,;|·•&/]|{_MARKS}| [–—-] |(?:^| )(?:{any_of('and')}|AND)(?: |$))+")
_CUES = re.compile(
    rf"(?i)\bet\.? al\b\.?|\(?\b(?:a cura di|a c\. di)\b\)?|\({any_of('editors')}\.?\)|\b{any_of('editors')}\b\.?$"
)
_LIST_BREAK = re.compile(r" ?[;/&] ?| [–—-] |,? (?:and|und|et|e|y) (?=(?:[a-z]{2,5} ){0,2}[A-ZÀ-Þ])")


def byline_names(text: str, common_words: Container[str]) -> list[str]:
    """The names with which a text starts. `common_words` are those that the article has in lower case."""
    names = []
    for part in _BYLINE_BREAK.split(_NOT_OF_A_NAME.sub(",", text[:1500])):
        part = re.sub(r"(?<=\w{2}) [a-h]$| (?=[IVX]+$)[IVX]+$", "", part.strip(" .:")).strip()  # marks in letters
        if _is_name(part, common_words):
            names.append(part)
        elif len(part) > 3:
            break
    return names


def _is_name(text: str, common_words: Container[str]) -> bool:
    words = text.split()
    own = [word for word in words if word.lower() not in PARTICLES]
    if (
        not 2 <= len(words) <= MAX_NAME_WORDS
        or not own
        or not all(re.fullmatch(r"[^\W\d_][\w.'’‐-]*", word) for word in own)
    ):
        return False
    plain = [folded(word) for word in own]
    if not listed("institutions").isdisjoint(plain) or not listed("not_names").isdisjoint(plain):
        return False
    is_capitalised = all(word[0].isupper() or word[1:2] in "'’" for word in own)
    return (
        is_capitalised
        and words[0][0].isupper()
        and len(own[-1]) > 1
        and not all(word.lower() in common_words for word in own)
    )


def reference_names(text: str) -> list[str]:
    """Each as printed: "Smith, J. K.", "Smith JK" or "J. K. Smith"."""
    names: list[str] = []
    for group in _LIST_BREAK.split(_CUES.sub("", text)):
        parts = [part for own in group.split(",") if (part := own.strip(" :()")).strip(".…")]
        first = len(names)
        for number, part in enumerate(parts):
            is_initials = bool(_INITIALS.fullmatch(re.sub(rf" (?:{'|'.join(PARTICLES)})$", "", part)))
            is_open = len(names) > first and "," not in names[-1] and not _has_initials(names[-1])
            is_given = is_open and (
                is_initials or _is_surname(names[-1]) or (len(parts) == 2 and number == 1 and " " not in part)
            )
            if is_given or (names and part in ("Jr.", "Jr", "III")):
                names[-1] += f", {part}"
            else:
                names.append(part)
    return names


def surname_of(name: str) -> str:
    if "," in name:
        return name.partition(",")[0]
    words = [word for word in name.split() if not _INITIALS.fullmatch(word)] or name.split()
    return " ".join(words) if _has_initials(name) else words[-1]


def _has_initials(name: str) -> bool:
    words = name.split()
    return len(words) > 1 and any(_INITIALS.fullmatch(word) and len(word.replace(".", "")) <= 3 for word in words)


def _is_surname(name: str) -> bool:
    return sum(word.lower() not in PARTICLES for word in name.split()) == 1
