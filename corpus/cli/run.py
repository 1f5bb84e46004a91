"""The command `corpus run`."""

import sys
import time
from typing import TYPE_CHECKING

import typer

from corpus.cli import options
from corpus.cli.exit_status import INTERRUPTED, SOME_FAILED
from corpus.util.log import log_to_file
from corpus.util.startup import skip_pandas

if TYPE_CHECKING:
    from corpus.runs.request import RunRequest


@options.with_option_groups
def run(
    inputs: options.Inputs,
    out: options.Out,
    config_options: options.ConfigOptions,
    executor: options.ExecutorOptions,
    retry_failed: options.RetryFailed = False,
    log: options.Log = None,
) -> None:
    """Process documents into the dataset OUT. Running it again processes only what is new, changed or unfinished.

    Without --workers or --sequential, all cores are used, and Ray is started only for a long job. A password for PDFs
    is read from CORPUS_PDF_PASSWORD.

    Exit status: 0 if all is done, 3 if it is done but some documents failed, 2 for invalid arguments, and 1 if the run
    could not continue.
    """
    executor.check()
    with log_to_file(log):
        from corpus.config import pdf_password
        from corpus.runs.request import RunRequest

        config = config_options.load(executor.workers)
        execute(RunRequest(inputs, out, config, executor.sequential, retry_failed, pdf_password(), executor.address))


def execute(request: "RunRequest") -> None:
    """Run the request with a progress display, print the summary, and exit with an error status if needed."""
    skip_pandas()
    from corpus.cli.progress import ProgressDisplay
    from corpus.cli.summary import print_summary
    from corpus.runs import driver

    start_time = time.monotonic()
    try:
        with ProgressDisplay() as display:
            summary = driver.run(request, display)
    except KeyboardInterrupt:
        typer.echo("Interrupted. Finished work is saved. Run the same command to finish the job.", err=True)
        sys.exit(INTERRUPTED)
    print_summary(summary, request.out, time.monotonic() - start_time)
    if summary.statistics.statuses["failed"] or summary.failed_before:
        sys.exit(SOME_FAILED)
