"""`corpus train`"""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from corpus.cli import options

if TYPE_CHECKING:
    from corpus.train.common import TrainingScore

app = typer.Typer(help="Train a model on your own labelled data.", rich_markup_mode=None, no_args_is_help=True)
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", exists=True, dir_okay=False, help="The labelled data.")]
Folder = Annotated[Path, typer.Option("-o", "--out", metavar="FOLDER", file_okay=False, help="Where the model goes.")]


@app.command()
def entities(
    files: Files,
    out: Folder,
    language: Annotated[str, typer.Option(metavar="CODE", help="The language of the data.")],
    rounds: Annotated[int | None, typer.Option(min=1, help="Over the data.  [default: 8 to 30, by its size]")] = None,
) -> None:
    """A recogniser of your field's entities, from IOB columns or spaCy's .spacy files."""
    from corpus.train.entities import train_entities

    def report(number: int, loss: float) -> None:
        typer.echo(f"Round {number}: loss {loss:,.1f}", err=True)

    _show(
        train_entities(files, language.lower(), out, rounds, report),
        "sentences",
        f"annotate.entities.{language.lower()}",
        out,
    )


@app.command()
def references(files: Files, out: Folder) -> None:
    """A parser of references, from AnyStyle's XML (as `corpus train samples` writes it) or GROBID's TEI."""
    from corpus.train.references import train_references
    from corpus.train.tagged import read_tagged_references

    _show(
        train_references([own for file in files for own in read_tagged_references(file)], out),
        "references",
        "scholarly.references",
        out,
    )


@app.command()
def roles(files: Files, out: Folder) -> None:
    """A model of what each block of an article is, from the table that `corpus train samples` writes."""
    from corpus.train.roles import train_roles

    _show(train_roles(files, out), "articles", "scholarly.roles", out)


@app.command()
def samples(
    model: Annotated[Literal["references", "roles"], typer.Argument(help="The model to be trained.")],
    out: options.Dataset,
    source: options.SourceFilter = "",
) -> None:
    """Print what a scholarly run found, for you to correct and to train on."""
    from corpus.store.dataset import DatasetFolder
    from corpus.store.selection import Selection
    from corpus.train.references import write_reference_samples
    from corpus.train.roles import write_role_samples

    with DatasetFolder.reading(out) as dataset:
        dataset.require("scholarly", "A sample")
        settings = dataset.settings()
        articles = ((record.source, record.blocks) for record in Selection(dataset.parts(), source).records())
        if model == "roles":
            write_role_samples(articles, sys.stdout)
        else:
            texts = (block.text for _, blocks in articles for block in blocks if block.kind == "reference")
            write_reference_samples(texts, settings.get("scholarly.references"), sys.stdout)


def _show(score: "TrainingScore", what: str, setting: str, out: Path) -> None:
    print(f"Trained on {score.training_count:,} {what}. On {score.held_out_count:,} held back: ", end="")
    print(f"precision {score.precision:.3f}, recall {score.recall:.3f}, F1 {score.f1:.3f}.")
    print(f"To use it, add: --set {shlex.quote(f'{setting}={out}')}")
