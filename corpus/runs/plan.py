"""Compares the inputs with the rows that an output has, without reading any input."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from corpus.config import Config
from corpus.resources.storage import Resource, is_for_all
from corpus.runs.inputs import INSIDE, Input
from corpus.store.dataset import Dataset
from corpus.store.parts import open_part
from corpus.util.location import Location


class Fingerprints:
    """A row's fingerprint covers the settings, and the models of the languages that occur in it.

    So adding or changing one language's model redoes the documents that have that language, and no others.
    """

    def __init__(self, config: Config, models: Mapping[str, Resource]) -> None:
        self._settings = json.dumps(config.result_settings(), sort_keys=True)
        self._settings += "".join(f" {key}={models[key].digest}" for key in sorted(filter(is_for_all, models)))
        self._digests = {language: model.digest for language, model in models.items()}

    def of(self, languages: Iterable[str]) -> str:
        models = [f"{language}={self._digests.get(language)}" for language in sorted(languages)]
        return hashlib.sha256(" ".join([self._settings, *models]).encode()).hexdigest()[:16]


@dataclass
class Plan:
    todo: dict[str, Input]
    # The sources to drop from each part, by their depth in containers. A container's row says that those of its
    # members are all there, so it must go before them.
    stale: defaultdict[tuple[int, Location], list[str]] = field(default_factory=lambda: defaultdict(list))
    done: set[str] = field(default_factory=set)  # members that need no work, of containers that are opened again
    unchanged: int = 0
    failed_before: int = 0  # of the unchanged


class _Row(NamedTuple):
    source: str
    part: Location
    size: int | None
    modified: int | None
    status: str
    is_current: bool  # its settings and models are those of this run, and it is not to be tried again


def make_plan(inputs: dict[str, Input], dataset: Dataset, fingerprints: Fingerprints, retry: bool) -> Plan:
    """Takes over `inputs`, which may be millions."""
    plan = Plan(inputs)
    families: defaultdict[str, list[_Row]] = defaultdict(list)  # the rows of each input and of its members
    for row in _rows(dataset, fingerprints, retry):
        outers = (row.source, *_containers_of(row.source))
        if (outer := next((source for source in outers if source in inputs), None)) is not None:
            families[outer].append(row)
    while families:
        source, rows = families.popitem()
        item = inputs[source]
        has_changed = any(row.source == source and row.size != item.size for row in rows)
        stale = {row.source for row in rows if has_changed or row.modified != item.modified or not row.is_current}
        stale.update([outer for own in stale for outer in _containers_of(own)])
        is_whole = source not in stale and any(row.source == source for row in rows)
        if is_whole:
            del inputs[source]
        for row in rows:
            if row.source in stale:
                plan.stale[row.source.count(INSIDE), row.part].append(row.source)
            else:
                plan.unchanged += 1
                plan.failed_before += row.status == "failed"
                plan.done.update(() if is_whole else [row.source])
    return plan


def _rows(dataset: Dataset, fingerprints: Fingerprints, retry: bool) -> Iterator[_Row]:
    for location in dataset.parts():
        with open_part(location) as part:
            table = part.columns(["source", "size", "modified", "fingerprint", "status", "models"])
        table = table.set_column(2, "modified", table["modified"].cast(pa.int64()))
        rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
        for source, size, modified, fingerprint, status, models in rows:
            is_current = fingerprint == fingerprints.of(use["language"] for use in models)
            yield _Row(source, location, size, modified, status, is_current and not (retry and status != "ok"))


def _containers_of(source: str) -> Iterator[str]:
    """From the innermost outwards."""
    while source := source.rpartition(INSIDE)[0]:
        yield source
