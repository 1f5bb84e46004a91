"""Compares `corpus run` with the fastest baseline script on the same PDFs, including start-up.

The two take turns. A rerun with nothing to do and `corpus --help` are also timed.
"""

import tempfile
from pathlib import Path
from statistics import median

from benchmarks.common import CORPUS, find_pdfs, make_parser, run_baseline, run_corpus, time_command


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    files, corpus_times, baseline_times = find_pdfs(arguments.folders), [], []
    with tempfile.TemporaryDirectory() as scratch:
        time_command(*CORPUS, "run", files[0], "-o", Path(scratch, "warm"))  # This caches the models and kernels.
        for repeat in range(arguments.repeats):
            out = Path(scratch, str(repeat))
            timing, statistics = run_corpus(arguments.folders, out, "--no-ocr", "--workers", arguments.workers)
            baseline_timing, baseline = run_baseline("best", *files, "--processes", arguments.workers)
            corpus_times.append(timing.wall)
            baseline_times.append(baseline_timing.wall)
            print(f"corpus {timing.wall:.1f} s, baseline {baseline_timing.wall:.1f} s")
        print(f"{len(files)} PDFs, {statistics.pages:,} pages, {dict(statistics.statuses)}")
        token_ratio, speedup = statistics.tokens / baseline["tokens"], median(baseline_times) / median(corpus_times)
        print(f"tokens: corpus {statistics.tokens:,}, baseline {baseline['tokens']:,} ({token_ratio:.0%})")
        print(f"median: corpus {median(corpus_times):.1f} s, baseline {median(baseline_times):.1f} s: {speedup:.2f}x")
        print(f"rerun with nothing to do: {run_corpus(arguments.folders, out, '--no-ocr')[0].wall:.2f} s")
    print(f"corpus --help: {median(time_command(*CORPUS, '--help').wall for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
