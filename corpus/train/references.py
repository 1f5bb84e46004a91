"""Trains the parser of references."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import TextIO

from corpus.stages.scholarly.references.features import features_of
from corpus.stages.scholarly.references.parser import FILE, ReferenceParser, without_marker
from corpus.stages.scholarly.words import folded
from corpus.train.common import Score, parted, train_crf
from corpus.train.styles import restyled
from corpus.train.tagged import OTHER, Tagged, as_xml, labelled

RESTYLED = 0.45  # as a share of the references


def key_of(text: str) -> str:
    """The same for one reference, however it is spaced."""
    return re.sub(r"[\W_]+", "", folded(text))


def train_references(references: Sequence[Tagged], out: Path, without: Collection[str] = ()) -> Score:
    """Scores whole fields on the references held back. Those whose key is in `without` are not used."""
    distinct = {key_of("".join(text for _, text in own)): own for own in references}
    training, held = parted([own for key, own in distinct.items() if key and key not in without], "references")
    examples = map(labelled, [*training, *restyled(training, round(RESTYLED * len(training)))])
    train_crf(((features_of(text, words), labels) for text, words, labels in examples), out / FILE, 0.25, rounds=110)
    parser, wanted, found = (
        ReferenceParser(out),
        Counter[tuple[str, str, int, int]](),
        Counter[tuple[str, str, int, int]](),
    )
    for text, words, labels in map(labelled, held):
        found.update((text, *field) for field in parser.fields(text) if field[0] != OTHER)
        for label, own in groupby(zip(labels, words, strict=True), lambda pair: pair[0]):
            run = [word for _, word in own]
            wanted[text, label, run[0].start(), run[-1].end()] += label != OTHER
    return Score.of(wanted, found, len(training), len(held))


def write_references(texts: Iterable[str], model: str | None, file: TextIO) -> None:
    """As the parser labels them."""
    parser = ReferenceParser(Path(model) if model else None)
    print('<?xml version="1.0" encoding="UTF-8"?>', "<dataset>", sep="\n", file=file)
    for text in map(without_marker, texts):
        print(as_xml(text, list(parser.fields(text))), file=file)
    print("</dataset>", file=file)
