"""Counts over rows: for the summary of a run, and for `corpus status`."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from corpus.model.document import Content, Document, ModelUse, Problem
from corpus.store.dataset import Dataset
from corpus.store.parts import open_part


class Outcome(NamedTuple):
    """The small columns of a row."""

    source: str
    status: str
    language: str | None
    pages: int | None
    token_count: int
    error: Problem | None
    warnings: set[str]  # their kinds
    models: list[ModelUse]
    content: Content | None

    @classmethod
    def of(cls, document: Document) -> Self:
        tokens = len(document.annotation.tokens) if document.annotation else 0
        warnings = {warning.kind for warning in document.warnings}
        return cls(
            document.source,
            document.status,
            document.language,
            document.pages,
            tokens,
            document.error,
            warnings,
            document.models,
            document.content,
        )


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    pages: int = 0
    tokens: int = 0
    languages: Counter[str] = field(default_factory=Counter)
    warnings: Counter[str] = field(default_factory=Counter)  # documents, by kind
    models: Counter[ModelUse] = field(default_factory=Counter)
    content: Counter[str] = field(default_factory=Counter)  # tokens, by class of block
    failures: list[tuple[str, Problem]] = field(default_factory=list)
    seconds: Counter[str] = field(default_factory=Counter)  # by stage

    def add(self, outcome: Outcome) -> None:
        self.statuses[outcome.status] += 1
        if outcome.status == "ok":
            self.pages += outcome.pages or 0
            self.tokens += outcome.token_count
            self.languages[outcome.language or "und"] += 1
            self.warnings.update(outcome.warnings)
            self.models.update(outcome.models)
            if content := outcome.content:
                self.content.update(
                    {name: round(content.tokens * getattr(content, name)) for name in content._fields[1:]}
                )
        elif outcome.status == "failed" and outcome.error:
            self.failures.append((outcome.source, outcome.error))


def tally_of(dataset: Dataset) -> Tally:
    tally = Tally()
    for location in dataset.parts():
        with open_part(location) as part:
            tally.seconds.update(part.seconds)
            for row in part.columns(list(Outcome._fields)).to_pylist():
                row["error"] = row["error"] and Problem(**row["error"])
                row["content"] = row["content"] and Content(**row["content"])
                row["warnings"] = {warning["kind"] for warning in row["warnings"]}
                row["models"] = [ModelUse(**use) for use in row["models"]]
                tally.add(Outcome(**row))
    return tally
