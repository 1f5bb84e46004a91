"""Repeats a published experiment: 200 contracts of 75 to 100 pages, sequentially and in parallel.

Each file is a different draw of the given contracts, bound together. The sequential system to beat is
pdfminer.six with spaCy, timed on a sample and scaled by pages.
"""

import random
import tempfile
from pathlib import Path

import pypdfium2

from benchmarks.common import CORPUS, parser_for, pdfs_in, run_peer, timed
from corpus.bench.trial import run_trial
from corpus.config import load_config
from corpus.runs.request import RunRequest

PAGES = (75, 100)


def bind(sources: list[Path], target: Path, chance: random.Random) -> int:
    pages = chance.randint(*PAGES)
    with pypdfium2.PdfDocument.new() as bound:
        while len(bound) < pages:
            with pypdfium2.PdfDocument(chance.choice(sources)) as source:
                bound.import_pages(source, list(range(min(len(source), pages - len(bound)))))
        bound.save(target)
    return pages


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--contracts", type=int, default=200)
    parser.add_argument("--sample", type=int, default=8, help="files for the sequential pdfminer.six stack")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--report", type=Path, help="only run `corpus bench` on the contracts, into this folder")
    arguments = parser.parse_args()
    sources, chance = pdfs_in(arguments.folders), random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        (heap := Path(scratch, "heap")).mkdir()
        files = [heap / f"{number:03}.pdf" for number in range(arguments.contracts)]
        pages = [bind(sources, file, chance) for file in files]
        print(f"{len(files)} contracts, {sum(pages):,} pages, from {len(sources)} files")
        if arguments.report:
            print(timed(*CORPUS, "bench", heap, "-o", arguments.report).output)
            return

        # One file more and then one alone, so that loading the model is not scaled with the pages.
        one, more = (run_peer("plain", *files[:count])[0].wall for count in (1, arguments.sample + 1))
        plain = one + (more - one) * sum(pages[1:]) / sum(pages[1 : arguments.sample + 1])
        print(f"pdfminer.six + spaCy, sequential: {plain:,.0f} s (from {arguments.sample + 1} files in {more:.0f} s)")
        steady = []
        for workers in (None, arguments.workers):
            (folder := Path(scratch, f"run-{workers}")).mkdir()
            config = load_config(overrides={"run.workers": workers})
            trial = run_trial(RunRequest([str(heap)], str(folder / "out"), config, sequential=not workers), folder)
            steady.append(trial.steady_seconds(workers or 1))
            tokens = sum(step.row.token_count for step in trial.reports if step.row)
            print(f"corpus, {workers or 'no'} Ray workers: {trial.seconds:.0f} s, {1 - trial.seconds / plain:.1%} less")
        print(f"{tokens:,} tokens; steady state {steady[0]:.0f} s and {steady[1]:.0f} s: {steady[0] / steady[1]:.2f}x")


if __name__ == "__main__":
    main()
