"""`corpus draw`"""

import re
from pathlib import Path
from typing import Annotated

import typer

from corpus.cli import options
from corpus.errors import DocumentError, UsageError


def draw(
    file: Annotated[Path, typer.Argument(metavar="PDF")],
    out: Annotated[Path, typer.Option("-o", "--out", metavar="FOLDER", help="Gets NAME-PAGE.png for each page.")],
    pages: Annotated[str | None, typer.Option(metavar="1,4-6", help="Which pages.  [default: all]")] = None,
    find: Annotated[str | None, typer.Option(metavar="TEXT", help="Also light up this text.")] = None,
    preset: options.Preset = "default",
    settings: options.Settings = None,
    pdf_engine: options.PdfEngine = None,
) -> None:
    """Draw the blocks, their kinds and order, and the cells of tables on the pages of a PDF."""
    config = options.configure(preset, settings, None, pdf_engine, None)
    from corpus.model.document import Document
    from corpus.pipeline import Pipeline
    from corpus.resources.ocr_data import ocr_models
    from corpus.util.timing import StageTimer
    from corpus.view.draw import drawn_pages

    document = Document(str(file))
    try:
        data = file.read_bytes()
        Pipeline(config, ocr_models(config), options.password()).pieces(document, data, StageTimer())
        if not document.pages:
            raise UsageError(f"{file} is not a PDF.")
        wanted = _page_numbers(pages or f"1-{document.pages}", document.pages)
        out.mkdir(parents=True, exist_ok=True)
        for page, image in drawn_pages(data, document, wanted, find, options.password()):
            image.save(target := out / f"{file.stem}-{page}.png")
            print(target)
    except DocumentError as error:
        raise UsageError(f"{file} {error.message}") from None
    except OSError as error:
        raise UsageError(str(error)) from None


def _page_numbers(text: str, count: int) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        span = re.fullmatch(r" *(\d+) *(?:- *(\d+) *)?", part)
        if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]) <= count:
            raise UsageError(f"--pages takes numbers and ranges from 1 to {count}, such as 1,4-6; not {part!r}.")
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
    return numbers
