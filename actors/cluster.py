"""Joins a running cluster, and tries each of its nodes before any work is handed out."""

import os
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from actors.protocol import AbortError
from actors.shipping import runtime_environment
from actors.start import QUIET, connected

CONNECT_SECONDS = 5.0  # Ray itself would keep trying for minutes


def use_token() -> None:
    """Having a token in the environment is enough. Call this before Ray is imported."""
    os.environ.update(QUIET)
    if "RAY_AUTH_TOKEN" in os.environ or "RAY_AUTH_TOKEN_PATH" in os.environ:
        os.environ.setdefault("RAY_AUTH_MODE", "token")


def check_reachable(url: str, default_port: int) -> None:
    try:
        parts = urlsplit(url)
        socket.create_connection((parts.hostname or "", parts.port or default_port), CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise AbortError(f"Cannot reach a Ray cluster at {url.removeprefix('//')}: {error}") from None


@contextmanager
def joined(address: str, folders: Mapping[str, Path]) -> Iterator[None]:
    """`address` is that of the head node's GCS, or "auto". This machine must be one of the nodes."""
    if "://" in address:
        raise AbortError(f"{address} is for `corpus submit`. To join a cluster, give the head's HOST:PORT, or auto.")
    if address != "auto":
        check_reachable(f"//{address}", 6379)
    use_token()
    # The cluster has answered, so what Ray would now retry for minutes (a refused token) is final.
    os.environ.update(RAY_py_gcs_connect_timeout_s="3", RAY_gcs_server_request_timeout_seconds="10")
    with ExitStack() as stack:
        environment = stack.enter_context(runtime_environment(folders)) if folders else None
        stack.enter_context(connected(address=address, runtime_env=environment))
        yield


def working_nodes() -> list[dict[str, Any]]:
    import ray

    nodes: list[dict[str, Any]] = ray.nodes()  # type: ignore[no-untyped-call]
    return [node for node in nodes if node["Alive"] and node["Resources"].get("CPU", 0) >= 1]


def check_nodes(check: Callable[[], None]) -> None:
    """`check` raises AbortError on a node that cannot do the job. A node that joins later is not asked."""
    import ray
    from ray.exceptions import RayError, RayTaskError, RuntimeEnvSetupError
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    probe = ray.remote(num_cpus=0, max_calls=1, max_retries=0)(_trouble)
    asked = [
        (
            node,
            probe.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], False)).remote(check),
        )
        for node in working_nodes()
    ]
    for node, answer in asked:
        try:
            trouble = ray.get(answer)
        except (RayTaskError, RuntimeEnvSetupError) as error:
            trouble = str(error).strip().splitlines()[-1]
        except RayError:  # the node has just left
            continue
        if trouble:
            raise AbortError(f"The node {node['NodeManagerHostname']} ({node['NodeManagerAddress']}): {trouble}")


def _trouble(check: Callable[[], None]) -> str | None:
    try:
        check()
    except AbortError as error:
        return str(error)
    return None
