"""Puts the counts of a run, or of a whole dataset, into words."""

import shlex
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from corpus.cli.words import count, printable
from corpus.resources.spacy_models import OFFICIAL
from corpus.resources.storage import OCR
from corpus.store.tally import Tally
from corpus.util.location import Location

if TYPE_CHECKING:
    from corpus.runs.driver import Summary

FAILURES_SHOWN = 10


def show_summary(summary: "Summary", out: str, seconds: float) -> None:
    tally, place = summary.tally, str(Location.parse(out))
    if tally.statuses:
        speed = f", {tally.pages / seconds:,.0f} pages/s" if tally.pages > seconds else ""
        print(f"Done in {seconds:,.1f} s{speed}: {place}")
        print(*describe(tally, FAILURES_SHOWN), sep="\n")
    else:
        print(f"Nothing to do: {place} is up to date.")
    if summary.unchanged:
        failed = f"; {summary.failed_before:,} of them failed before (--retry-failed tries again)"
        print(_line("Unchanged", count(summary.unchanged, "document") + failed * bool(summary.failed_before)))
    if len(tally.failures) > FAILURES_SHOWN or summary.failed_before:
        print(f"For every failure: corpus status {shlex.quote(place)} --all")


def describe(tally: Tally, failures_shown: int | None) -> Iterator[str]:
    statuses = ", ".join(f"{tally.statuses[status]:,} {status}" for status in ("ok", "failed", "skipped"))
    yield _line("Documents", f"{tally.statuses.total():,}: {statuses}")
    yield _line("Text", f"{count(tally.pages, 'page')}, {count(tally.tokens, 'token')}")
    if tally.languages:
        yield _line("Languages", _by_count(tally.languages))
    if tokens := tally.content.total():
        shares = (f"{own / tokens:.0%} {name.replace('_', ' ')}" for name, own in tally.content.items())
        yield _line("Content", ", ".join(shares))
    if tally.warnings:
        yield _line("Warnings", f"{_by_count(tally.warnings)} (documents; see the `warnings` column)")
    if total := tally.seconds.total():
        stages = (f"{name} {used:,.1f} s ({used / total:.0%})" for name, used in tally.seconds.most_common())
        yield _line("Time", ", ".join(stages))
    for note in _model_notes(tally):
        yield _line("Note", note)
    if tally.failures:
        yield _line("Failures", _by_count(Counter(problem.kind for _, problem in tally.failures)))
        for source, problem in sorted(tally.failures)[:failures_shown]:
            yield printable(f"  {source.rpartition('/')[0]}/{problem.message}")


def _model_notes(tally: Tally) -> Iterator[str]:
    without = Counter(
        {use.language: documents for use, documents in tally.models.items() if use.name is None and use.language != OCR}
    )
    if without:
        addable = [language for language, _ in without.most_common() if language in OFFICIAL]
        way_out = f" For more: `corpus models add {' '.join(addable)}`, then run again." if addable else ""
        yield f"Text in {_by_count(without)} (documents) got tokens and sentences alone.{way_out}"
    for use in sorted(use for use in tally.models if use.name and "," in use.engine):  # not the one asked for
        engine, _, cause = use.engine.partition(",")
        yield f"{use.name} ran {'through the slower nlp.pipe' if engine == 'spacy' else 'in 32 bits'},{cause}."


def _by_count(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {number:,}" for name, number in counts.most_common())


def _line(label: str, text: str) -> str:
    return f"{label:<10} {text}"
