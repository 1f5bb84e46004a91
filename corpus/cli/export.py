"""`corpus export` and `corpus schema`"""

import time
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from corpus.cli import options
from corpus.cli.words import count
from corpus.errors import UsageError
from corpus.export.formats import NAMES


def export(
    out: options.Dataset,
    name: Annotated[str, Option("--format", "-f", metavar="F", help=", ".join(NAMES) + ".")],
    destination: Annotated[str, Option("-o", "--out", metavar="DEST", help="A folder on this machine.")],
    source: options.SourceFilter = "",
    languages: options.LanguageFilter = None,
    tables: Annotated[
        list[str] | None,
        Option("--table", metavar="NAME", help="Of parquet, csv and xlsx: only this table, such as cells. Repeatable."),
    ] = None,
    group_by: Annotated[
        str | None, Option(metavar="folder|KEY", help="Of jsonld: collections, by folder or by a key of the metadata.")
    ] = None,
    workers: Annotated[int | None, Option(min=1, metavar="N", help="Processes.  [default: by the size]")] = None,
) -> None:
    """Write a dataset in the format of another tool."""
    if "://" in destination:
        raise UsageError(f"{destination} is a URI. Exports go into a folder on this machine.")
    from corpus.export import folder
    from corpus.store.dataset import Dataset
    from corpus.store.selection import Selection

    began, place = time.monotonic(), Path(destination).expanduser()
    with Dataset.reading(out) as dataset:
        chosen = Selection(dataset.parts(), source, languages or ())
        done = folder.export(dataset, chosen, name, place, tables or (), group_by, workers)
    seconds = time.monotonic() - began
    print(f"{count(done.documents, 'document')} in {count(done.files, 'file')}, in {seconds:.1f} s: {place}")
    if done.left_out:
        print(f"Left out: {done.left_out:,} that failed, were skipped, or have nothing that {name} holds.")


def schema(name: Annotated[Literal["json", "xml"], Argument(metavar="json|xml")]) -> None:
    """Print the JSON Schema of the formats json and jsonl, or the XSD of xml."""
    from corpus.export.schemas import json_schema, xsd

    print(json_schema() if name == "json" else xsd(), end="")
