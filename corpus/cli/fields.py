"""`corpus fields`"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corpus.cli import options
from corpus.errors import UsageError

if TYPE_CHECKING:
    from corpus.model.document import Document
    from corpus.stages.fields.extraction import FieldResult

app = typer.Typer(
    help="Try a template on the documents of a dataset, without a new run.", rich_markup_mode=None, no_args_is_help=True
)


@app.command()
def explain(
    out: options.Dataset,
    source: Annotated[str, typer.Argument(metavar="DOCUMENT", help="A part of its path.")],
    templates: options.Templates = None,
) -> None:
    """Say why each field of a document got its value, or none."""
    document, outcomes = next(_filled(out, source, templates), (None, []))
    if document is None:
        raise UsageError(f"{out} has no document with {source!r} in its path.")
    print(document.source)
    fields = iter(document.fields)
    for outcome in outcomes:
        print(f"\n{outcome.name} [{outcome.item}]" + ("" if outcome.chosen else ": no value"))
        for own in [next(fields) for _ in outcome.chosen]:
            place = f"page {own.page}" if own.page else f"block {own.block}"
            print(f"  = {own.value}, from {own.text!r} ({place})" + (f"; REVIEW: {own.reason}" if own.review else ""))
        for note in outcome.notes:
            print(f"    {note}")
    if not outcomes:
        print(document.warnings[-1].message)


@app.command()
def score(
    out: options.Dataset,
    gold_file: Annotated[Path, typer.Argument(metavar="GOLD", exists=True, dir_okay=False, help="JSON lines.")],
    templates: options.Templates = None,
) -> None:
    """Compare a template's values with your own, field by field."""
    from corpus.stages.fields.score import count_matches, read_gold

    gold = {own.file: own for own in read_gold(gold_file)}
    counts: Counter[tuple[str, str]] = Counter()
    for document, _ in _filled(out, "", templates):
        parts = document.source.split("/")
        if name := next((own for k in range(len(parts)) if (own := "/".join(parts[k:])) in gold), None):
            counts += count_matches(gold.pop(name), document.fields)
    for absent in gold.values():
        typer.echo(f"{absent.file} is not in {out}, or failed; its fields count as missed.", err=True)
        counts += count_matches(absent, [])
    names = dict.fromkeys(name for name, _ in counts)
    for (_, fact), count in list(counts.items()):
        counts["all", fact] += count
    print(f"{'field':32}{'wanted':>7}{'found':>7}{'right':>7}{'F1':>7}{'unmarked':>10}{'of them wrong':>15}")
    for name in (*names, "all"):
        wanted, found, right, sure, wrong = (
            counts[name, own] for own in ("gold", "found", "correct", "unmarked", "unmarked_wrong")
        )
        print(f"{name:32}{wanted:7}{found:7}{right:7}{2 * right / (wanted + found or 1):7.3f}{sure:10}{wrong:15}")


def _filled(out: str, source: str, names: list[str] | None) -> Iterator[tuple["Document", list["FieldResult"]]]:
    from corpus.config import load_config
    from corpus.pipeline import find_providers
    from corpus.resources.records import Resources
    from corpus.stages.fields import FillFields
    from corpus.stages.fields.extraction import fill_fields
    from corpus.store.dataset import DatasetFolder
    from corpus.store.record import to_annotated_document
    from corpus.store.selection import Selection

    stage = FillFields(load_config("legal", {"fields.templates": names} if names else {}), Resources())
    with DatasetFolder.reading(out) as dataset:
        for provider in find_providers(stage):
            dataset.require(provider.name, "The template")
        records = Selection(dataset.parts(), source).records()
        for document in (to_annotated_document(record) for record in records if record.status == "ok"):
            yield document, fill_fields(document, stage.templates)
