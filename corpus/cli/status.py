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
    from corpus.store.dataset import Dataset
    from corpus.store.tally import tally_of

    with Dataset.reading(out) as dataset:
        tally = tally_of(dataset)
    print(*describe(tally, None if show_all else FAILURES_SHOWN), sep="\n")
    if not show_all and len(tally.failures) > FAILURES_SHOWN:
        print(f"  and {len(tally.failures) - FAILURES_SHOWN:,} more, which --all lists.")
