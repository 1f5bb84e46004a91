"""A worker's memory over a long run in three languages.

The pages are set from the prose of the given PDFs, with one word in fifty replaced by a made-up one, so that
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

from benchmarks.common import CORPUS, parser_for, pdfs_in
from benchmarks.engine import prose_of
from corpus.resources.spacy_models import DEFAULT_LANGUAGES

PAGES_A_FILE, LINES_A_PAGE, NEW_WORDS = 50, 40, 0.02


def write_pdf(file: Path, paragraphs: list[str], chance: random.Random) -> None:
    lines: list[str] = []
    while len(lines) < PAGES_A_FILE * LINES_A_PAGE:
        words = [
            "".join(chance.choices(string.ascii_lowercase, k=8)) if chance.random() < NEW_WORDS else word
            for word in chance.choice(paragraphs).split()
        ]
        lines += [*textwrap.wrap(" ".join(words), 85), ""]
    canvas = Canvas(str(file))
    for page in range(PAGES_A_FILE):
        text = canvas.beginText(50, 780)
        text.textLines(lines[page * LINES_A_PAGE : (page + 1) * LINES_A_PAGE])
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--pages", type=int, default=30_000)
    arguments = parser.parse_args()
    prose, chance = prose_of(pdfs_in(arguments.folders), 3_000_000), random.Random(0)
    pools = [[piece.text for piece in prose[code] if len(piece.text) > 200] for code in DEFAULT_LANGUAGES]
    pools = [pool for pool in pools if pool]
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(arguments.pages // PAGES_A_FILE):
            write_pdf(Path(scratch, f"{number}.pdf"), pools[number % len(pools)], chance)
        run = psutil.Popen([*CORPUS, "run", scratch, "-o", f"{scratch}/out", "--sequential"], stderr=subprocess.DEVNULL)
        samples = []
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):  # both halves of the worker: the guarded process and its supervisor
                samples.append(sum(process.memory_info().rss for process in [run, *run.children()]))
            time.sleep(0.1)
    tenth = len(samples) // 10
    peaks = [max(samples[start : start + tenth]) // 10**6 for start in range(0, 10 * tenth, tenth)]
    print("peak MB in each tenth of the run:", *peaks)


if __name__ == "__main__":
    main()
