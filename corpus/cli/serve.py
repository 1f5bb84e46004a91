"""The command `corpus serve`."""

import os
import re
import signal
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from corpus.cli import options
from corpus.cli.service_setup import create_resolver, log_to_stderr
from corpus.errors import UsageError
from corpus.util.log import log_to_file
from corpus.util.wording import count


@options.with_option_groups
def serve(
    executor: options.ExecutorOptions,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The port to listen on; 0 picks a free port.")
    ] = 8000,
    host: Annotated[
        str,
        Option(metavar="ADDRESS", help="The address to listen on. Any address except loopback needs CORPUS_TOKEN."),
    ] = "127.0.0.1",
    state: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="The folder for uploads and results.  [default: in the user's data folder]"),
    ] = None,
    base_path: Annotated[str, Option(metavar="/PATH", help="URL prefix for all routes.")] = "",
    max_upload_mb: Annotated[
        float, Option(min=0.001, metavar="MB", help="Maximum size of an uploaded file, in megabytes.")
    ] = 500,
    max_queue: Annotated[int, Option(min=1, metavar="N", help="Maximum number of waiting jobs.")] = 10_000,
    preset: options.Preset = "scholarly",
    settings: options.Settings = None,
    templates: options.Templates = None,
    log: options.Log = None,
) -> None:
    """Run an HTTP service that processes uploaded documents.

    If the environment variable CORPUS_TOKEN is set, every request except /health must include that token.
    """
    executor.check()
    import platformdirs

    from corpus.config import pdf_password
    from corpus.serve.http.app import create_service_app
    from corpus.serve.http.job_store import open_job_store
    from corpus.serve.http.scheduler import JobScheduler
    from corpus.serve.worker_pool import PoolOptions, start_worker_pool
    from corpus.util import web

    token, base_path = os.environ.get("CORPUS_TOKEN") or None, f"/{base_path.strip('/')}".rstrip("/")
    if not token and not web.is_loopback(host):
        raise UsageError(
            f"To listen on {host}, set CORPUS_TOKEN to a long random string, which clients must then send."
        )
    if not re.fullmatch(r"(?:/[\w.~-]+)*", base_path, re.ASCII):
        raise UsageError("--base-path may contain only letters, digits and the characters . _ ~ - between its slashes.")
    log_to_stderr()
    resolver = create_resolver(preset, settings, templates)
    fatal_errors: list[Exception] = []

    def stop_server(error: Exception) -> None:
        fatal_errors.append(error)
        os.kill(os.getpid(), signal.SIGINT)

    state = (state or platformdirs.user_data_path("corpus") / "service").expanduser().absolute()
    with (
        log_to_file(log),
        suppress(KeyboardInterrupt),
        open_job_store(state) as store,
        web.open_listener(host, port) as listener,
    ):
        scheduler = JobScheduler(store, resolver, max_queue)
        app = create_service_app(scheduler, base_path, token, int(max_upload_mb * 1e6), pdf_password())
        with start_worker_pool(resolver, PoolOptions(*executor), pdf_password()) as pool:
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # This replaces the handler that Ray installed.
            scheduler.start(pool, stop_server)
            url = f"{web.listener_url(listener)}{base_path}/"
            print(f"Serving at {url} with {count(pool.size, 'worker')}. Jobs are kept in {state}.", flush=True)
            with closing(scheduler):
                web.serve(app, listener)
    if fatal_errors:
        raise fatal_errors[0]
