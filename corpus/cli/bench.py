"""The command `corpus bench`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corpus.cli import options
from corpus.errors import RunError, UsageError

if TYPE_CHECKING:
    from corpus.bench.report import Report

SAMPLE_SECONDS_PER_WORKER = 8.0  # The default sample holds this much work for each worker.


@options.with_option_groups
def bench(
    inputs: options.Inputs,
    out: Annotated[Path, typer.Option("-o", "--out", metavar="REPORT", help="The folder for the report.")],
    config_options: options.ConfigOptions,
    workers: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Try up to N workers.  [default: as many as the cores and memory allow]"),
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(
            min=0.1,
            metavar="S",
            help=f"Size of the sample, in seconds of work on one core.  "
            f"[default: {SAMPLE_SECONDS_PER_WORKER:g} per worker]",
        ),
    ] = None,
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="Number of times to run each setup.")] = 2,
) -> None:
    """Find the fastest settings for your documents.

    A sample of the documents is timed sequentially and on 1 to N workers. The report recommends settings, and
    estimates how long the whole corpus will take.
    """
    config = config_options.load(workers)
    from actors.capacity import affordable_workers
    from corpus.bench.experiment import measure
    from corpus.bench.render import write_report
    from corpus.cli.progress import ProgressDisplay
    from corpus.config import pdf_password
    from corpus.runs.executors import WORKER_BYTES
    from corpus.runs.inputs import find_inputs
    from corpus.runs.kernels import compile_kernels
    from corpus.runs.request import RunRequest
    from corpus.runs.resources import collect_resources
    from corpus.runs.tasks import document_task
    from corpus.util.location import Location

    tasks = [
        document_task(item, config.annotate.enabled) for item in find_inputs(inputs, Location.parse(str(out))).values()
    ]
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot use {out} for the report: {error.strerror}.") from None
    with ProgressDisplay() as display:
        compile_kernels(collect_resources(config, display), display.on_compiling, config.annotate.engine)
    workers = config.run.workers or affordable_workers(WORKER_BYTES)
    request = RunRequest([], "", config, password=pdf_password())
    seconds = seconds or SAMPLE_SECONDS_PER_WORKER * workers
    report = measure(request, tasks, workers, seconds, repeats, lambda line: typer.echo(line, err=True))
    write_report(report, out)
    _print_report(report, out)
    if not all(setup.same_rows for setup in report.setups):
        raise RunError("The setups did not all produce the same rows. See the report for details.")


def _print_report(report: "Report", folder: Path) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from corpus.bench.render import duration

    headings = ("docs/s", "pages/s", "tokens/s", "speed-up", "efficiency", "start-up")
    table = Table("setup", *(Column(heading, justify="right") for heading in headings), box=None, pad_edge=False)
    for setup in report.setups:
        rates = (
            f"{setup.documents_per_second:,.1f}",
            f"{setup.pages_per_second:,.0f}",
            f"{setup.tokens_per_second:,.0f}",
        )
        table.add_row(
            setup.name, *rates, f"{setup.speedup:.2f}x", f"{setup.efficiency:.0%}", f"{setup.startup_seconds:.1f} s"
        )
    Console(highlight=False).print("", table, "")
    advice = report.advice
    print(advice.bottleneck, *advice.notes, sep="\n")
    print(f"The whole corpus: about {duration(advice.best.seconds)} here ({advice.best.name}).")
    if projected := [
        f"{forecast.name} {duration(forecast.seconds)}" for forecast in advice.forecasts if forecast.projected
    ]:
        print(f"Projected for more cores: {', '.join(projected)}.")
    print(f"Settings: --config {folder / 'recommended.toml'}\nReport: {folder / 'report.html'}")
