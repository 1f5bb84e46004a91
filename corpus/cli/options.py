"""The options that the commands which process documents have in common."""

import os
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from corpus.errors import UsageError

if TYPE_CHECKING:
    from corpus.config import Config

Inputs = Annotated[list[str], Argument(metavar="INPUT...", help="Files, folders (searched in depth), globs or URIs.")]
Out = Annotated[str, Option("-o", "--out", metavar="OUT", help="The folder or URI of the dataset.")]
Dataset = Annotated[str, Argument(metavar="OUT", help="The folder or URI of a dataset.")]
SourceFilter = Annotated[str, Option("--source", metavar="TEXT", help="Only documents with this in their path.")]
LanguageFilter = Annotated[
    list[str] | None, Option("--language", metavar="CODE", help="Only documents in this language. Repeatable.")
]
Preset = Annotated[
    str,
    Option("--config", metavar="PRESET|FILE", help="default, structure, financial, scholarly, legal, or a TOML file."),
]
Settings = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one setting. Repeatable.")]
Workers = Annotated[int | None, Option(min=1, metavar="N", help="Use Ray, with N workers.")]
Sequential = Annotated[bool, Option("--sequential", help="Use one worker, and no Ray.")]
Address = Annotated[str | None, Option(metavar="RAY", help="Join a running cluster: its head's HOST:PORT, or auto.")]
Language = Annotated[str | None, Option(metavar="CODE", help="Take all text to be in this language.")]
PdfEngine = Annotated[Literal["pdfium", "pdfminer"] | None, Option(help="What reads PDFs.  [default: pdfium]")]
Templates = Annotated[
    list[str] | None,
    Option("--template", metavar="NAME|FILE", help="Fields to fill: deed-es, contract-en, or your own. Repeatable."),
]
NoOcr = Annotated[bool, Option("--no-ocr", help="Report the pages that need OCR, and do not read them.")]
Correct = Annotated[bool, Option("--correct", help="Correct the spelling of all text, not only of OCR.")]
RetryFailed = Annotated[bool, Option("--retry-failed", help="Also redo the inputs that failed or were skipped.")]


def password() -> str | None:
    """From the environment, since a command line is there for every user of the machine to read."""
    return os.environ.get("CORPUS_PDF_PASSWORD")


def check_sequential(sequential: bool, workers: int | None, address: str | None) -> None:
    if sequential and (workers or address):
        raise UsageError(f"Give --sequential or {'--workers' if workers else '--address'}, not both.")


def configure(
    preset: str,
    settings: list[str] | None,
    language: str | None,
    pdf_engine: str | None,
    workers: int | None,
    no_ocr: bool = False,
    correct: bool = False,
    templates: list[str] | None = None,
) -> "Config":
    from corpus.config import load_config, parse_override

    named: dict[str, object] = {"language": language, "read.pdf_engine": pdf_engine, "run.workers": workers}
    named |= {"ocr.enabled": False if no_ocr else None, "correct.text": "all" if correct else None}
    named["fields.templates"] = templates or None
    overrides = dict(map(parse_override, settings or []))
    return load_config(preset, overrides | {key: value for key, value in named.items() if value is not None})
