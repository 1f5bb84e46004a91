"""Measures accuracy and CPU time on real scans, beside plain Tesseract with the same language data.

Each scan is an image named LANGUAGE-FAMILY--NAME, such as en-book--p12.tif, beside its transcription NAME.txt.
Tesseract is told the language, and Corpus is not. Accuracy is the F1 of a page's words, without case or order.
Both sides run in this process, and neither is charged for loading its models.
"""

import argparse
import os
import re
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from corpus.config import load_config
from corpus.model.document import Document
from corpus.pipeline import Pipeline
from corpus.resources.ocr_data import LANGUAGES
from corpus.runs.observer import Observer
from corpus.runs.resources import collect_resources

CLEAN_ACCURACY = 0.97  # A page counts as clean print if plain Tesseract reaches this.


class Reading(NamedTuple):
    words: Counter[str]
    seconds: float


class PageResult(NamedTuple):
    gold: Counter[str]
    corpus: Reading
    uncorrected: Counter[str]
    doubted: Counter[str]
    tesseract: Reading


def count_words(text: str) -> Counter[str]:
    joined = re.sub(r"[-¬‐]\s*\n\s*(?=[a-zà-ú])", "", unicodedata.normalize("NFKC", text))
    return Counter(re.findall(r"\w+", joined.casefold()))


def select_numbers(words: Counter[str]) -> Counter[str]:
    return Counter({word: number for word, number in words.items() if any(map(str.isdigit, word))})


def compute_f1(gold: Counter[str], found: Counter[str]) -> float:
    return 2 * (gold & found).total() / max(gold.total() + found.total(), 1)


def undo_corrections(document: Document) -> str:
    texts = [block.text for block in document.blocks]
    for block, start, end, _, original in reversed(document.corrections):
        texts[block] = texts[block][:start] + original + texts[block][end:]
    return "\n".join(texts)


def measure_page(file: Path, pipeline: Pipeline, load_tesseract: Callable[[str], Any]) -> PageResult:
    began = time.process_time()
    document = pipeline.process_bytes(file.read_bytes(), file.name)
    seconds = time.process_time() - began
    corpus = Reading(count_words("\n".join(block.text for block in document.blocks)), seconds)
    doubted = " ".join(block.text[start:end] for block in document.blocks for start, end in block.doubts)
    api, began = load_tesseract(LANGUAGES[file.name.partition("-")[0]]), time.process_time()
    api.SetImageFile(str(file))
    tesseract = Reading(count_words(api.GetUTF8Text()), time.process_time() - began)
    gold = count_words(file.with_suffix(".txt").read_text())
    return PageResult(gold, corpus, count_words(undo_corrections(document)), count_words(doubted), tesseract)


def print_row(name: str, pages: Sequence[PageResult]) -> list[float]:
    """Print the figures for some pages, and return their three accuracies. Numbers are counted over all the pages."""
    readings = [(page.corpus.words, page.uncorrected, page.tesseract.words) for page in pages]
    golds = [page.gold for page in pages]
    accuracies = [fmean(map(compute_f1, golds, found)) for found in zip(*readings, strict=True)]
    numbers = [compute_f1(pool_numbers(golds), pool_numbers(found)) for found in list(zip(*readings, strict=True))[::2]]
    seconds = fmean(page.corpus.seconds for page in pages), fmean(page.tesseract.seconds for page in pages)
    figures = [*(f"{figure:.3f}" for figure in accuracies + numbers), *(f"{figure:.2f}" for figure in seconds)]
    print(f"| {name} | {len(pages)} | {' | '.join(figures)} |")
    return accuracies


def pool_numbers(pages: Sequence[Counter[str]]) -> Counter[str]:
    return Counter({f"{k} {word}": n for k, words in enumerate(pages) for word, n in select_numbers(words).items()})


def print_report(families: dict[str, list[PageResult]]) -> None:
    print("| scans | pages | words | uncorrected | Tesseract | numbers | Tesseract | CPU s a page | Tesseract |")
    means = zip(*[print_row(name, pages) for name, pages in families.items()], strict=True)
    pages = [page for family in families.values() for page in family]
    by_quality = defaultdict(list)
    for page in pages:
        by_quality["clean" if compute_f1(page.gold, page.tesseract.words) >= CLEAN_ACCURACY else "hard"].append(page)
    for name, group in (*by_quality.items(), ("all", pages)):
        print_row(name, group)
    print("Mean of the families (Corpus, uncorrected, Tesseract):", *(f"{fmean(mean):.3f}" for mean in means))
    loss = max(compute_f1(page.gold, page.tesseract.words) - compute_f1(page.gold, page.corpus.words) for page in pages)
    print(f"Largest loss to Tesseract on one page: {loss:.3f}")
    found, doubted = pool_numbers([page.corpus.words for page in pages]), pool_numbers([page.doubted for page in pages])
    wrong = found - pool_numbers([page.gold for page in pages])
    print(f"Of {found.total()} numbers, {doubted.total()} are marked as doubtful.", end=" ")
    print(f"Of the {wrong.total()} that are not in the transcription, {(wrong & doubted).total()} are.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="Measure only the files whose names match.")
    arguments = parser.parse_args()
    files = sorted(f for f in arguments.folder.iterdir() if f.suffix != ".txt" and re.search(arguments.only, f.name))
    config = load_config("structure", {})
    resources = collect_resources(config, Observer(), download_ocr=True)
    assert resources.ocr_data
    pipeline = Pipeline(config, resources)
    os.environ["OMP_THREAD_LIMIT"] = "1"  # Tesseract reads this on import. Corpus sets it too.
    import tesserocr

    load_tesseract = cache(partial(tesserocr.PyTessBaseAPI, str(resources.ocr_data.folder)))
    for file in {file.name.partition("--")[0]: file for file in files}.values():  # This loads the models.
        pipeline.process_bytes(file.read_bytes(), file.name)
    families = defaultdict(list)
    for file in files:
        families[file.name.partition("--")[0]].append(measure_page(file, pipeline, load_tesseract))
    print_report(families)


if __name__ == "__main__":
    main()
