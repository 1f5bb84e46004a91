"""The baseline script: what a capable user would write instead of using Corpus.

It runs in the environment that `make peers` creates, with one of these stacks:

best       liteparse, pycld2 and a tuned nlp.pipe, in a process pool
plain      pdfminer.six, pycld2 and nlp.pipe without tuning
records    pycld2 and a tuned nlp.pipe, in a process pool, on the `text` of each line of a JSONL file
structure  liteparse alone, to Markdown
pipe       nlp.pipe alone, on the texts in a JSON file, at its best batch size

It skips tables and other languages, and writes nothing. All of this makes the comparison favour the baseline.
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
RECORDS_PER_JOB = 500


def load_pipeline(folder: Path, tuned: bool) -> Any:
    import spacy

    nlp = spacy.load(folder)
    lookups = getattr(nlp.get_pipe("lemmatizer"), "lookups", None)
    if tuned and lookups is not None:  # The lemmatiser searches these lists for every new word, and sets are faster.
        table = lookups.get_table("lemma_index")
        table.update({part: frozenset(words) for part, words in table.items()})
    gc.freeze()
    return nlp


load_cached_pipeline = functools.cache(load_pipeline)


@functools.cache
def make_liteparse() -> Any:
    from liteparse import LiteParse

    return LiteParse(
        output_format="markdown", ocr_enabled=False, image_mode="off", extract_links=False, num_workers=1, quiet=True
    )


def read_text(file: Path, stack: str) -> str:
    if stack != "plain":
        return str(make_liteparse().parse(str(file)).text)
    from pdfminer.high_level import extract_text

    logging.disable(logging.WARNING)
    return extract_text(file)


def count_tokens(stack: str, models: Path, job: Path | list[str]) -> int:
    """A job is a PDF, or some lines of a JSONL file."""
    text = read_text(job, stack) if isinstance(job, Path) else "\n\n".join(json.loads(line)["text"] for line in job)
    if stack == "structure":
        return 0
    import pycld2

    paragraphs = [" ".join(part.replace("*", "").lstrip("# \n").split()) for part in text.split("\n\n")]
    paragraphs = [part if part.isprintable() else "".join(filter(str.isprintable, part)) for part in paragraphs]
    main_language = pycld2.detect(" ".join(paragraphs), isPlainText=True)[2][0][1]
    by_language = defaultdict(list)
    for paragraph in paragraphs:
        if paragraph and not paragraph.startswith("|"):
            reliable, _, guesses = pycld2.detect(paragraph, isPlainText=True)
            by_language[guesses[0][1] if reliable else main_language].append(paragraph)
    pipelines = {
        code: load_cached_pipeline(models / code, stack != "plain") for code in LANGUAGES if code in by_language
    }
    return sum(len(doc) for code, nlp in pipelines.items() for doc in nlp.pipe(by_language[code], batch_size=64))


def time_best_pipe(models: Path, file: Path) -> dict[str, float]:
    """Choose the batch size on a sample, then time all texts on a freshly loaded pipeline."""

    def time_pipe(texts: list[str], size: int) -> float:
        nlp = load_pipeline(models / file.stem, tuned=True)
        began = time.process_time()
        for _ in nlp.pipe(texts, batch_size=size):
            pass
        return time.process_time() - began

    texts = json.loads(file.read_text())
    size = min(BATCH_SIZES, key=lambda size: time_pipe(texts[:512], size))
    return {"batch_size": size, "seconds": time_pipe(texts, size)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stack", choices=["best", "plain", "records", "structure", "pipe"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--models", type=Path, required=True)
    parser.add_argument("--processes", type=int, default=1)
    arguments = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", BLIS_NUM_THREADS="1")
    if arguments.stack == "pipe":
        print(json.dumps(time_best_pipe(arguments.models, *arguments.files)))
        return
    jobs = sorted(arguments.files, key=lambda file: file.stat().st_size, reverse=True)
    if arguments.stack == "records":
        lines = [line for file in jobs for line in file.read_text().splitlines()]
        jobs = [lines[first : first + RECORDS_PER_JOB] for first in range(0, len(lines), RECORDS_PER_JOB)]
    pool = multiprocessing.get_context("fork").Pool(arguments.processes)
    counts = pool.imap_unordered(functools.partial(count_tokens, arguments.stack, arguments.models), jobs)
    print(json.dumps({"tokens": sum(counts)}))
    pool.close()
    pool.join()


if __name__ == "__main__":
    main()
