"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import typer

from corpus.cli import bench, draw, export, fields, models, run, search, serve, status, submit, tables, train, view
from corpus.cli.exit_status import report_errors

app = typer.Typer(
    help="Turn a heap of documents into one annotated, queryable Parquet dataset.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(run.run)
app.command()(status.status)
app.command()(export.export)
app.command()(export.schema)
app.command()(search.search)
app.command()(view.view)
app.command()(serve.serve)
app.command()(serve.worker)
app.command()(serve.send)
app.command()(tables.tables)
app.command()(draw.draw)
app.command()(bench.bench)
app.add_typer(submit.app, name="submit")
app.add_typer(models.app, name="models")
app.add_typer(fields.app, name="fields")
app.add_typer(train.app, name="train")


def _show_version(wanted: bool) -> None:
    if wanted:
        from corpus import __version__

        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    pass


def main() -> None:
    with report_errors():
        app(prog_name="corpus")
