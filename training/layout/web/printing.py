"""Prints random documents with one Chromium process."""

import shutil
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

from training.layout.web.families import FAMILIES, Family
from training.layout.web.furniture import Furniture
from training.layout.web.theme import Theme
from training.layout.web.writer import Writer

_BASE_CSS = """
*{box-sizing:border-box} body{margin:0;font-kerning:none;font-variant-ligatures:none;hyphenate-character:"-"}
section{position:relative;contain:strict;break-after:page} svg,img{display:block} sup{line-height:0;font-size:.65em}
div{overflow-wrap:break-word} td{overflow-wrap:normal}
figure{margin:0} figure,tr{break-inside:avoid} table{border-collapse:collapse} td{text-indent:0} em{font-style:inherit}
"""
# OCR finds neither drawings nor font styles.
_OCR_CSS = """
*{font-weight:400!important;font-style:normal!important;text-decoration:none!important;font-family:inherit!important;
background:none!important;border-color:transparent!important} img,svg :not(text){visibility:hidden}
"""


def generate(seed: int, count: int, folder: Path) -> None:
    """Write `count` documents into the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    names = [name for name, family in FAMILIES.items() for _ in range(family.weight)]
    with sync_playwright() as playwright:
        # Without hinting, glyphs have the same widths as in a word processor's PDF.
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--font-render-hinting=none"]
        )
        page = browser.new_context(java_script_enabled=False, offline=True).new_page()
        for number in range(count):
            name = names[number % len(names)]
            page.set_content(write_document(FAMILIES[name], Random(f"{seed} {number}")))
            page.pdf(path=folder / f"{name}--{number}.pdf", prefer_css_page_size=True, print_background=True)


def write_document(family: Family, random: Random) -> str:
    theme = Theme(random, family.look)
    writer = Writer(theme)
    furniture = Furniture(writer)
    first = 1 if random.random() < 0.35 else random.randint(2, random.choice([9, 40, 300]))
    sections = []
    for number in range(first, first + random.randint(2, 6)):
        writer.page_number = number
        parts = [furniture.write(number), family.write_page(writer, family.content, number == 1)]
        sections.append(f"<section>{''.join(parts if furniture.is_drawn_first else parts[::-1])}</section>")
    css = (
        f"@page{{size:{theme.width}pt {theme.height}pt;margin:0}}{_BASE_CSS}{_OCR_CSS if theme.look.is_ocr else ''}"
        f"section{{width:{theme.width}pt;height:{theme.height - 1}pt}}"
        f"body{{font:{theme.size}pt/{theme.leading:.2f} '{theme.font}'}}"
    )
    return f"<!DOCTYPE html><style>{css}</style>{''.join(sections)}"
