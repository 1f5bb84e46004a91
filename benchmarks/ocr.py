"""Word accuracy and CPU time on pages made into scans, beside OCRmyPDF (which must be installed, with its languages).

Pages of prose are drawn at 200 dpi, skewed by up to 2 degrees, blurred, and given noise and JPEG's artefacts.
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

from benchmarks.common import run_corpus, timed
from corpus.resources.ocr_data import LANGUAGES

DPI = 200
LEAST_CHARACTERS = 1500  # of a page


def scanned(page: pypdfium2.PdfPage, chance: random.Random, noise: float) -> Image.Image:
    image = page.render(DPI / 72, grayscale=True).to_pil()
    image = image.rotate(chance.uniform(-2, 2), Image.Resampling.BICUBIC, fillcolor=255)
    levels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.5))) * 0.85 + 20
    levels += np.random.default_rng(chance.getrandbits(32)).normal(0, noise, levels.shape)
    Image.fromarray(levels.clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), "JPEG", quality=70)
    return Image.open(file)


def make_pages(files: Sequence[Path], count: int, seed: int, noise: float, folder: Path) -> None:
    """Each page as it is in `text`, and as a scan in `scans`; all scans together in `all.pdf`."""
    chance = random.Random(seed)
    documents = [pypdfium2.PdfDocument(file) for file in files]
    pages = [
        (pdf, k) for pdf in documents for k in range(len(pdf)) if _is_prose(pdf[k].get_textpage().get_text_range())
    ]
    images = []
    for name in ("text", "scans"):
        (folder / name).mkdir()
    for number, (pdf, index) in enumerate(chance.sample(pages, count)):
        single = pypdfium2.PdfDocument.new()
        single.import_pages(pdf, [index])
        single.save(folder / "text" / f"{number:03}.pdf")
        images.append(scanned(pdf[index], chance, noise))
        images[-1].save(folder / "scans" / f"{number:03}.pdf", resolution=DPI, quality=90)
    images[0].save(folder / "all.pdf", save_all=True, append_images=images[1:], resolution=DPI, quality=90)


def _is_prose(text: str) -> bool:
    return len(text) > LEAST_CHARACTERS and sum(map(str.isalpha, text)) > 0.75 * len(text)


def load_words(source: Path, out: Path, *options: str) -> tuple[float, list[list[str]], list[list[str]]]:
    """The CPU time, and for each page its words, and those that it had before correction."""
    timing, _ = run_corpus([source], out, "--config", "structure", "--sequential", *options)
    after, before = [], []
    for row in pyarrow.dataset.dataset(out / "documents").to_table().sort_by("source").to_pylist():
        texts = [block["text"] for block in row["blocks"]]
        after.append(re.findall(r"\w+", " ".join(texts).lower()))
        for change in reversed(row["corrections"]):
            text = texts[change["block"]]
            texts[change["block"]] = text[: change["start"]] + change["original"] + text[change["end"] :]
        before.append(re.findall(r"\w+", " ".join(texts).lower()))
    return timing.cpu, after, before


def errors_in(wanted: list[str], found: list[str]) -> int:
    """The words that are missing, or those that are too many. Their order is layout's, and is measured there."""
    return max((Counter(wanted) - Counter(found)).total(), (Counter(found) - Counter(wanted)).total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("language", choices=LANGUAGES)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--noise", type=float, default=12, help="its standard deviation, in grey levels")
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, files = Path(scratch), sorted(file for own in arguments.folders for file in own.rglob("*.pdf"))
        make_pages(files, arguments.pages, arguments.seed, arguments.noise, folder)
        _, wanted, _ = load_words(folder / "text", folder / "gold", "--no-ocr")
        cpu, *found = load_words(folder / "scans", folder / "read")
        print(f"corpus: {cpu:.1f} s of CPU")
        total = sum(map(len, wanted))
        for name, pages in zip(("after correction", "before"), found, strict=True):
            errors = sum(map(errors_in, wanted, pages))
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
            peer = timed("ocrmypdf", *options, folder / "all.pdf", folder / "peer.pdf")
            print(f"OCRmyPDF: {peer.cpu:.1f} s of CPU")


if __name__ == "__main__":
    main()
