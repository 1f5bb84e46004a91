"""The command `corpus draw`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corpus.cli import options
from corpus.errors import DocumentError, UsageError

if TYPE_CHECKING:
    from corpus.config import Config
    from corpus.model.document import Document


def draw(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A PDF, or a scanned image (PNG, JPEG or TIFF).")],
    out: Annotated[
        Path, typer.Option("-o", "--out", metavar="FOLDER", help="The folder for the images, named NAME-PAGE.png.")
    ],
    pages: Annotated[str | None, typer.Option(metavar="1,4-6", help="The pages to draw.  [default: all]")] = None,
    find: Annotated[str | None, typer.Option(metavar="TEXT", help="Also highlight this text.")] = None,
    preset: options.Preset = "default",
    settings: options.Settings = None,
    pdf_engine: options.PdfEngine = None,
) -> None:
    """Draw the result of layout analysis on a document's pages.

    The images show the blocks, their kinds and reading order, and the cells of tables.
    """
    from corpus.config import pdf_password
    from corpus.view.draw import draw_pages
    from corpus.view.render import RENDERABLE_FORMATS

    # Annotation and the stages that depend on it do not change what is drawn.
    skipped = ["annotate.enabled=false", "fields.templates=[]", "stages=[]"]
    config = options.ConfigOptions(preset, [*(settings or []), *skipped], pdf_engine=pdf_engine).load()
    try:
        data = file.read_bytes()
        document = _analyse(file, data, config)
        if document.mime not in RENDERABLE_FORMATS or not document.pages:
            raise UsageError(f"{file} is {document.mime}. Only PDFs and scanned images can be drawn.")
        numbers = _parse_page_numbers(pages or f"1-{document.pages}", document.pages)
        out.mkdir(parents=True, exist_ok=True)
        for page, image in draw_pages(data, document, numbers, find, pdf_password()):
            image.save(target := out / f"{file.stem}-{page}.png")
            print(target)
    except DocumentError as error:
        raise UsageError(f"{file} {error.message}") from None
    except OSError as error:
        raise UsageError(str(error)) from None


def _analyse(file: Path, data: bytes, config: "Config") -> "Document":
    from corpus.config import pdf_password
    from corpus.pipeline import Pipeline
    from corpus.runs.observer import Observer
    from corpus.runs.resources import collect_resources

    resources = collect_resources(config, Observer(), download_ocr=file.suffix.lower() != ".pdf")
    document = Pipeline(config, resources).process_bytes(data, str(file), pdf_password())
    if document.error:
        raise UsageError(document.error.message)
    return document


def _parse_page_numbers(text: str, count: int) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        span = re.fullmatch(r" *(\d+) *(?:- *(\d+) *)?", part)
        if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]) <= count:
            raise UsageError(f"--pages takes numbers and ranges from 1 to {count}, such as 1,4-6, but got {part!r}.")
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
    return numbers
