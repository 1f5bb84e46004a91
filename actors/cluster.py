"""Joins a running cluster, and checks each of its nodes before any work is handed out."""

import os
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from actors.local import connect
from actors.protocol import AbortError
from actors.runtime_env import QUIET_ENV, runtime_environment

CONNECT_SECONDS = 5.0  # Ray itself would keep trying for minutes


def use_token() -> None:
    """Switch on token authentication if the environment has a token. Call this before Ray is imported."""
    os.environ.update(QUIET_ENV)
    if "RAY_AUTH_TOKEN" in os.environ or "RAY_AUTH_TOKEN_PATH" in os.environ:
        os.environ.setdefault("RAY_AUTH_MODE", "token")


def check_reachable(url: str, default_port: int) -> None:
    try:
        parts = urlsplit(url)
        socket.create_connection((parts.hostname or "", parts.port or default_port), CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise AbortError(f"Cannot reach a Ray cluster at {url.removeprefix('//')}: {error}") from None


@contextmanager
def join_cluster(address: str, folders: Mapping[str, Path]) -> Iterator[None]:
    """Connect to the head node's GCS at `address`, which may be "auto". This machine must be one of the nodes."""
    if "://" in address:
        raise AbortError(f"{address} is for `corpus submit`. To join a cluster, give the head's HOST:PORT, or auto.")
    if address != "auto":
        check_reachable(f"//{address}", 6379)
    use_token()
    # The cluster has answered, so an error such as a refused token is final. Ray would retry it for minutes.
    os.environ.update(RAY_py_gcs_connect_timeout_s="3", RAY_gcs_server_request_timeout_seconds="10")
    with ExitStack() as stack:
        environment = stack.enter_context(runtime_environment(folders)) if folders else None
        stack.enter_context(connect(address=address, runtime_env=environment))
        yield


def working_nodes() -> list[dict[str, Any]]:
    import ray

    nodes: list[dict[str, Any]] = ray.nodes()  # type: ignore[no-untyped-call]
    return [node for node in nodes if node["Alive"] and node["Resources"].get("CPU", 0) >= 1]


def check_nodes(check: Callable[[], None]) -> None:
    """Run `check` on every current node. It raises AbortError on a node that cannot do the job."""
    import ray
    from ray.exceptions import RayError, RayTaskError, RuntimeEnvSetupError
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    probe = ray.remote(num_cpus=0, max_calls=1, max_retries=0)(_run_check)
    pending = [
        (
            node,
            probe.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], False)).remote(check),
        )
        for node in working_nodes()
    ]
    for node, reply in pending:
        try:
            problem = ray.get(reply)
        except (RayTaskError, RuntimeEnvSetupError) as error:
            problem = str(error).strip().splitlines()[-1]
        except RayError:  # The node has just left.
            continue
        if problem:
            raise AbortError(f"On the node {node['NodeManagerHostname']} ({node['NodeManagerAddress']}): {problem}")


def _run_check(check: Callable[[], None]) -> str | None:
    try:
        check()
    except AbortError as error:
        return str(error)
    return None
