"""Trains the model of what each block of an article is, from a table that a user has corrected."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from corpus.errors import UsageError
from corpus.model.document import Block
from corpus.stages.read.delimited import delimited_rows
from corpus.stages.scholarly.roles import FILE, LABELS, RoleModel, Sample, features_of
from corpus.train.common import Score, parted, text_in, train_crf

COLUMNS = ("label", *Sample._fields, "source")
Article = list[tuple[Sample, str]]


def write_samples(articles: Iterable[tuple[str, Sequence[Block]]], file: TextIO) -> None:
    """Each text starts with a bar, so that no spreadsheet takes it for a formula."""
    writer = csv.writer(file, delimiter="\t", lineterminator="\n")
    writer.writerow(COLUMNS)
    for source, blocks in articles:
        samples = (Sample.of(block) for block in blocks if block.kind not in ("table", "figure"))
        writer.writerows((own.guess, *own[:-1], f"| {own.text}", source) for own in samples)


def train_roles(files: Sequence[Path], out: Path) -> Score:
    """Scores the blocks of the articles held back, other than the body's paragraphs."""
    training, held = parted([article for file in files for article in _articles(file)], "articles")
    train_crf(
        ((features_of([sample for sample, _ in own]), [label for _, label in own]) for own in training),
        out / FILE,
        0.05,
        100,
    )
    model, wanted, found = RoleModel(out), Counter[tuple[int, int, str]](), Counter[tuple[int, int, str]]()
    for number, article in enumerate(held):
        samples, labels = zip(*article, strict=True)
        for counts, own in ((wanted, labels), (found, model.labels(samples))):
            counts.update((number, k, label) for k, label in enumerate(own) if label != "body/paragraph")
    return Score.of(wanted, found, len(training), len(held))


def _articles(file: Path) -> list[Article]:
    articles: defaultdict[str, Article] = defaultdict(list)
    header: list[str] = []
    for number, fields in enumerate(delimited_rows(text_in(file)), 1):
        if not header:
            names = [field.strip().lower() for field in fields]
            header = names if set(names) >= set(COLUMNS) else []
        elif any(fields):
            row = defaultdict(str, zip(header, fields, strict=False))
            label = row["label"].strip().lower()
            if (
                label not in LABELS
                or label.endswith(("table", "figure"))
                or not (row["page"] + row["size"]).isdecimal()
            ):
                raise UsageError(
                    f"{file}, row {number}: {row['label']!r} is no zone/kind such as header/title, "
                    "or its page or size is no number."
                )
            sample = Sample(row["guess"], int(row["page"] or 0), int(row["size"] or 0), row["text"].removeprefix("| "))
            articles[row["source"]].append((sample, label))
    if not header:
        raise UsageError(f"{file} has no header with the columns {', '.join(COLUMNS)}.")
    return list(articles.values())
