import argparse
from pathlib import Path

from training.layout.web import generate

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Generate labelled PDFs with Chromium.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=800, help="the number of documents")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    generate(arguments.seed, arguments.count, arguments.folder)
