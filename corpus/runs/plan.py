"""Decides which inputs need work, by comparing them with the rows of the dataset. No input is opened."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import pyarrow as pa

from corpus.runs.fingerprint import Fingerprints, is_from_earlier_release
from corpus.runs.inputs import Input, containers_of
from corpus.store.dataset import DatasetFolder
from corpus.store.parts import open_part
from corpus.util.location import Location
from corpus.util.wording import count


class Reason(Enum):
    """Why a row is redone. Each value completes the words "3 because"."""

    FILE_CHANGED = "the file has changed"
    EARLIER_RELEASE = "this release of Corpus gives different results from the one that made the row"
    RESOURCES_CHANGED = "a model, gazetteer, template, label file, word file or custom stage has changed"
    RETRY = "of --retry-failed"


@dataclass
class Plan:
    todo: dict[str, Input]  # by source
    outdated: dict[str, Location] = field(default_factory=dict)  # the part of each row that will be replaced, by source
    reasons: Counter[Reason] = field(default_factory=Counter)
    # Outdated rows that are better than a failure to open the file, because the file is unchanged or gone.
    worth_keeping: set[str] = field(default_factory=set)
    # Members of a container whose size has changed but not its time. After a kill they would look current.
    drop_first: dict[str, Location] = field(default_factory=dict)
    finished_members: set[str] = field(default_factory=set)  # of containers that have to be opened again
    unchanged: int = 0
    failed_before: int = 0  # among the unchanged
    left_from_earlier_release: int = 0  # rows whose files are not among the inputs

    @property
    def is_upgrade(self) -> bool:
        return Reason.EARLIER_RELEASE in self.reasons

    def describe_redone(self) -> str:
        reasons = "; ".join(f"{number:,} because {reason.value}" for reason, number in self.reasons.most_common())
        return f"Redoing {count(self.reasons.total(), 'document')}: {reasons}."


class _StoredState(NamedTuple):
    source: str
    part: Location
    size: int | None
    modified: int | None
    status: str
    reason: Reason | None  # to redo it even if its file is unchanged


def make_plan(inputs: dict[str, Input], dataset: DatasetFolder, fingerprints: Fingerprints, retry: bool) -> Plan:
    """The plan takes over and changes `inputs`, which may have millions of entries."""
    plan = Plan(inputs)
    rows_by_input: defaultdict[str, list[_StoredState]] = defaultdict(list)  # including the rows of its members
    for row in _read_states(dataset, fingerprints, retry):
        owner = next((source for source in (row.source, *containers_of(row.source)) if source in inputs), None)
        if owner is not None:
            rows_by_input[owner].append(row)
        elif row.reason is Reason.EARLIER_RELEASE:
            plan.left_from_earlier_release += 1
    while rows_by_input:
        source, rows = rows_by_input.popitem()
        _plan_input(plan, inputs[source], rows)
    return plan


def _plan_input(plan: Plan, item: Input, rows: list[_StoredState]) -> None:
    own_row = next((row for row in rows if row.source == item.source), None)
    has_new_size = own_row is not None and own_row.size != item.size
    reasons: dict[str, Reason] = {}
    for row in rows:
        if reason := Reason.FILE_CHANGED if has_new_size or row.modified != item.modified else row.reason:
            reasons[row.source] = reason
    for source, reason in list(reasons.items()):  # A container is opened again if any of its members needs work.
        for container in containers_of(source):
            reasons.setdefault(container, reason)
    is_finished = own_row is not None and item.source not in reasons
    if is_finished:
        del plan.todo[item.source]
    for row in rows:
        if reason := reasons.get(row.source):
            plan.reasons[reason] += 1
            looks_current = has_new_size and row.modified == item.modified and row is not own_row
            (plan.drop_first if looks_current else plan.outdated)[row.source] = row.part
            if row.status != "failed" and (reason is not Reason.FILE_CHANGED or item.size is None):
                plan.worth_keeping.add(row.source)
        else:
            plan.unchanged += 1
            plan.failed_before += row.status == "failed"
            if not is_finished:
                plan.finished_members.add(row.source)


def _read_states(dataset: DatasetFolder, fingerprints: Fingerprints, retry: bool) -> Iterator[_StoredState]:
    for location in dataset.parts():
        with open_part(location) as part:
            table = part.columns(["source", "size", "modified", "fingerprint", "status", "models"])
        table = table.set_column(2, "modified", table["modified"].cast(pa.int64()))
        rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
        for source, size, modified, fingerprint, status, models in rows:
            reason = None
            if is_from_earlier_release(fingerprint):
                reason = Reason.EARLIER_RELEASE
            elif fingerprint != fingerprints.for_languages(use["language"] for use in models):
                reason = Reason.RESOURCES_CHANGED
            elif retry and status != "ok":
                reason = Reason.RETRY
            yield _StoredState(source, location, size, modified, status, reason)
