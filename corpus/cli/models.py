"""`corpus models`"""

import re
from typing import Annotated

import typer

from corpus.errors import UsageError

app = typer.Typer(
    help="List, add and remove the spaCy pipelines of languages, and the data for OCR.", rich_markup_mode=None
)
Languages = Annotated[list[str], typer.Argument(metavar="CODE...", help="Languages, such as de or pt; or ocr.")]


@app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_models()


@app.command("list")
def list_models() -> None:
    """Show the pipeline of each language, with its licence."""
    from corpus.resources.ocr_data import OCR, find_ocr_data
    from corpus.resources.spacy_models import OFFICIAL_MODELS, available_models, missing_default_languages

    models = available_models({})
    for language, model in models.items():
        print(f"{language:<4}{model.name:<28}{model.licence:<20}{model.folder}")
    for language in missing_default_languages(models, None):
        print(f"{language:<4}{OFFICIAL_MODELS[language]:<28}(fetched by the first run that annotates)")
    data = find_ocr_data()
    print(
        f"{OCR:<4}{data.name:<28}{data.licence:<20}{data.folder}" if data else f"{OCR:<32}(fetched for the first scan)"
    )
    print("`corpus models add CODE` fetches:", *sorted(OFFICIAL_MODELS.keys() - models.keys()))


@app.command()
def add(
    languages: Languages,
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="PIPELINE", help="A folder, an installed package, or an official name."),
    ] = None,
) -> None:
    """Fetch the official pipeline of each language, or use the one given."""
    from corpus.cli.progress import ProgressDisplay
    from corpus.resources.ocr_data import OCR, add_ocr_data
    from corpus.resources.records import Resources
    from corpus.resources.spacy_models import add_model
    from corpus.runs.kernels import compile_kernels

    with ProgressDisplay() as display:
        for language in _checked(languages):
            model = (
                add_ocr_data(display.on_downloading)
                if language == OCR
                else add_model(language, source, display.on_downloading)
            )
            display.on_downloaded(language, model)
            compile_kernels(Resources(pipelines={} if language == OCR else {language: model}), display.on_compiling)


@app.command()
def remove(languages: Languages) -> None:
    """Delete pipelines from the cache. Those languages then get tokens and sentences alone."""
    from corpus.resources.spacy_models import remove_model

    for language in _checked(languages):
        if not remove_model(language):
            raise UsageError(f"The cache has no pipeline for {language}.")
        print(f"Removed {language}.")


def _checked(languages: list[str]) -> list[str]:
    for language in languages:
        if not re.fullmatch("[A-Za-z]{2,3}", language):
            raise UsageError(f"{language!r} is not a language code such as de or pt. A pipeline goes after --from.")
    return [language.lower() for language in languages]
