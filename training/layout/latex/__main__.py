from argparse import ArgumentParser
from pathlib import Path

from training.layout.latex import generate

parser = ArgumentParser(description="Generate labelled PDFs with pdfLaTeX.")
parser.add_argument("folder", type=Path)
parser.add_argument("--count", type=int, default=700, help="Number of documents.")
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()
generate(arguments.seed, arguments.count, arguments.folder)
