"""The array engine beside the best-tuned nlp.pipe, on the prose of some PDFs: CPU time, and agreement.

Both start with empty caches and after loading. The engine's time includes noun chunks and its Arrow
columns; spaCy's ends with its Docs.
"""

import json
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from benchmarks.common import parser_for, pdfs_in, run_peer
from corpus.clock import Clock
from corpus.config import Config
from corpus.document import Document
from corpus.errors import DocumentError
from corpus.models import Model
from corpus.nlp.annotator import Annotator
from corpus.nlp.models import DEFAULT_LANGUAGES, available_models
from corpus.nlp.pieces import Piece
from corpus.nlp.tables import Tagged
from corpus.pipeline import Pipeline


def prose_of(files: list[Path], characters: int) -> dict[str | None, list[Piece]]:
    """Up to about this many characters of each language, with each piece as a block of its own."""
    pipeline, sizes = Pipeline(Config(), {}), Counter[str | None]()
    found: defaultdict[str | None, list[Piece]] = defaultdict(list)
    for file in np.random.default_rng(0).permutation(np.array(files)):
        with suppress(DocumentError):
            for _, _, text, language in pipeline.pieces(Document(str(file)), file.read_bytes(), Clock()):
                if sizes[language] < characters:
                    found[language].append(Piece(len(found[language]), 0, text, language))
                    sizes[language] += len(text)
    return found


def tag(pieces: list[Piece], models: Mapping[str, Model], engine: str) -> tuple[Tagged, float]:
    annotator = Annotator(models, engine)
    annotator.tag([pieces[0]._replace(text="A word.")], Clock())
    began = time.process_time()
    return annotator.tag(pieces, Clock()), time.process_time() - began


def agreement(ours: Tagged, theirs: Tagged) -> dict[str, float]:
    """For each column, the share of spaCy's tokens that the engine has too, with the same value."""
    shares = {}
    for name in theirs.tokens.column_names:
        keys = ("block", "start", name)
        a, b = (set(zip(*(side.tokens[key].to_pylist() for key in keys), strict=True)) for side in (ours, theirs))
        shares[name] = len(a & b) / len(b)
    return shares


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--characters", type=int, default=1_000_000, help="of each language")
    arguments = parser.parse_args()
    prose, models = prose_of(pdfs_in(arguments.folders), arguments.characters), available_models({})
    for language in filter(prose.__contains__, DEFAULT_LANGUAGES):
        ours, seconds = tag(prose[language], models, "arrays")
        with tempfile.TemporaryDirectory() as scratch:
            (file := Path(scratch, f"{language}.json")).write_text(json.dumps([p.text for p in prose[language]]))
            peer = run_peer("pipe", file)[1]
        shares, tokens = agreement(ours, tag(prose[language], models, "spacy")[0]), len(ours.tokens)
        worst = min(shares, key=shares.__getitem__)
        print(
            f"{language}: {tokens:,} tokens; engine {tokens / seconds:,.0f}/s, "
            f"nlp.pipe {tokens / peer['seconds']:,.0f}/s (batch {peer['batch_size']}): "
            f"{peer['seconds'] / seconds:.2f}x; least agreement {shares[worst]:.4%} ({worst})"
        )


if __name__ == "__main__":
    main()
