"""Measures the CPU time per page without annotation, for Corpus, liteparse, and PDFium's parsing alone.

Each command's time on one small PDF counts as its start-up time, and is subtracted from its time on all the PDFs.
"""

import tempfile
import time
from pathlib import Path
from statistics import median

import pypdfium2

from benchmarks.common import ROOT, find_pdfs, make_parser, run_baseline, run_corpus


def time_pdfium(files: list[Path]) -> float:
    began = time.process_time()
    for file in files:
        with pypdfium2.PdfDocument(file) as pdf:
            for page in pdf:
                page.get_textpage().close()
                page.close()
    return time.process_time() - began


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    small, files, rounds = [ROOT / "examples" / "documents"], find_pdfs(arguments.folders), []
    for _ in range(arguments.repeats):
        with tempfile.TemporaryDirectory() as scratch:
            options = ("--config", "structure", "--sequential", "--no-ocr")
            startup = run_corpus(small, Path(scratch, "small"), *options)[0].cpu
            timing, statistics = run_corpus(arguments.folders, Path(scratch, "all"), *options)
        peer_startup, peer = (run_baseline("structure", *pdfs)[0].cpu for pdfs in (find_pdfs(small), files))
        rounds.append((timing.cpu - startup, peer - peer_startup, time_pdfium(files), startup, peer_startup))
    ours, theirs, pdfium, startup, peer_startup = map(median, zip(*rounds, strict=True))
    scale = 1000 / statistics.pages  # converts total seconds to milliseconds per page
    print(f"CPU ms per page: corpus {ours * scale:.2f}, liteparse {theirs * scale:.2f}, PDFium {pdfium * scale:.2f}")
    print(f"ratio {theirs / ours:.2f}x; start-up: corpus {startup:.2f} s, liteparse {peer_startup:.2f} s")


if __name__ == "__main__":
    main()
