"""The command `corpus send`."""

import sys
from collections import Counter
from typing import Annotated

from typer import Argument, Option, echo

from corpus.cli import options
from corpus.cli.exit_status import SOME_FAILED
from corpus.cli.service_setup import log_to_stderr
from corpus.util.wording import count


def send(
    input_folder: options.SharedInputFolder,
    within: Annotated[str, Argument(metavar="[PATH]", help="Send only this file or subfolder of IN.")] = "",
    broker_url: options.BrokerUrl = None,
    queue: options.QueueName = "corpus",
    preset: Annotated[
        str | None, Option("--config", metavar="PRESET", help="The preset to use.  [default: the worker's preset]")
    ] = None,
    template: Annotated[
        str | None, Option(metavar="NAME", help="Extract the fields of this template, which the workers must have.")
    ] = None,
    stages: Annotated[str | None, Option(metavar="A,B", help="Run only these stages, separated by commas.")] = None,
    format_name: Annotated[
        str | None,
        Option(
            "--format",
            "-f",
            metavar="F",
            help="Output format: any export format, or `dataset`.  [default: the worker's format]",
        ),
    ] = None,
    table: Annotated[
        str | None, Option(metavar="NAME", help="The table to export (parquet, csv and xlsx only).  [default: tokens]")
    ] = None,
    timeout: Annotated[
        float | None, Option(min=0.1, metavar="S", help="Stop waiting if no reply arrives for S seconds.")
    ] = None,
) -> None:
    """Send files to the workers through RabbitMQ.

    One request is sent for each file in IN, and each reply is printed as one line of JSON.
    """
    from corpus.serve.broker.client import build_requests, send_requests
    from corpus.serve.broker.connection import Broker
    from corpus.serve.broker.messages import QueueRequest

    log_to_stderr()
    prototype = QueueRequest(file="-", preset=preset, template=template, stages=stages, format=format_name, table=table)
    requests = build_requests(input_folder.expanduser(), within, prototype)
    statuses, fields_to_review = Counter[str](), 0
    for reply in send_requests(Broker(broker_url), queue, requests, timeout):
        print(reply.model_dump_json(), flush=True)
        statuses[reply.status] += 1
        fields_to_review += reply.review
    status_counts = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    summary = f"{count(len(requests), 'document')}: {status_counts}"
    if fields_to_review:
        summary += f"; {count(fields_to_review, 'field')} to review"
    echo(summary, err=True)
    if statuses["failed"] or statuses["rejected"]:
        sys.exit(SOME_FAILED)
