"""Trains a recogniser of a field's own entities with spaCy, in the shape that the array engine runs."""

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
from corpus.train.common import Score, parted, text_in

BATCH, DROPOUT = 8, 0.2
LEAST_UPDATES, MOST_ROUNDS = 300, 30
_MODEL = {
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
    files: Sequence[Path], language: str, out: Path, rounds: int | None, report: Callable[[int, float], None]
) -> Score:
    """Scores whole entities on the sentences, or documents, held back."""
    spacy.util.fix_random_seed(0)
    try:
        nlp = spacy.blank(language)
    except ImportError:
        raise UsageError(f"spaCy has no tokeniser for the language {language!r}.") from None
    docs = [doc for file in files for doc in _read(file, nlp)]
    if not any(doc.ents for doc in docs):
        raise UsageError(f"There is no entity in {', '.join(map(str, files))}.")
    training, held = parted([Example(nlp.make_doc(doc.text), doc) for doc in docs if len(doc)], "sentences")
    nlp.add_pipe("ner", config={"model": _MODEL})
    optimiser, chance = nlp.initialize(lambda: training), random.Random(0)
    batches = -(-len(training) // BATCH)
    for number in range(1, (rounds or min(max(LEAST_UPDATES // batches, 8), MOST_ROUNDS)) + 1):
        losses: dict[str, float] = {}
        for batch in spacy.util.minibatch(chance.sample(training, len(training)), BATCH):
            nlp.update(batch, drop=DROPOUT, sgd=optimiser, losses=losses)
        report(number, losses["ner"])
    nlp.meta |= {"name": out.name, "version": "1"}
    out.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(out)
    wanted = _entities([example.reference for example in held])
    return Score.of(wanted, _entities(list(nlp.pipe(example.text for example in held))), len(training), len(held))


def _entities(docs: Sequence[Any]) -> Counter[tuple[int, int, int, str]]:
    return Counter((k, span.start_char, span.end_char, span.label_) for k, doc in enumerate(docs) for span in doc.ents)


def _read(file: Path, nlp: Any) -> list[Any]:
    if file.suffix.lower() != ".spacy":
        return list(_from_columns(file, nlp))
    try:
        return list(DocBin().from_disk(file).get_docs(nlp.vocab))
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {file} as spaCy's DocBin: {error}") from None


def _from_columns(file: Path, nlp: Any) -> Iterator[Any]:
    """A token a line, with its IOB tag last; an empty line after each sentence."""
    words: list[str] = []
    tags: list[str] = []
    for number, line in enumerate([*text_in(file).split("\n"), ""], 1):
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
            # As text has them: the pipeline will not see a space before a comma, or after an elision.
            spaces = [
                following[0] not in ".,;:!?)" and word[-1] not in "('’"
                for word, following in zip(words, [*words[1:], "."], strict=True)
            ]
            iob = [
                "B" + tag[1:] if tag[0] == "I" and tag[1:] != before[1:] else tag
                for before, tag in pairwise(["O", *tags])
            ]
            yield Doc(nlp.vocab, words=words, spaces=spaces, ents=iob)
            words, tags = [], []
