"""`corpus run`"""

import sys
import time
from contextlib import nullcontext
from typing import TYPE_CHECKING

import typer

from corpus.cli import options
from corpus.cli.exits import INTERRUPTED, SOME_FAILED
from corpus.util.startup import skip_pandas

if TYPE_CHECKING:
    from corpus.runs.request import Request


def run(
    inputs: options.Inputs,
    out: options.Out,
    preset: options.Preset = "default",
    settings: options.Settings = None,
    workers: options.Workers = None,
    sequential: options.Sequential = False,
    address: options.Address = None,
    language: options.Language = None,
    pdf_engine: options.PdfEngine = None,
    no_ocr: options.NoOcr = False,
    correct: options.Correct = False,
    templates: options.Templates = None,
    retry_failed: options.RetryFailed = False,
) -> None:
    """Process documents into OUT. The same command again does only what is new, changed or left over.

    Without --workers or --sequential, Ray starts when the job is long enough to repay it. A password for
    PDFs is taken from CORPUS_PDF_PASSWORD.

    Exit status: 0 all done, 3 done but some documents failed, 2 wrong call, 1 the run could not go on.
    """
    options.check_sequential(sequential, workers, address)
    from actors.guard import head_start

    with nullcontext() if workers or address else head_start("corpus.runs.processor", "numba"):
        config = options.configure(preset, settings, language, pdf_engine, workers, no_ocr, correct, templates)
        from corpus.runs.request import Request

        carry_out(Request(inputs, out, config, sequential, retry_failed, options.password(), address))


def carry_out(request: "Request") -> None:
    skip_pandas()
    from corpus.cli.progress import Display
    from corpus.cli.summary import show_summary
    from corpus.runs import driver

    began = time.monotonic()
    try:
        with Display() as display:
            summary = driver.run(request, display)
    except KeyboardInterrupt:
        typer.echo("Interrupted. What is done is safe, and the same command finishes the job.", err=True)
        sys.exit(INTERRUPTED)
    show_summary(summary, request.out, time.monotonic() - began)
    if summary.tally.statuses["failed"] or summary.failed_before:
        sys.exit(SOME_FAILED)
