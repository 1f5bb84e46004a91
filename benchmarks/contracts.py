"""Repeats a published experiment: 200 contracts of 75 to 100 pages, sequentially and in parallel.

Each file is a different random selection of the given contracts, concatenated. The sequential baseline is
pdfminer.six with spaCy. It is timed on a sample, and the time is scaled by the number of pages.
"""

import random
import tempfile
from pathlib import Path

import pypdfium2

from benchmarks.common import CORPUS, find_pdfs, make_parser, run_baseline, time_command
from corpus.bench.trial import run_trial
from corpus.config import load_config
from corpus.runs.request import RunRequest

PAGE_RANGE = (75, 100)


def concatenate_pdfs(sources: list[Path], target: Path, rng: random.Random) -> int:
    """Write a PDF made of randomly chosen sources, and return its number of pages."""
    pages = rng.randint(*PAGE_RANGE)
    with pypdfium2.PdfDocument.new() as combined:
        while len(combined) < pages:
            with pypdfium2.PdfDocument(rng.choice(sources)) as source:
                combined.import_pages(source, list(range(min(len(source), pages - len(combined)))))
        combined.save(target)
    return pages


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--contracts", type=int, default=200)
    parser.add_argument("--sample", type=int, default=8, help="Number of files on which to time the baseline.")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--report", type=Path, help="Only run `corpus bench`, and write its report to this folder.")
    arguments = parser.parse_args()
    sources, rng = find_pdfs(arguments.folders), random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        (inputs := Path(scratch, "inputs")).mkdir()
        files = [inputs / f"{number:03}.pdf" for number in range(arguments.contracts)]
        pages = [concatenate_pdfs(sources, file, rng) for file in files]
        print(f"{len(files)} contracts, {sum(pages):,} pages, from {len(sources)} files")
        if arguments.report:
            print(time_command(*CORPUS, "bench", inputs, "-o", arguments.report).output)
            return

        # The first file is also timed alone, so that the time to load the model is not scaled by the pages.
        one_file, sample_time = (run_baseline("plain", *files[:count])[0].wall for count in (1, arguments.sample + 1))
        baseline = one_file + (sample_time - one_file) * sum(pages[1:]) / sum(pages[1 : arguments.sample + 1])
        measured = f"{arguments.sample + 1} files in {sample_time:.0f} s"
        print(f"pdfminer.six + spaCy, sequential: {baseline:,.0f} s (from {measured})")
        steady = []
        for workers in (None, arguments.workers):
            (folder := Path(scratch, f"run-{workers}")).mkdir()
            config = load_config(overrides={"run.workers": workers})
            trial = run_trial(RunRequest([str(inputs)], str(folder / "out"), config, sequential=not workers), folder)
            steady.append(trial.steady_seconds(workers or 1))
            tokens = sum(report.row.token_count for report in trial.reports if report.row)
            print(
                f"corpus, {workers or 'no'} Ray workers: {trial.seconds:.0f} s, {1 - trial.seconds / baseline:.1%} less"
            )
        print(f"{tokens:,} tokens; steady state {steady[0]:.0f} s and {steady[1]:.0f} s: {steady[0] / steady[1]:.2f}x")


if __name__ == "__main__":
    main()
