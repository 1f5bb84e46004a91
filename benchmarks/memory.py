"""Measures a worker's memory during a long run in three languages.

The pages are generated from the prose of the given PDFs. One word in fifty is replaced by a random string, so that
the vocabulary never stops growing.
"""

import random
import string
import subprocess
import tempfile
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import psutil
from reportlab.pdfgen.canvas import Canvas

from benchmarks.common import CORPUS, find_pdfs, make_parser
from benchmarks.engine import extract_prose
from corpus.resources.spacy_models import DEFAULT_LANGUAGES

PAGES_PER_FILE, LINES_PER_PAGE, NEW_WORD_SHARE = 50, 40, 0.02


def write_pdf(file: Path, paragraphs: list[str], rng: random.Random) -> None:
    lines: list[str] = []
    while len(lines) < PAGES_PER_FILE * LINES_PER_PAGE:
        words = [
            "".join(rng.choices(string.ascii_lowercase, k=8)) if rng.random() < NEW_WORD_SHARE else word
            for word in rng.choice(paragraphs).split()
        ]
        lines += [*textwrap.wrap(" ".join(words), 85), ""]
    canvas = Canvas(str(file))
    for page in range(PAGES_PER_FILE):
        text = canvas.beginText(50, 780)
        text.textLines(lines[page * LINES_PER_PAGE : (page + 1) * LINES_PER_PAGE])
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--pages", type=int, default=30_000)
    arguments = parser.parse_args()
    prose, rng = extract_prose(find_pdfs(arguments.folders), 3_000_000), random.Random(0)
    pools = [[piece.text for piece in prose[code] if len(piece.text) > 200] for code in DEFAULT_LANGUAGES]
    pools = [pool for pool in pools if pool]
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(arguments.pages // PAGES_PER_FILE):
            write_pdf(Path(scratch, f"{number}.pdf"), pools[number % len(pools)], rng)
        run = psutil.Popen([*CORPUS, "run", scratch, "-o", f"{scratch}/out", "--sequential"], stderr=subprocess.DEVNULL)
        samples = []
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):  # A worker is two processes: the guarded child and its supervisor.
                samples.append(sum(process.memory_info().rss for process in [run, *run.children()]))
            time.sleep(0.1)
    tenth = len(samples) // 10
    peaks = [max(samples[start : start + tenth]) // 10**6 for start in range(0, 10 * tenth, tenth)]
    print("peak MB in each tenth of the run:", *peaks)


if __name__ == "__main__":
    main()
