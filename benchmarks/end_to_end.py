"""`corpus run` beside the best glue, in turns on the same PDFs, start-up included. Also the shortest commands."""

import tempfile
from pathlib import Path
from statistics import median

from benchmarks.common import CORPUS, parser_for, pdfs_in, run_corpus, run_peer, timed


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    files, ours, theirs = pdfs_in(arguments.folders), [], []
    with tempfile.TemporaryDirectory() as scratch:
        timed(*CORPUS, "run", files[0], "-o", Path(scratch, "warm"))  # models and kernels are fetched and made once
        for repeat in range(arguments.repeats):
            out = Path(scratch, str(repeat))
            timing, statistics = run_corpus(arguments.folders, out, "--no-ocr", "--workers", arguments.workers)
            peer_timing, peer = run_peer("best", *files, "--processes", arguments.workers)
            ours.append(timing.wall)
            theirs.append(peer_timing.wall)
            print(f"corpus {timing.wall:.1f} s, glue {peer_timing.wall:.1f} s")
        print(f"{len(files)} PDFs, {statistics.pages:,} pages, {dict(statistics.statuses)}")
        print(
            f"tokens: corpus {statistics.tokens:,}, glue {peer['tokens']:,} ({statistics.tokens / peer['tokens']:.0%})"
        )
        print(f"median: corpus {median(ours):.1f} s, glue {median(theirs):.1f} s: {median(theirs) / median(ours):.2f}x")
        print(f"rerun with nothing to do: {run_corpus(arguments.folders, out, '--no-ocr')[0].wall:.2f} s")
    print(f"corpus --help: {median(timed(*CORPUS, '--help').wall for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
