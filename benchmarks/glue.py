"""What a capable user would write in place of Corpus. It runs in the environment that `make peers` makes.

best       liteparse, pycld2 and a tuned nlp.pipe, in a process pool
plain      pdfminer.six, pycld2 and nlp.pipe as it comes
structure  liteparse alone, to Markdown
pipe       nlp.pipe alone, on the texts in a JSON file, at its best batch size

It skips tables and other languages, and writes nothing, all of which is in its favour.
"""

import argparse
import functools
import gc
import json
import logging
import multiprocessing
import os
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

LANGUAGES = ("en", "es", "it")
BATCH_SIZES = (16, 32, 64, 128, 256)


def load(folder: Path, tuned: bool) -> Any:
    import spacy

    nlp = spacy.load(folder)
    lookups = getattr(nlp.get_pipe("lemmatizer"), "lookups", None)
    if tuned and lookups is not None:  # the lemmatiser searches these lists for every new word
        table = lookups.get_table("lemma_index")
        table.update({part: frozenset(words) for part, words in table.items()})
    gc.freeze()
    return nlp


loaded = functools.cache(load)


@functools.cache
def liteparse() -> Any:
    from liteparse import LiteParse

    return LiteParse(
        output_format="markdown", ocr_enabled=False, image_mode="off", extract_links=False, num_workers=1, quiet=True
    )


def text_of(file: Path, stack: str) -> str:
    if stack != "plain":
        return str(liteparse().parse(str(file)).text)
    from pdfminer.high_level import extract_text

    logging.disable(logging.WARNING)
    return extract_text(file)


def count_tokens(stack: str, models: Path, file: Path) -> int:
    text = text_of(file, stack)
    if stack == "structure":
        return 0
    import pycld2

    paragraphs = [" ".join(part.replace("*", "").lstrip("# \n").split()) for part in text.split("\n\n")]
    paragraphs = [part if part.isprintable() else "".join(filter(str.isprintable, part)) for part in paragraphs]
    usual = pycld2.detect(" ".join(paragraphs), isPlainText=True)[2][0][1]
    by_language = defaultdict(list)
    for paragraph in paragraphs:
        if paragraph and not paragraph.startswith("|"):
            reliable, _, guesses = pycld2.detect(paragraph, isPlainText=True)
            by_language[guesses[0][1] if reliable else usual].append(paragraph)
    pipelines = {code: loaded(models / code, stack == "best") for code in LANGUAGES if code in by_language}
    return sum(len(doc) for code, nlp in pipelines.items() for doc in nlp.pipe(by_language[code], batch_size=64))


def best_pipe(models: Path, file: Path) -> dict[str, float]:
    """Picks the batch size on a sample, then times all texts on a freshly loaded pipeline."""

    def seconds(texts: list[str], size: int) -> float:
        nlp = load(models / file.stem, tuned=True)
        began = time.process_time()
        for _ in nlp.pipe(texts, batch_size=size):
            pass
        return time.process_time() - began

    texts = json.loads(file.read_text())
    size = min(BATCH_SIZES, key=lambda size: seconds(texts[:512], size))
    return {"batch_size": size, "seconds": seconds(texts, size)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stack", choices=["best", "plain", "structure", "pipe"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--models", type=Path, required=True)
    parser.add_argument("--processes", type=int, default=1)
    arguments = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", BLIS_NUM_THREADS="1")
    if arguments.stack == "pipe":
        print(json.dumps(best_pipe(arguments.models, *arguments.files)))
        return
    largest_first = sorted(arguments.files, key=lambda file: file.stat().st_size, reverse=True)
    pool = multiprocessing.get_context("fork").Pool(arguments.processes)
    counts = pool.imap_unordered(functools.partial(count_tokens, arguments.stack, arguments.models), largest_first)
    print(json.dumps({"tokens": sum(counts)}))
    pool.close()
    pool.join()


if __name__ == "__main__":
    main()
