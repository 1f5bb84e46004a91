"""The command `corpus status`."""

from typing import Annotated

import typer

from corpus.cli import options

MAX_FAILURES_SHOWN = 50


def status(
    out: options.Dataset,
    show_all: Annotated[
        bool, typer.Option("--all", help=f"List every failure, not only the first {MAX_FAILURES_SHOWN}.")
    ] = False,
) -> None:
    """Show a dataset's counts, languages, failures and time by stage.

    This also works while a run is writing the dataset.
    """
    from corpus.cli.summary import describe
    from corpus.store.dataset import DatasetFolder
    from corpus.store.statistics import dataset_statistics

    with DatasetFolder.reading(out) as dataset:
        statistics = dataset_statistics(dataset)
    print(*describe(statistics, None if show_all else MAX_FAILURES_SHOWN), sep="\n")
    if not show_all and len(statistics.failures) > MAX_FAILURES_SHOWN:
        print(f"  and {len(statistics.failures) - MAX_FAILURES_SHOWN:,} more. Use --all to list them.")
