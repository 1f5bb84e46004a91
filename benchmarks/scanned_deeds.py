"""Prints text documents and scans them at 150 dpi, with skew, blur, noise and a stamp on each page.

FOLDER has the texts and their gold.jsonl. OUT gets the scans and a matching gold.jsonl, for `corpus fields score`.
"""

import argparse
import io
import json
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pypdfium2
from PIL import Image, ImageChops, ImageDraw, ImageFilter
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate

DPI = 150
MAX_SKEW = 2.0  # degrees
NOISE = 8  # grey levels
STAMP_COLOUR, STAMP_SIDE = (70, 80, 190), 230
STYLE = ParagraphStyle("body", fontName="Times-Roman", fontSize=12, leading=17, spaceAfter=9)


def print_text(text: str) -> list[Image.Image]:
    paragraphs = [Paragraph(escape(part.strip()).replace("\n", "<br/>"), STYLE) for part in text.split("\n\n")]
    SimpleDocTemplate(file := io.BytesIO()).build(paragraphs)
    return [page.render(DPI / 72).to_pil().convert("RGB") for page in pypdfium2.PdfDocument(file.getvalue())]


def scan(page: Image.Image, chance: np.random.Generator) -> Image.Image:
    stamp = Image.new("RGB", page.size, "white")
    left, top = (chance.uniform(0, side - STAMP_SIDE) for side in page.size)
    draw = ImageDraw.Draw(stamp)
    draw.ellipse((left, top, left + STAMP_SIDE, top + STAMP_SIDE), outline=STAMP_COLOUR, width=4)
    draw.text((left + STAMP_SIDE / 2, top + STAMP_SIDE / 2), "NOTARIA", STAMP_COLOUR, anchor="mm", font_size=36)
    skew = chance.uniform(-MAX_SKEW, MAX_SKEW)
    page = ImageChops.multiply(page, stamp).rotate(skew, Image.Resampling.BICUBIC, fillcolor="white")
    levels = np.asarray(page.filter(ImageFilter.GaussianBlur(0.5))) + chance.normal(0, NOISE, (*page.size[::-1], 1))
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    arguments, chance = parser.parse_args(), np.random.default_rng(0)
    arguments.out.mkdir(parents=True)
    with (arguments.out / "gold.jsonl").open("w") as out:
        for gold in map(json.loads, (arguments.folder / "gold.jsonl").read_text().splitlines()):
            text_file = arguments.folder / gold["file"]
            first, *others = (scan(page, chance) for page in print_text(text_file.read_text()))
            name = f"{text_file.stem}.pdf"
            first.save(arguments.out / name, save_all=True, append_images=others, resolution=DPI)
            print(json.dumps(gold | {"file": name}), file=out)


if __name__ == "__main__":
    main()
