"""The commands under `corpus submit`."""

import sys
import time
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from corpus.cli import options
from corpus.cli.exit_status import INTERRUPTED, RUN_FAILED, SOME_FAILED, USAGE_ERROR
from corpus.util.log import diagnostics, log_to_file

if TYPE_CHECKING:
    from actors.jobs import JobsClient, JobState

DIAGNOSTICS_PREFIX = "log| "  # starts each line of a job's output that is meant for the file of --log
POLL_SECONDS = 0.5  # the pause between checks of whether a job has ended
DEFAULT_ADDRESS = "http://127.0.0.1:8265"
JobsApiAddress = Annotated[
    str, typer.Option(metavar="URL", envvar="RAY_API_SERVER_ADDRESS", help="The URL of the cluster's Ray Jobs API.")
]
JobName = Annotated[str, typer.Argument(metavar="JOB", help="The job's name, as printed by `corpus submit`.")]


class _RunByDefault(TyperGroup):
    """Treats `corpus submit ARGS` as `corpus submit run ARGS`, unless ARGS starts with a subcommand."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not args or args[0] not in self.commands:
            args = ["run", *args]
        return super().parse_args(ctx, args)


app = typer.Typer(cls=_RunByDefault, help="Submit a run to a Ray cluster, and follow or stop it.")


@app.command()
@options.with_option_groups
def run(
    inputs: options.Inputs,
    out: options.Out,
    config_options: options.ConfigOptions,
    address: JobsApiAddress = DEFAULT_ADDRESS,
    workers: Annotated[int | None, typer.Option(min=1, metavar="N", help="Use at most N workers.")] = None,
    retry_failed: options.RetryFailed = False,
    log: options.Log = None,
    detach: Annotated[bool, typer.Option("--detach", help="Return as soon as the work has started.")] = False,
    python: Annotated[
        str, typer.Option(metavar="PATH", help="The Python interpreter to use on the cluster.")
    ] = "python",
) -> None:
    """Submit a run to a Ray cluster, and follow its log.

    The code, settings and models are uploaded from this machine. Every node must have access to INPUT and OUT. The
    cluster's token is read from RAY_AUTH_TOKEN.

    \b
    To manage a job that was submitted earlier:
      corpus submit status JOB
      corpus submit logs JOB
      corpus submit stop JOB
    """
    config = config_options.load(workers)
    from actors.jobs import JobsClient
    from corpus.cli.progress import ProgressDisplay
    from corpus.config import pdf_password
    from corpus.runs.cluster.submit import submit
    from corpus.runs.request import RunRequest

    client = JobsClient(address)
    request = RunRequest(inputs, out, config, retry_failed=retry_failed, password=pdf_password())
    with log_to_file(log):
        with ProgressDisplay() as display:
            job = submit(request, client, python, display, with_log=bool(log))
        print(f"Submitted {job}", flush=True)
        _follow_log(client, job, until_started=detach)


@app.command()
def status(job: JobName, address: JobsApiAddress = DEFAULT_ADDRESS) -> None:
    """Show a job's status and progress."""
    from actors.jobs import JobsClient

    client = JobsClient(address)
    state = client.state(job)
    lines = [f"{job}: {_describe_state(state)}"]
    if not state.ended:
        lines += client.log(job)[-1:]
    print(*lines, sep="\n")


@app.command()
def logs(
    job: JobName,
    address: JobsApiAddress = DEFAULT_ADDRESS,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new lines until the job ends.")] = False,
) -> None:
    """Show a job's log."""
    from actors.jobs import JobsClient

    if follow:
        _follow_log(JobsClient(address), job, until_started=False)
    else:
        print(*JobsClient(address).log(job), sep="\n")


@app.command()
def stop(job: JobName, address: JobsApiAddress = DEFAULT_ADDRESS) -> None:
    """Stop a job. Finished work is saved. Submit the same run again to finish it."""
    from actors.jobs import JobsClient

    client = JobsClient(address)
    client.stop(job)
    print(f"{job}: {_describe_state(_wait_until_ended(client, job))}")


def _follow_log(client: "JobsClient", job: str, until_started: bool) -> None:
    """Print the job's log until the job ends, and then exit with the job's exit status.

    With `until_started`, return as soon as the job starts to process documents.
    """
    from corpus.cli.progress import START_LINE_PREFIX

    has_detached = False

    def on_line(line: str) -> bool:
        """Print or log one line of the job's output, and return whether to keep following."""
        nonlocal has_detached
        if line.startswith(DIAGNOSTICS_PREFIX):
            diagnostics.info("%s", line.removeprefix(DIAGNOSTICS_PREFIX))
            return True
        print(line, flush=True)
        has_detached = until_started and line.startswith(START_LINE_PREFIX)
        return not has_detached

    follow_hint = (
        f"The job is still running. To follow it, run: corpus submit logs {job} --follow --address {client.address}"
    )
    try:
        client.follow(job, on_line)
    except KeyboardInterrupt:
        print(follow_hint, file=sys.stderr)
        sys.exit(INTERRUPTED)
    if has_detached:
        print(follow_hint)
        return
    state = _wait_until_ended(client, job)
    if state.exit_code not in (0, RUN_FAILED, USAGE_ERROR, SOME_FAILED):
        print(f"{job}: {_describe_state(state)}", file=sys.stderr)
        sys.exit(RUN_FAILED)
    sys.exit(state.exit_code)


def _wait_until_ended(client: "JobsClient", job: str) -> "JobState":
    while not (state := client.state(job)).ended:
        time.sleep(POLL_SECONDS)
    return state


def _describe_state(state: "JobState") -> str:
    if state.exit_code == SOME_FAILED:  # Ray reports every exit status except 0 as a failure.
        return "done, but some documents failed"
    if state.status == "FAILED":
        return f"failed. {state.message.partition(', last available logs')[0]}"
    return {"SUCCEEDED": "done", "PENDING": "waiting to start"}.get(state.status, state.status.lower())
