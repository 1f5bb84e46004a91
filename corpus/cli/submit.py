"""`corpus submit`"""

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
DEFAULT_ADDRESS = "http://127.0.0.1:8265"
Address = Annotated[str, typer.Option(metavar="URL", envvar="RAY_API_SERVER_ADDRESS", help="The cluster's Jobs API.")]
Job = Annotated[str, typer.Argument(metavar="JOB", help="The name that submitting printed.")]


class _RunByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = args[:1] and args[0] in self.commands
        return super().parse_args(ctx, args if named else ["run", *args])


app = typer.Typer(cls=_RunByDefault, help="Hand a run to a Ray cluster; see its status and log, or stop it.")


@app.command()
@options.with_option_groups
def run(
    inputs: options.Inputs,
    out: options.Out,
    config_options: options.ConfigOptions,
    address: Address = DEFAULT_ADDRESS,
    workers: Annotated[int | None, typer.Option(min=1, metavar="N", help="Use at most N workers.")] = None,
    retry_failed: options.RetryFailed = False,
    log: options.Log = None,
    detach: Annotated[bool, typer.Option("--detach", help="Return as soon as the work has started.")] = False,
    python: Annotated[str, typer.Option(metavar="PATH", help="The interpreter on the cluster.")] = "python",
) -> None:
    """Hand a run to a Ray cluster, with the code, settings and models from this machine, and follow its log.

    Every node must see INPUT and OUT. A token is taken from RAY_AUTH_TOKEN. For a job that was submitted
    earlier: corpus submit status JOB, corpus submit logs JOB, corpus submit stop JOB.
    """
    config = config_options.load(workers)
    from actors.jobs import JobsClient
    from corpus.cli.progress import ProgressDisplay
    from corpus.config import pdf_password
    from corpus.runs.cluster.submit import submit
    from corpus.runs.request import RunRequest

    jobs, request = (
        JobsClient(address),
        RunRequest(inputs, out, config, retry_failed=retry_failed, password=pdf_password()),
    )
    with log_to_file(log):
        with ProgressDisplay() as display:
            job = submit(request, jobs, python, display, with_log=bool(log))
        print(f"Submitted {job}", flush=True)
        _follow(jobs, job, until_started=detach)


@app.command()
def status(job: Job, address: Address = DEFAULT_ADDRESS) -> None:
    """Show how far a job is."""
    from actors.jobs import JobsClient

    jobs = JobsClient(address)
    state = jobs.state(job)
    print(f"{job}: {_in_words(state)}", *(jobs.log(job)[-1:] if not state.ended else []), sep="\n")


@app.command()
def logs(
    job: Job,
    address: Address = DEFAULT_ADDRESS,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the job ends.")] = False,
) -> None:
    """Show a job's log."""
    from actors.jobs import JobsClient

    if follow:
        _follow(JobsClient(address), job, until_started=False)
    else:
        print(*JobsClient(address).log(job), sep="\n")


@app.command()
def stop(job: Job, address: Address = DEFAULT_ADDRESS) -> None:
    """Stop a job. What it has done is safe, and submitting it again finishes it."""
    from actors.jobs import JobsClient

    jobs = JobsClient(address)
    jobs.stop(job)
    print(f"{job}: {_in_words(_ended(jobs, job))}")


def _follow(jobs: "JobsClient", job: str, until_started: bool) -> None:
    """Ends with the job's own exit status, if it waits that long."""
    from corpus.cli.progress import STARTING

    left = False

    def heard(line: str) -> bool:
        nonlocal left
        if line.startswith(DIAGNOSTICS_PREFIX):
            diagnostics.info("%s", line.removeprefix(DIAGNOSTICS_PREFIX))
            return True
        print(line, flush=True)
        left = until_started and line.startswith(STARTING)
        return not left

    goes_on = f"The job goes on. To follow it: corpus submit logs {job} --follow --address {jobs.address}"
    try:
        jobs.follow(job, heard)
    except KeyboardInterrupt:
        print(goes_on, file=sys.stderr)
        sys.exit(INTERRUPTED)
    if left:
        print(goes_on)
        return
    state = _ended(jobs, job)
    if state.exit_code not in (0, RUN_FAILED, USAGE_ERROR, SOME_FAILED):
        print(f"{job}: {_in_words(state)}", file=sys.stderr)
        sys.exit(RUN_FAILED)
    sys.exit(state.exit_code)


def _ended(jobs: "JobsClient", job: str) -> "JobState":
    while not (state := jobs.state(job)).ended:
        time.sleep(0.5)
    return state


def _in_words(state: "JobState") -> str:
    if state.exit_code == SOME_FAILED:  # to Ray, any status but 0 is a failure
        return "done, but some documents failed"
    if state.status == "FAILED":
        return f"failed. {state.message.partition(', last available logs')[0]}"
    return {"SUCCEEDED": "done", "PENDING": "waiting to start"}.get(state.status, state.status.lower())
