"""The references of an article as BibTeX."""

import re
import unicodedata

from corpus.export.names import short_hash
from corpus.model.document import Reference
from corpus.stages.scholarly.names import surname_of
from corpus.store.record import Record

_TYPES = {"thesis": "phdthesis", "report": "techreport", "online": "misc"}
_PUBLISHERS = {"thesis": "school", "report": "institution"}
_TEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    | {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)
_VERBATIM = str.maketrans({character: f"%{ord(character):X}" for character in "{}\\"})


def as_bibtex(record: Record) -> str:
    """Keys differ across documents too, so that the files can be put together."""
    document = short_hash(record.source)[:6]
    return "\n".join(_entry(own, f"{document}-{number}") for number, own in enumerate(record.references, 1))


def _entry(reference: Reference, suffix: str) -> str:
    kind, people = reference.type, reference.authors or reference.editors
    surname = unicodedata.normalize("NFKD", surname_of(people[0]) if people else "anon")
    key = re.sub("[^a-z0-9]", "", f"{surname}{reference.year or ''}".lower())
    texts = {
        "title": reference.title,
        "journal" if kind == "article" else "booktitle": reference.container,
        "year": reference.year,
        "volume": reference.volume,
        "number": reference.issue,
        "pages": reference.pages and re.sub(" ?[-‐–—]+ ?", "--", reference.pages),
        _PUBLISHERS.get(kind, "publisher"): reference.publisher,
        "address": reference.place,
        "annote" if reference.title else "note": reference.text,  # styles print a note, and no annote
    }
    fields = {
        "author": " and ".join(map(_name, reference.authors)),
        "editor": " and ".join(map(_name, reference.editors)),
    }
    fields |= {name: text.translate(_TEX) for name, text in texts.items() if text}
    fields |= {
        name: text.translate(_VERBATIM) for name, text in (("doi", reference.doi), ("url", reference.url)) if text
    }
    lines = "".join(f"  {name} = {{{text}}},\n" for name, text in fields.items() if text)
    return f"@{_TYPES.get(kind, kind)}{{{key}:{suffix},\n{lines}}}\n"


def _name(printed: str) -> str:
    """BibTeX takes the last word for the surname, which in "Smith JK" it is not."""
    name, surname = printed.translate(_TEX), surname_of(printed).translate(_TEX)
    if name.count(",") > 2 or " and " in name.lower():
        return f"{{{name}}}"
    if name.count(",") == 2:
        last, first, junior = name.split(",")
        return f"{last},{junior},{first}"
    if "," in name or not name.startswith(f"{surname} "):
        return name
    initials = name[len(surname) + 1 :]
    return f"{surname}, {' '.join(f'{letter}.' for letter in initials) if initials.isalpha() else initials}"
