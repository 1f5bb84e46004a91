"""The command `corpus worker`."""

import signal
from pathlib import Path
from typing import Annotated

from typer import Option

from corpus.cli import options
from corpus.cli.service_setup import create_resolver, log_to_stderr
from corpus.errors import UsageError
from corpus.util.log import log_to_file


@options.with_option_groups
def worker(
    input_folder: options.SharedInputFolder,
    out: Annotated[Path, Option("-o", "--out", metavar="OUT", help="The shared folder for the results.")],
    executor: options.ExecutorOptions,
    broker_url: options.BrokerUrl = None,
    queue: options.QueueName = "corpus",
    requested_steps: Annotated[
        list[str] | None,
        Option(
            "--stage",
            metavar="read|ocr|annotate",
            help="Run only this stage, and leave the rest to other workers. Repeatable.",
        ),
    ] = None,
    format_name: Annotated[
        str, Option("--format", "-f", metavar="F", help="Default output format: any export format, or `dataset`.")
    ] = "xml",
    preset: options.Preset = "default",
    settings: options.Settings = None,
    templates: options.Templates = None,
    log: options.Log = None,
) -> None:
    """Process requests from a RabbitMQ queue.

    On SIGTERM or Ctrl-C, the worker finishes the requests in progress and then exits.
    """
    executor.check()
    from corpus.config import pdf_password
    from corpus.serve.broker.connection import Broker
    from corpus.serve.broker.consumer import QueueConsumer
    from corpus.serve.broker.folders import SharedFolders
    from corpus.serve.broker.handler import RequestHandler, validate_result_format
    from corpus.serve.broker.messages import STEPS
    from corpus.serve.worker_pool import PoolOptions, start_worker_pool

    if unknown := set(requested_steps or ()) - set(STEPS):
        raise UsageError(f"--stage takes one of {', '.join(STEPS)}, but got {min(unknown)!r}.")
    steps = [step for step in STEPS if step in (requested_steps or STEPS)]
    broker = Broker(broker_url)
    log_to_stderr()
    resolver = create_resolver(preset, settings, templates)
    format_name = validate_result_format(format_name)
    folders = SharedFolders(input_folder.expanduser(), out.expanduser())
    with (
        log_to_file(log),
        start_worker_pool(resolver, PoolOptions(*executor), pdf_password(), read_only="annotate" not in steps) as pool,
    ):
        handler = RequestHandler(resolver, pool, folders, steps, format_name)
        consumer = QueueConsumer(broker, queue, steps, handler, pool.size)
        for signal_number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(signal_number, lambda *_: consumer.stop())
        consumer.run()
