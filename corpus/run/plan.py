"""Compares the inputs with the rows that an output has, without reading any input."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import pyarrow as pa

from corpus.config import Config
from corpus.location import Location
from corpus.nlp.models import Model
from corpus.run.inputs import Input
from corpus.store.dataset import Dataset
from corpus.store.parts import open_part


class Fingerprints:
    """A row's fingerprint covers the settings, and the models of the languages that occur in it.

    So adding or changing one language's model redoes the documents that have that language, and no others.
    """

    def __init__(self, config: Config, models: Mapping[str, Model]) -> None:
        self._settings = json.dumps(config.result_settings(), sort_keys=True)
        self._digests = {language: model.digest for language, model in models.items()}

    def of(self, languages: Iterable[str]) -> str:
        models = [f"{language}={self._digests.get(language)}" for language in sorted(languages)]
        return hashlib.sha256(" ".join([self._settings, *models]).encode()).hexdigest()[:16]


@dataclass
class Plan:
    todo: dict[str, Input]
    stale: dict[Location, list[str]] = field(default_factory=dict)  # the sources to drop from each part
    unchanged: int = 0
    failed_before: int = 0  # of the unchanged


def make_plan(inputs: dict[str, Input], dataset: Dataset, fingerprints: Fingerprints, retry: bool) -> Plan:
    """Takes over `inputs`, which may be millions."""
    plan = Plan(inputs)
    for location in dataset.parts():
        with open_part(location) as part:
            table = part.columns(["source", "size", "modified", "fingerprint", "status", "models"])
        table = table.set_column(2, "modified", table["modified"].cast(pa.int64()))
        rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
        for source, size, modified, fingerprint, status, models in rows:
            if (item := inputs.get(source)) is None:
                continue
            current = (item.size, item.modified, fingerprints.of(use["language"] for use in models))
            if (size, modified, fingerprint) != current or (retry and status != "ok"):
                plan.stale.setdefault(location, []).append(source)
            else:
                del inputs[source]
                plan.unchanged += 1
                plan.failed_before += status == "failed"
    return plan
