"""Measures word accuracy and CPU time on simulated scans, and compares the time with OCRmyPDF's.

Pages of prose are rendered at 200 dpi, skewed by up to 2 degrees, blurred, and given noise and JPEG artefacts.
OCRmyPDF must be installed, with the data for the language.
"""

import argparse
import io
import random
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow.dataset
import pypdfium2
from PIL import Image, ImageFilter

from benchmarks.common import run_corpus, time_command
from corpus.resources.ocr_data import LANGUAGES

DPI = 200
MIN_CHARACTERS = 1500  # for a page to count as prose


def simulate_scan(page: pypdfium2.PdfPage, rng: random.Random, noise: float) -> Image.Image:
    image = page.render(DPI / 72, grayscale=True).to_pil()
    image = image.rotate(rng.uniform(-2, 2), Image.Resampling.BICUBIC, fillcolor=255)
    levels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.5))) * 0.85 + 20
    levels += np.random.default_rng(rng.getrandbits(32)).normal(0, noise, levels.shape)
    Image.fromarray(levels.clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), "JPEG", quality=70)
    return Image.open(file)


def make_pages(files: Sequence[Path], count: int, seed: int, noise: float, folder: Path) -> None:
    """Write each chosen page unchanged to `text/` and as a scan to `scans/`. Write all the scans to `all.pdf`."""
    rng = random.Random(seed)
    documents = [pypdfium2.PdfDocument(file) for file in files]
    pages = [
        (pdf, index)
        for pdf in documents
        for index in range(len(pdf))
        if _is_prose(pdf[index].get_textpage().get_text_range())
    ]
    images = []
    for name in ("text", "scans"):
        (folder / name).mkdir()
    for number, (pdf, index) in enumerate(rng.sample(pages, count)):
        single = pypdfium2.PdfDocument.new()
        single.import_pages(pdf, [index])
        single.save(folder / "text" / f"{number:03}.pdf")
        images.append(simulate_scan(pdf[index], rng, noise))
        images[-1].save(folder / "scans" / f"{number:03}.pdf", resolution=DPI, quality=90)
    images[0].save(folder / "all.pdf", save_all=True, append_images=images[1:], resolution=DPI, quality=90)


def _is_prose(text: str) -> bool:
    return len(text) > MIN_CHARACTERS and sum(map(str.isalpha, text)) > 0.75 * len(text)


def read_words(source: Path, out: Path, *options: str) -> tuple[float, list[list[str]], list[list[str]]]:
    """Run Corpus. Return the CPU time, each page's words after spelling correction, and its words before it."""
    timing, _ = run_corpus([source], out, "--config", "structure", "--sequential", *options)
    after, before = [], []
    for row in pyarrow.dataset.dataset(out / "documents").to_table().sort_by("source").to_pylist():
        texts = [block["text"] for block in row["blocks"]]
        after.append(re.findall(r"\w+", " ".join(texts).lower()))
        for correction in reversed(row["corrections"]):
            text = texts[correction["block"]]
            texts[correction["block"]] = (
                text[: correction["start"]] + correction["original"] + text[correction["end"] :]
            )
        before.append(re.findall(r"\w+", " ".join(texts).lower()))
    return timing.cpu, after, before


def count_errors(gold: list[str], found: list[str]) -> int:
    """Count the missing or the extra words, whichever are more. Word order is measured by the quality benchmark."""
    return max((Counter(gold) - Counter(found)).total(), (Counter(found) - Counter(gold)).total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("language", choices=LANGUAGES)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--noise", type=float, default=12, help="Standard deviation of the noise, in grey levels.")
    parser.add_argument("--no-peer", action="store_true", help="Do not run OCRmyPDF.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, files = Path(scratch), sorted(file for source in arguments.folders for file in source.rglob("*.pdf"))
        make_pages(files, arguments.pages, arguments.seed, arguments.noise, folder)
        _, gold, _ = read_words(folder / "text", folder / "gold", "--no-ocr")
        cpu, *found = read_words(folder / "scans", folder / "read")
        print(f"corpus: {cpu:.1f} s of CPU")
        total = sum(map(len, gold))
        for name, pages in zip(("after correction", "before"), found, strict=True):
            errors = sum(map(count_errors, gold, pages))
            print(f"  {name}: {errors} errors in {total:,} words, accuracy {1 - errors / total:.4f}")
        if not arguments.no_peer:
            options = [
                "-q",
                "--jobs=1",
                "--deskew",
                "--output-type=pdf",
                "--optimize=0",
                "-l",
                LANGUAGES[arguments.language],
            ]
            peer = time_command("ocrmypdf", *options, folder / "all.pdf", folder / "peer.pdf")
            print(f"OCRmyPDF: {peer.cpu:.1f} s of CPU")


if __name__ == "__main__":
    main()
