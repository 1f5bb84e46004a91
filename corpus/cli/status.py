"""`corpus status`"""

from typing import Annotated

import typer

from corpus.errors import UsageError

FAILURES_SHOWN = 50


def status(
    out: Annotated[str, typer.Argument(metavar="OUT", help="The folder or URI of a dataset.")],
    show_all: Annotated[bool, typer.Option("--all", help=f"List every failure, not just {FAILURES_SHOWN}.")] = False,
) -> None:
    """Show a dataset's counts, languages, failures and time by stage. It may still be being written."""
    from corpus.cli.summary import describe
    from corpus.location import Location
    from corpus.store.dataset import Dataset
    from corpus.store.tally import tally_of

    dataset = Dataset(Location.parse(out))
    try:
        if dataset.settings() is None:
            raise UsageError(f"{dataset.root} is not the output of a run.")
        tally = tally_of(dataset)
    except OSError as error:
        raise UsageError(f"Cannot read {dataset.root}: {error}") from None
    print(*describe(tally, None if show_all else FAILURES_SHOWN), sep="\n")
    if not show_all and len(tally.failures) > FAILURES_SHOWN:
        print(f"  and {len(tally.failures) - FAILURES_SHOWN:,} more, which --all lists.")
