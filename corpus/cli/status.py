"""`corpus status`"""

from typing import Annotated

import typer

from corpus.cli import options

FAILURES_SHOWN = 50


def status(
    out: options.Dataset,
    show_all: Annotated[bool, typer.Option("--all", help=f"List every failure, not just {FAILURES_SHOWN}.")] = False,
) -> None:
    """Show a dataset's counts, languages, failures and time by stage. It may still be being written."""
    from corpus.cli.summary import describe
    from corpus.store.dataset import DatasetFolder
    from corpus.store.statistics import dataset_statistics

    with DatasetFolder.reading(out) as dataset:
        statistics = dataset_statistics(dataset)
    print(*describe(statistics, None if show_all else FAILURES_SHOWN), sep="\n")
    if not show_all and len(statistics.failures) > FAILURES_SHOWN:
        print(f"  and {len(statistics.failures) - FAILURES_SHOWN:,} more, which --all lists.")
