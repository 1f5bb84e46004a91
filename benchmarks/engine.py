"""The array engine beside the best-tuned nlp.pipe, on the prose of some PDFs: CPU time, and agreement.

Both start with empty caches and after loading. The engine's time includes noun chunks and its Arrow
columns; spaCy's ends with its Docs.
"""

import json
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

import conllu
import numpy as np

from benchmarks.common import parser_for, pdfs_in, run_peer
from corpus.config import load_config
from corpus.pipeline import Pipeline
from corpus.resources.records import Resource, Resources
from corpus.resources.spacy_models import DEFAULT_LANGUAGES, available_models
from corpus.stages.annotate.annotator import Annotator
from corpus.stages.annotate.pieces import Piece, split_into_pieces
from corpus.stages.annotate.tables import TaggedText
from corpus.util.timing import StageTimer

ENGINES = ("arrays", "int8")


def prose_of(files: list[Path], characters: int) -> dict[str | None, list[Piece]]:
    """Up to about this many characters of each language, with each piece as a block of its own."""
    pipeline, sizes = Pipeline(load_config("structure"), Resources()), Counter[str | None]()
    found: defaultdict[str | None, list[Piece]] = defaultdict(list)
    for file in np.random.default_rng(0).permutation(np.array(files)):
        for _, _, text, language in split_into_pieces(pipeline.process_bytes(file.read_bytes(), str(file)).blocks):
            if sizes[language] < characters:
                found[language].append(Piece(len(found[language]), 0, text, language))
                sizes[language] += len(text)
    return found


def tag(pieces: list[Piece], models: Mapping[str, Resource], engine: str) -> tuple[TaggedText, float]:
    annotator = Annotator(models, engine)
    annotator.tag([pieces[0]._replace(text="A word.")], StageTimer())
    began = time.process_time()
    return annotator.tag(pieces, StageTimer()), time.process_time() - began


def agreement(ours: TaggedText, theirs: TaggedText) -> dict[str, float]:
    """For each column, the share of spaCy's tokens that the engine has too, with the same value."""
    shares = {}
    for name in theirs.tokens.column_names:
        keys = ("block", "start", name)
        a, b = (set(zip(*(side.tokens[key].to_pylist() for key in keys), strict=True)) for side in (ours, theirs))
        shares[name] = len(a & b) / len(b)
    return shares


def upos(file: Path, models: Mapping[str, Resource], engine: str) -> float:
    """The share of a treebank's words that get their gold tag, from its raw text. Its name starts with its language."""
    sentences, gold = conllu.parse(file.read_text("utf-8")), set()
    pieces = [Piece(number, 0, own.metadata["text"], file.name[:2]) for number, own in enumerate(sentences)]
    for piece, sentence in zip(pieces, sentences, strict=True):
        at = covered = 0
        for word in sentence:
            if isinstance(word["id"], int) and word["id"] <= covered:  # a part of a contraction, which has no place
                continue
            if isinstance(word["id"], tuple) and word["id"][1] == ".":
                continue
            at = piece.text.index(word["form"], at) + len(word["form"])
            if isinstance(word["id"], int):
                gold.add((piece.block, at - len(word["form"]), at, word["upos"]))
            else:
                covered = word["id"][2]
    tokens = tag(pieces, models, engine)[0].tokens
    found = zip(*(tokens[name].to_pylist() for name in ("block", "start", "end", "pos")), strict=True)
    return len(gold.intersection(found)) / len(gold)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--characters", type=int, default=1_000_000, help="of each language")
    parser.add_argument("--gold", type=Path, nargs="*", default=[], help="treebanks of Universal Dependencies")
    arguments = parser.parse_args()
    prose, models = prose_of(pdfs_in(arguments.folders), arguments.characters), available_models({})
    for language in filter(prose.__contains__, DEFAULT_LANGUAGES):
        with tempfile.TemporaryDirectory() as scratch:
            (file := Path(scratch, f"{language}.json")).write_text(json.dumps([p.text for p in prose[language]]))
            peer = run_peer("pipe", file)[1]
        reference = tag(prose[language], models, "spacy")[0]
        rate = len(reference.tokens) / peer["seconds"]
        print(f"{language}: {len(reference.tokens):,} tokens; nlp.pipe {rate:,.0f}/s (batch {peer['batch_size']})")
        for engine in ENGINES:
            ours, seconds = tag(prose[language], models, engine)
            shares = agreement(ours, reference)
            worst = min(shares, key=shares.__getitem__)
            print(
                f"  {ours.models[0].engine}: {len(ours.tokens) / seconds:,.0f}/s, {peer['seconds'] / seconds:.2f}x; "
                f"least agreement {shares[worst]:.3%} ({worst})"
            )
    for file in arguments.gold:
        print(file.name, *(f"{engine}: UPOS {upos(file, models, engine):.3%}" for engine in ENGINES))


if __name__ == "__main__":
    main()
