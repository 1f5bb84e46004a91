"""The user's own models, checked and made ready before a run: gazetteers, templates, and what `corpus train` made."""

import csv
import hashlib
import io
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from corpus.config import Config, GazetteerSettings
from corpus.errors import UsageError
from corpus.resources.spacy_models import DOMAIN, GAZETTEER, model_at
from corpus.resources.storage import Resource, digest_of, ensure_cached
from corpus.stages.custom import stage_models
from corpus.util.cache import cache_folder

_COLUMNS = {
    "text": ("text", "term", "name", "entry", "pattern"),
    "label": ("label", "type", "class", "category"),
    "id": ("id", "uri", "identifier"),
}


def extra_models(config: Config) -> dict[str, Resource]:
    models: dict[str, Resource] = {}
    if config.annotate.enabled:
        models |= {f"{GAZETTEER}{number:03}": _gazetteer(own) for number, own in enumerate(config.annotate.gazetteers)}
        models |= {DOMAIN + language: model_at(place) for language, place in config.annotate.entities.items()}
    named = {"references": config.scholarly.references, "roles": config.scholarly.roles}
    for name, place in named.items() if config.scholarly.enabled else ():
        if place and not (Path(place) / f"{name}.crfsuite").is_file():
            raise UsageError(f"scholarly.{name}: {place} is not a folder that `corpus train {name}` made.")
        models |= {name: Resource(name, "yours", Path(place), digest_of(Path(place)))} if place else {}
    if config.fields.templates:
        models["templates"] = _templates(config)
    return models | stage_models(config)


def _templates(config: Config) -> Resource:
    """They travel in the settings. As a model, they are in each row's fingerprint."""
    from corpus.stages.fields.template import read_template

    if not config.values.enabled:
        raise UsageError("Templates need values. Use --config legal, or --set values.enabled=true.")
    for own in config.fields.templates:
        if read_template(own.name, own.text).needs_annotation and not config.annotate.enabled:
            raise UsageError(f"The template {own.name} reads tokens or entities, but annotate.enabled is false.")
    data = config.fields.model_dump_json().encode()
    digest = hashlib.sha256(data).hexdigest()[:16]

    def make(scratch: Path) -> Path:
        (scratch / digest).mkdir()
        (scratch / digest / "templates.json").write_bytes(data)
        return scratch / digest

    ensure_cached(folder := cache_folder() / "templates" / digest, make)
    return Resource("templates", "yours", folder, digest)


def _gazetteer(settings: GazetteerSettings) -> Resource:
    file = Path(settings.path)
    try:
        data = file.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read the gazetteer {file}: {error.strerror}.") from None
    digest = hashlib.sha256(
        f"{file.name} {settings.label} {settings.lemma} {settings.fold}".encode() + data
    ).hexdigest()[:16]

    def make(scratch: Path) -> Path:
        from corpus.stages.annotate.gazetteer import Matching, compile_entries

        if not (entries := list(_entries(file, data, settings.label))):
            raise UsageError(f"The gazetteer {file} has no entries.")
        texts, labels, ids = zip(*entries, strict=True)
        compile_entries(texts, labels, ids, Matching(settings.lemma, settings.fold), scratch / digest)
        return scratch / digest

    ensure_cached(folder := cache_folder() / "gazetteers" / digest, make)
    return Resource(file.name, "yours", folder, digest)


def _entries(file: Path, data: bytes, label: str | None) -> Iterator[tuple[str, str, str | None]]:
    """Columns are text, label and id, in this order unless a header names them. A plain list has a text a line."""
    from corpus.stages.read.delimited import delimited_rows
    from corpus.stages.read.formats import CSV, TSV, recognise

    found = recognise(data, file.name)
    if not found.encoding:
        raise UsageError(f"The gazetteer {file} is {found.mime}. Save it as CSV, TSV or a plain list.")
    text = unicodedata.normalize("NFC", found.text)
    is_table = (
        found.mime == TSV or (found.mime == CSV and (not label or file.suffix.lower() != ".txt")) or "\t" in text[:200]
    )
    rows = delimited_rows(text) if is_table else ([line] for line in io.StringIO(text))
    try:
        numbered = [
            (number, [field.strip() for field in row]) for number, row in enumerate(rows, 1) if "".join(row).strip()
        ]
    except csv.Error as error:
        raise UsageError(f"Cannot read the gazetteer {file}: {error}.") from None
    places: dict[str, int | None] = {"text": 0, "label": 1, "id": 2}
    for at, (_, row) in enumerate(numbered[:6] if is_table else ()):  # titles may stand over the header
        named = {
            own: next((k for k, field in enumerate(row) if field.lower() in names), None)
            for own, names in _COLUMNS.items()
        }
        if named["text"] is not None and (len(row) == 1 or named["label"] is not None or named["id"] is not None):
            places, numbered = named, numbered[at + 1 :]
            break
    has_labels = places["label"] is not None and any(len(row) > 1 and row[1] for _, row in numbered[:100])
    for number, row in numbered:
        entry, own, identifier = (row[k] if k is not None and k < len(row) else "" for k in places.values())
        if entry.startswith("#") or not entry:
            continue
        if has_labels and not (own or label):
            raise UsageError(f"{file}, row {number}: {entry!r} has no label. Add one, or give the gazetteer a `label`.")
        yield entry, own or label or file.stem.upper(), identifier or None
