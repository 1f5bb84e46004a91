"""Compares `corpus run` with the fastest baseline script, including start-up. The two take turns.

There are three jobs: all the PDFs, one PDF of a few pages, and the PDFs' distinct sentences as JSONL records. A rerun
with nothing to do and `corpus --help` are also timed.
"""

import json
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import corpus
from actors.capacity import cores
from benchmarks.common import CORPUS, find_pdfs, make_parser, run_baseline, time_command

RECORD_COUNT = 29_000
RECORD_LENGTHS = range(30, 400)  # characters
FEW_PAGES = range(3, 7)
SHORT_JOB_REPEATS = 9


def compare(name: str, stack: str, files: Sequence[Path], scratch: Path, repeats: int, options: Sequence[str]) -> Path:
    """Print the median times of both, and return the last dataset."""
    corpus_times, baseline_times = [], []
    for repeat in range(repeats):
        out = scratch / f"{stack}-{len(files)}-{repeat}"
        corpus_times.append(time_command(*CORPUS, "run", *files, "-o", out, "--no-ocr", *options).wall)
        timing, baseline = run_baseline(stack, *files, "--processes", cores())
        baseline_times.append(timing.wall)
    tokens = sum(document["token_count"] for document in corpus.open(out))
    ours, theirs = median(corpus_times), median(baseline_times)
    print(f"{name}: Corpus {ours:.2f} s, baseline {theirs:.2f} s: {theirs / ours:.2f}x")
    print(f"  tokens: Corpus {tokens:,}, baseline {baseline['tokens']:,}", flush=True)
    return out


def write_records(documents: Sequence[corpus.Document], file: Path) -> int:
    sentences = {
        sentence.text
        for document in documents
        if document.language in ("en", "es", "it")
        for sentence in document.sentences
        if len(sentence.text) in RECORD_LENGTHS
    }
    chosen = random.Random(0).sample(sorted(sentences), min(RECORD_COUNT, len(sentences)))
    file.write_text("".join(json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(chosen)))
    return len(chosen)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--set", action="append", default=[], help="A setting for Corpus, as for `corpus run`.")
    arguments = parser.parse_args()
    files, options = find_pdfs(arguments.folders), [f"--set={setting}" for setting in arguments.set]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        time_command(*CORPUS, "run", *files, "-o", scratch / "warm", "--no-ocr", *options)  # This fills the caches.
        out = compare(f"{len(files)} PDFs", "best", files, scratch, arguments.repeats, options)
        rerun = time_command(*CORPUS, "run", *files, "-o", out, "--no-ocr", *options)
        documents = list(corpus.open(out))
        count = write_records(documents, records := scratch / "records.jsonl")
        compare(f"{count:,} records", "records", [records], scratch, arguments.repeats, options)
        short = [doc for doc in documents if doc.pages in FEW_PAGES and doc.language == "en"]
        if short:
            typical = sorted(short, key=lambda doc: doc["token_count"])[len(short) // 2]
            compare(
                f"one PDF of {typical.pages} pages", "best", [Path(typical.source)], scratch, SHORT_JOB_REPEATS, options
            )
    print(f"rerun of the PDFs with nothing to do: {rerun.wall:.2f} s")
    print(f"corpus --help: {median(time_command(*CORPUS, '--help').wall for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
