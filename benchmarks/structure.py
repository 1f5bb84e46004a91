"""CPU time a page for structure alone: Corpus, liteparse, and PDFium doing nothing but parse.

Start-up is each command's time on one small PDF, and is taken off its time on all.
"""

import tempfile
import time
from pathlib import Path
from statistics import median

import pypdfium2

from benchmarks.common import ROOT, parser_for, pdfs_in, run_corpus, run_peer


def pdfium_floor(files: list[Path]) -> float:
    began = time.process_time()
    for file in files:
        with pypdfium2.PdfDocument(file) as pdf:
            for page in pdf:
                page.get_textpage().close()
                page.close()
    return time.process_time() - began


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    small, files, rounds = [ROOT / "examples" / "documents"], pdfs_in(arguments.folders), []
    for _ in range(arguments.repeats):
        with tempfile.TemporaryDirectory() as scratch:
            options = ("--config", "structure", "--sequential", "--no-ocr")
            start = run_corpus(small, Path(scratch, "small"), *options)[0].cpu
            timing, statistics = run_corpus(arguments.folders, Path(scratch, "all"), *options)
        peer_start, peer = (run_peer("structure", *own)[0].cpu for own in (pdfs_in(small), files))
        rounds.append((timing.cpu - start, peer - peer_start, pdfium_floor(files), start, peer_start))
    ours, theirs, floor, start, peer_start = map(median, zip(*rounds, strict=True))
    ms = 1000 / statistics.pages
    print(f"CPU ms a page: corpus {ours * ms:.2f}, liteparse {theirs * ms:.2f}, PDFium {floor * ms:.2f}")
    print(f"ratio {theirs / ours:.2f}x; start-up: corpus {start:.2f} s, liteparse {peer_start:.2f} s")


if __name__ == "__main__":
    main()
