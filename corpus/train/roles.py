"""Trains the CRF that predicts the zone and kind of an article's blocks, from a table that a user has corrected."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from corpus.errors import UsageError
from corpus.model.document import Block
from corpus.stages.read.delimited import parse_delimited_rows
from corpus.stages.scholarly.roles import LABELS, MODEL_FILE, BlockSample, RoleModel, extract_block_features
from corpus.train.common import TrainingScore, read_text_file, split_examples, train_crf

COLUMNS = ("label", *BlockSample._fields, "source")
TEXT_PREFIX = "| "  # starts each text in the table, so that a spreadsheet does not take the text for a formula
LabelledArticle = list[tuple[BlockSample, str]]


def write_role_samples(articles: Iterable[tuple[str, Sequence[Block]]], file: TextIO) -> None:
    """Write a TSV table with one row for each block. A row's label is the current guess, for a user to correct."""
    writer = csv.writer(file, delimiter="\t", lineterminator="\n")
    writer.writerow(COLUMNS)
    for source, blocks in articles:
        samples = (BlockSample.from_block(block) for block in blocks if block.kind not in ("table", "figure"))
        writer.writerows((guess, guess, page, size, TEXT_PREFIX + text, source) for guess, page, size, text in samples)


def train_roles(files: Sequence[Path], out: Path) -> TrainingScore:
    """Train the model, and score it on the blocks of the held-out articles. Body paragraphs do not count."""
    training, held_out = split_examples([article for file in files for article in _read_articles(file)], "articles")
    sequences = (
        (extract_block_features([sample for sample, _ in article]), [label for _, label in article])
        for article in training
    )
    train_crf(sequences, out / MODEL_FILE, l1_penalty=0.05, max_iterations=100)
    model = RoleModel(out)
    gold: Counter[tuple[int, int, str]] = Counter()
    predicted: Counter[tuple[int, int, str]] = Counter()
    for article_index, article in enumerate(held_out):
        samples, gold_labels = zip(*article, strict=True)
        for counts, labels in ((gold, gold_labels), (predicted, model.predict(samples))):
            counts.update(
                (article_index, index, label) for index, label in enumerate(labels) if label != "body/paragraph"
            )
    return TrainingScore.of(gold, predicted, len(training), len(held_out))


def _read_articles(file: Path) -> list[LabelledArticle]:
    articles: defaultdict[str, LabelledArticle] = defaultdict(list)
    header: list[str] = []
    for number, fields in enumerate(parse_delimited_rows(read_text_file(file)), 1):
        if not header:
            names = [field.strip().lower() for field in fields]
            if set(names) >= set(COLUMNS):
                header = names
        elif any(fields):
            row = defaultdict(str, zip(header, fields, strict=False))
            label = row["label"].strip().lower()
            if (
                label not in LABELS
                or label.endswith(("table", "figure"))
                or not (row["page"] + row["size"]).isdecimal()
            ):
                raise UsageError(
                    f"{file}, row {number}: the label {row['label']!r} is not a zone/kind such as header/title, "
                    "or the page or size is not a whole number."
                )
            text = row["text"].removeprefix(TEXT_PREFIX)
            sample = BlockSample(row["guess"], int(row["page"] or 0), int(row["size"] or 0), text)
            articles[row["source"]].append((sample, label))
    if not header:
        raise UsageError(f"{file} has no header with the columns {', '.join(COLUMNS)}.")
    return list(articles.values())
