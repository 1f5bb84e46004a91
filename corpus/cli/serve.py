"""`corpus serve`, `corpus worker` and `corpus send`"""

import logging
import os
import re
import signal
import sys
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from corpus.cli import options
from corpus.cli.exit_status import SOME_FAILED
from corpus.errors import UsageError
from corpus.util.log import log_to_file
from corpus.util.wording import count

if TYPE_CHECKING:
    from corpus.serve.config_resolver import ConfigResolver

Shared = Annotated[Path, Argument(metavar="IN", help="The folder of documents that clients and workers share.")]
BrokerUrl = Annotated[
    str | None,
    Option("--broker", metavar="URL", help="amqp:// or amqps://.  [default: CORPUS_BROKER, or this machine]"),
]
Queue = Annotated[str, Option(metavar="NAME", help="The queue of requests. The others are named after it.")]


@options.with_option_groups
def serve(
    executor: options.ExecutorOptions,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs CORPUS_TOKEN.")] = "127.0.0.1",
    state: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keeps the jobs.  [default: in the user's data folder]")
    ] = None,
    base_path: Annotated[str, Option(metavar="/PATH", help="Stands before every address.")] = "",
    max_upload_mb: Annotated[float, Option(min=0.001, metavar="MB")] = 500,
    max_queue: Annotated[int, Option(min=1, metavar="N", help="Jobs that may wait.")] = 10_000,
    preset: options.Preset = "scholarly",
    settings: options.Settings = None,
    templates: options.Templates = None,
    log: options.Log = None,
) -> None:
    """Take documents over HTTP. With CORPUS_TOKEN in the environment, every request must have that token."""
    executor.check()
    import platformdirs

    from corpus.config import pdf_password
    from corpus.serve.http.app import service
    from corpus.serve.http.jobs import kept_in
    from corpus.serve.http.scheduler import JobScheduler
    from corpus.serve.worker_pool import PoolOptions, start_worker_pool
    from corpus.util import web

    token, base = os.environ.get("CORPUS_TOKEN") or None, f"/{base_path.strip('/')}".rstrip("/")
    if not token and not web.is_loopback(host):
        raise UsageError(f"To listen on {host}, set CORPUS_TOKEN to a long random text, which clients must then give.")
    if not re.fullmatch(r"(?:/[\w.~-]+)*", base, re.ASCII):
        raise UsageError("--base-path may have letters, figures, and . _ ~ - between its slashes.")
    resolver, trouble = _resolver(preset, settings, templates), list[Exception]()

    def stop(error: Exception) -> None:
        trouble.append(error)
        os.kill(os.getpid(), signal.SIGINT)

    state = (state or platformdirs.user_data_path("corpus") / "service").expanduser().absolute()
    with (
        log_to_file(log),
        suppress(KeyboardInterrupt),
        kept_in(state) as jobs,
        web.open_listener(host, port) as listener,
    ):
        scheduler = JobScheduler(jobs, resolver, max_queue)
        app = service(scheduler, base, token, int(max_upload_mb * 1e6), pdf_password())
        with start_worker_pool(resolver, PoolOptions(*executor), pdf_password()) as pool:
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # Ray has set its own
            scheduler.start(pool, stop)
            url = f"{web.listener_url(listener)}{base}/"
            print(f"Serving at {url} with {count(pool.size, 'worker')}. Jobs are kept in {state}.", flush=True)
            with closing(scheduler):
                web.serve(app, listener)
    if trouble:
        raise trouble[0]


@options.with_option_groups
def worker(
    inputs: Shared,
    out: Annotated[Path, Option("-o", "--out", metavar="OUT", help="The shared folder for the results.")],
    executor: options.ExecutorOptions,
    url: BrokerUrl = None,
    queue: Queue = "corpus",
    steps: Annotated[
        list[str] | None, Option("--stage", metavar="read|ocr|annotate", help="Do only this one. Repeatable.")
    ] = None,
    name: Annotated[
        str, Option("--format", "-f", metavar="F", help="For a request that names none: that of an export, or dataset.")
    ] = "xml",
    preset: options.Preset = "default",
    settings: options.Settings = None,
    templates: options.Templates = None,
    log: options.Log = None,
) -> None:
    """Take requests from a RabbitMQ queue. SIGTERM or Ctrl-C lets it finish what it has begun."""
    executor.check()
    from corpus.config import pdf_password
    from corpus.serve.broker.connection import Broker
    from corpus.serve.broker.folders import Folders
    from corpus.serve.broker.handling import Handler, checked_result_format
    from corpus.serve.broker.messages import STEPS
    from corpus.serve.broker.worker import Worker
    from corpus.serve.worker_pool import PoolOptions, start_worker_pool

    if unknown := set(steps or ()) - set(STEPS):
        raise UsageError(f"--stage takes {', '.join(STEPS)}; not {min(unknown)}.")
    own = [step for step in STEPS if step in (steps or STEPS)]
    broker, resolver, name = Broker(url), _resolver(preset, settings, templates), checked_result_format(name)
    folders = Folders(inputs.expanduser(), out.expanduser())
    where = PoolOptions(*executor)
    with log_to_file(log), start_worker_pool(resolver, where, pdf_password(), read_only="annotate" not in own) as pool:
        consumer = Worker(broker, queue, own, Handler(resolver, pool, folders, own, name), pool.size)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: consumer.stop())
        consumer.run()


def send(
    inputs: Shared,
    within: Annotated[str, Argument(metavar="[PATH]", help="Only this file or folder in it.")] = "",
    url: BrokerUrl = None,
    queue: Queue = "corpus",
    preset: Annotated[str | None, Option("--config", metavar="PRESET", help="[default: the worker's]")] = None,
    template: Annotated[str | None, Option(metavar="NAME", help="One that the workers have.")] = None,
    stages: Annotated[str | None, Option(metavar="A,B", help="Only these stages.")] = None,
    name: Annotated[str | None, Option("--format", "-f", metavar="F", help="[default: the worker's]")] = None,
    table: Annotated[str | None, Option(metavar="NAME", help="Of parquet, csv and xlsx.")] = None,
    timeout: Annotated[float | None, Option(min=0.1, metavar="S", help="The longest wait for the next reply.")] = None,
) -> None:
    """Send each file of IN to the workers, and print the replies, as JSON lines."""
    from corpus.serve.broker.client import exchange, requests_for
    from corpus.serve.broker.connection import Broker
    from corpus.serve.broker.messages import Request

    _log_to_stderr()
    model = Request(file="-", preset=preset, template=template, stages=stages, format=name, table=table)
    requests, statuses, review = requests_for(inputs.expanduser(), within, model), Counter[str](), 0
    for reply in exchange(Broker(url), queue, requests, timeout):
        print(reply.model_dump_json(), flush=True)
        statuses[reply.status] += 1
        review += reply.review
    counts = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    echo(
        f"{count(len(requests), 'document')}: {counts}" + f"; {count(review, 'field')} to review" * bool(review),
        err=True,
    )
    if statuses["failed"] or statuses["rejected"]:
        sys.exit(SOME_FAILED)


def _resolver(preset: str, settings: list[str] | None, templates: list[str] | None) -> "ConfigResolver":
    from corpus.config import parse_override
    from corpus.serve.config_resolver import ConfigResolver

    _log_to_stderr()
    return ConfigResolver(preset, dict(map(parse_override, settings or [])), templates or [])


def _log_to_stderr() -> None:
    """Ours alone: pika's log may have what was sent to the broker."""
    handler, logger = logging.StreamHandler(), logging.getLogger("corpus")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
