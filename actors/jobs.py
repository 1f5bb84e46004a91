"""A client for the Ray Jobs API, whose errors say what to do."""

import asyncio
import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from actors.cluster import check_reachable, use_token
from actors.protocol import AbortError
from actors.runtime_env import runtime_environment

_RAY_LOG_LINE = re.compile(r"\[?\d{4}-\d\d-\d\d \d\d:\d\d|Running entrypoint for job ")


class JobState(NamedTuple):
    status: str  # PENDING, RUNNING, STOPPED, SUCCEEDED or FAILED
    exit_code: int | None
    message: str

    @property
    def ended(self) -> bool:
        return self.status not in ("PENDING", "RUNNING")


class JobsClient:
    def __init__(self, address: str) -> None:
        self.address = address.rstrip("/") if "://" in address else f"http://{address}"
        if not self.address.startswith(("http://", "https://")):
            raise AbortError(f"{address} is not the address of a Jobs API. An example is http://HEAD:8265.")
        check_reachable(self.address, 443 if self.address.startswith("https") else 80)
        use_token()
        for name in ("RAY_ADDRESS", "RAY_API_SERVER_ADDRESS"):  # Ray would prefer them to the address given
            os.environ.pop(name, None)
        from ray.job_submission import JobSubmissionClient

        logging.disable(logging.WARNING)
        with self._explain_errors():
            self._client = JobSubmissionClient(self.address)

    def submit(self, job: str, command: str, folders: Mapping[str, Path]) -> None:
        with runtime_environment(folders) as environment, self._explain_errors():
            self._client.submit_job(entrypoint=command, submission_id=job, runtime_env=environment)

    def state(self, job: str) -> JobState:
        with self._explain_errors():
            info = self._client.get_job_info(job)
        return JobState(info.status.value, info.driver_exit_code, info.message or "")

    def log(self, job: str) -> list[str]:
        with self._explain_errors():
            return [line for line in self._client.get_job_logs(job).splitlines() if not _RAY_LOG_LINE.match(line)]

    def follow(self, job: str, on_line: Callable[[str], bool]) -> None:
        """Pass on each line of the log, from its start, until the job ends or `on_line` returns False."""

        async def tail() -> None:
            rest = ""
            async for text in self._client.tail_job_logs(job):
                *lines, rest = (rest + text).split("\n")
                if not all(on_line(line) for line in lines if not _RAY_LOG_LINE.match(line)):
                    return

        self.state(job)  # This raises for an unknown job, whereas tailing its log would stay silent.
        with self._explain_errors():
            asyncio.run(tail())

    def stop(self, job: str) -> bool:
        """Stop the job, and return whether it was still running."""
        with self._explain_errors():
            return self._client.stop_job(job)

    @contextmanager
    def _explain_errors(self) -> Iterator[None]:
        from aiohttp import ClientError
        from ray.exceptions import AuthenticationError

        try:
            yield
        except AuthenticationError:
            raise AbortError(f"{self.address} refuses the token, or none was given. Set RAY_AUTH_TOKEN.") from None
        except (OSError, ValueError, RuntimeError, ClientError) as error:
            raise AbortError(
                f"The request to the Jobs API at {self.address} (usually on port 8265) failed: {error}"
            ) from None
