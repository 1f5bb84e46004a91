"""Trains the layout model on labelled PDFs, and stores its weights in the package.

Files whose path matches --hold-out are only scored. The name of a generated file starts with its family of designs.
"""

import argparse
import pickle
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from corpus.stages.layout.model.labels import Label
from corpus.stages.layout.model.network import STARTS_BLOCK, WEIGHTS_FILE, Weights, run_network
from training.layout.examples import Example, read_examples
from training.layout.fit import combine, fit

REAL_PAGE_COPIES = 5  # Real pages are few, so each is used this often, varied in different ways.
EPOCHS_PER_REPORT = 4
MIN_REPORTED_PHRASES = 20


def load_examples(file: Path, is_held_out: bool, cache: Path | None) -> list[Example]:
    cached = cache / f"{file.stem}-{file.stat().st_size}-{is_held_out}.pickle" if cache else None
    if cached and cached.exists():
        return list(pickle.loads(cached.read_bytes()))
    examples = list(read_examples(file, variety=0) if is_held_out else read_examples(file, REAL_PAGE_COPIES))
    if cached:
        cached.write_bytes(pickle.dumps(examples))
    return examples


def describe_scores(weights: Weights, examples: Sequence[Example]) -> str:
    """Return the F1 of each label over phrases, and the accuracy of the starts of blocks outside tables."""
    batch = combine(examples)
    logits = run_network(weights, batch.features, batch.graph).logits
    found, wanted = logits[batch.labels > 0, :STARTS_BLOCK].argmax(axis=1), batch.labels[batch.labels > 0]
    scores = []
    for label in Label:
        if (count := np.sum(wanted == label)) >= MIN_REPORTED_PHRASES:
            score = 2 * np.sum((found == label) & (wanted == label)) / (np.sum(found == label) + count)
            scores.append(f"{label.name.lower()} {score:.2f}")
    has_no_paragraphs = np.isin(batch.labels, (Label.TABLE_BODY, Label.TABLE_HEADER, Label.EQUATION))
    is_right = (logits[:, STARTS_BLOCK] > 0) == batch.links[:, 0]
    return f"{', '.join(scores)}; starts {is_right[(batch.links[:, 0] >= 0) & ~has_no_paragraphs].mean():.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", help="Labelled PDFs, or folders of them.")
    parser.add_argument("--hold-out", default="^$", help="A regular expression for the paths that are held out.")
    parser.add_argument("--epochs", type=int, default=11)
    parser.add_argument("--cache", type=Path, help="A folder for the features. Empty it when their code changes.")
    parser.add_argument("--out", type=Path, default=WEIGHTS_FILE)
    arguments = parser.parse_args()
    training: list[Example] = []
    held_out: defaultdict[str, list[Example]] = defaultdict(list)  # by folder
    for file in sorted(file for path in arguments.files for file in (path.glob("*.pdf") if path.is_dir() else [path])):
        is_held_out = bool(re.search(arguments.hold_out, str(file)))
        (held_out[file.parent.name] if is_held_out else training).extend(
            load_examples(file, is_held_out, arguments.cache)
        )
    print(f"{len(training):,} pages with {sum(len(example.labels) for example in training):,} phrases", flush=True)

    def report(epoch: int, weights: Weights) -> None:
        if (arguments.epochs - epoch) % EPOCHS_PER_REPORT == 0:
            for folder, examples in held_out.items():
                print(f"epoch {epoch}, {folder}: {describe_scores(weights, examples)}", flush=True)

    np.savez(arguments.out, allow_pickle=False, **fit(training, arguments.epochs, report))


if __name__ == "__main__":
    main()
