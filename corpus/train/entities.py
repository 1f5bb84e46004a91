"""Trains a recogniser for domain-specific entities with spaCy, using an architecture that the array engine can run."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from corpus.errors import UsageError
from corpus.train.common import TrainingScore, read_text_file, split_examples

BATCH_SIZE, DROPOUT = 8, 0.2
# By default, training runs for enough epochs to make about this many updates, within the limits on epochs.
TARGET_UPDATES = 300
MIN_EPOCHS, MAX_EPOCHS = 8, 30
_MODEL_CONFIG = {
    "@architectures": "spacy.TransitionBasedParser.v2", "state_type": "ner", "extra_state_tokens": False,
    "hidden_width": 64, "maxout_pieces": 2, "use_upper": True,
    "tok2vec": {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {
            "@architectures": "spacy.MultiHashEmbed.v2", "width": 96, "attrs": ["NORM", "PREFIX", "SUFFIX", "SHAPE"],
            "rows": [5000, 1000, 2500, 2500], "include_static_vectors": False,
        },
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2", "width": 96, "depth": 2, "window_size": 1,
            "maxout_pieces": 3,
        },
    },
}  # fmt: skip


def train_entities(
    files: Sequence[Path], language: str, out: Path, epochs: int | None, report_loss: Callable[[int, float], None]
) -> TrainingScore:
    """Train the recogniser, and score whole entities on the held-out sentences or documents.

    `report_loss` is called after each epoch with its number and its loss.
    """
    spacy.util.fix_random_seed(0)
    try:
        nlp = spacy.blank(language)
    except ImportError:
        raise UsageError(f"spaCy has no tokeniser for the language {language!r}.") from None
    docs = [doc for file in files for doc in _read_docs(file, nlp)]
    if not any(doc.ents for doc in docs):
        raise UsageError(f"There are no labelled entities in {', '.join(map(str, files))}.")
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs if len(doc)]
    training, held_out = split_examples(examples, "sentences")
    nlp.add_pipe("ner", config={"model": _MODEL_CONFIG})
    optimiser, rng = nlp.initialize(lambda: training), random.Random(0)
    batches_per_epoch = math.ceil(len(training) / BATCH_SIZE)
    epochs = epochs or min(max(TARGET_UPDATES // batches_per_epoch, MIN_EPOCHS), MAX_EPOCHS)
    for epoch in range(1, epochs + 1):
        losses: dict[str, float] = {}
        for batch in spacy.util.minibatch(rng.sample(training, len(training)), BATCH_SIZE):
            nlp.update(batch, drop=DROPOUT, sgd=optimiser, losses=losses)
        report_loss(epoch, losses["ner"])
    nlp.meta |= {"name": out.name, "version": "1"}
    out.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(out)
    gold = _count_entities([example.reference for example in held_out])
    predicted = _count_entities(list(nlp.pipe(example.text for example in held_out)))
    return TrainingScore.of(gold, predicted, len(training), len(held_out))


def _count_entities(docs: Sequence[Any]) -> Counter[tuple[int, int, int, str]]:
    return Counter(
        (index, span.start_char, span.end_char, span.label_) for index, doc in enumerate(docs) for span in doc.ents
    )


def _read_docs(file: Path, nlp: Any) -> list[Any]:
    if file.suffix.lower() != ".spacy":
        return list(_read_iob(file, nlp))
    try:
        return list(DocBin().from_disk(file).get_docs(nlp.vocab))
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {file} as spaCy's DocBin: {error}") from None


def _read_iob(file: Path, nlp: Any) -> Iterator[Any]:
    """Yield a Doc for each sentence. A line holds a token first and its IOB tag last. An empty line ends a sentence."""
    words: list[str] = []
    tags: list[str] = []
    for number, line in enumerate([*read_text_file(file).split("\n"), ""], 1):
        fields = line.strip().split("\t") if "\t" in line else line.split()
        if line.startswith(("# ", "-DOCSTART-")) and not (len(fields) == 2 and fields[1][:2] in ("O", "B-", "I-")):
            continue
        if any(fields):
            tag = fields[-1].strip()
            tag = tag[:1].upper() + tag[1:]
            if len(fields) < 2 or not (tag == "O" or (tag[:2] in ("B-", "I-") and tag[2:])):
                raise UsageError(
                    f"{file}, line {number}: the last column is {fields[-1]!r}, and not O, B-LABEL or I-LABEL."
                )
            words.append(fields[0])
            tags.append(tag)
        elif words:
            # Space the words as in real text, which has no space before a comma or after an elision such as "l'".
            spaces = [
                following[0] not in ".,;:!?)" and word[-1] not in "('’"
                for word, following in zip(words, [*words[1:], "."], strict=True)
            ]
            # An entity that starts with an I- tag gets a B- tag, as spaCy requires.
            iob = [
                "B" + tag[1:] if tag[0] == "I" and tag[1:] != previous[1:] else tag
                for previous, tag in pairwise(["O", *tags])
            ]
            yield Doc(nlp.vocab, words=words, spaces=spaces, ents=iob)
            words, tags = [], []
