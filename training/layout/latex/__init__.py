"""Generates labelled articles, books, theses, manuals and slides with pdfLaTeX.

It needs these Debian packages: texlive-latex-base, texlive-latex-recommended, texlive-latex-extra,
texlive-fonts-recommended, texlive-publishers and lmodern.

families    the document classes and designs
writer      the state of one document, its colours and its prose
preamble    fonts, margins, headings and running heads; macros.tex has the macros that all documents share
maths       formulas and displayed equations
blocks      headings, lists, theorems, code, references and contents
drawings    plots, diagrams and pictures
tables      tables
floats      figures and tables with their captions and notes
titles      the title blocks of articles
slides      slides
documents   puts the blocks in order
"""

import logging
import subprocess
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from training.layout.latex.documents import write_document
from training.layout.latex.families import FAMILIES
from training.layout.latex.writer import Writer

TIMEOUT = 60  # seconds; a document takes less than one
_COMMAND = ("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "document.tex")


def generate(seed: int, count: int, folder: Path) -> None:
    """Write `count` documents. One that LaTeX rejects is logged and left out, since its labels may be wrong."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        random = Random(f"{seed} {number}")
        [name] = random.choices(list(FAMILIES), [family.weight for family in FAMILIES.values()])
        target = folder / f"{name}--{number}.pdf"
        with TemporaryDirectory() as scratch:
            Path(scratch, "document.tex").write_text(write_document(Writer(random, FAMILIES[name])), encoding="utf-8")
            result = subprocess.run(_COMMAND, cwd=scratch, capture_output=True, timeout=TIMEOUT, check=False)
            if result.returncode:
                error = result.stdout.decode(errors="replace").partition("\n!")[2][:400]
                logging.getLogger(__name__).warning("%s is left out. LaTeX says:%s", target.name, error)
            else:
                target.write_bytes(Path(scratch, "document.pdf").read_bytes())
