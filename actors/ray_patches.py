"""Every change that Corpus makes to Ray's internals. All of them are for a Ray that Corpus starts itself.

The privacy patch is mandatory: without it, Ray is not started. The others only save time, so they are applied to
tested releases of Ray and skipped on any other.
"""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import ray

from actors.protocol import AbortError

TESTED_RELEASES = ("2.61",)  # Add a release once the whole test suite passes on it with its entry here.


@contextmanager
def without_api_server() -> Iterator[None]:
    """The privacy patch. The API server starts even with the dashboard off, and contacts the cloud metadata service."""
    with ExitStack() as stack:
        try:
            from ray._private.node import Node

            stack.enter_context(_replace(Node, start_api_server=_do_nothing))
        except (ImportError, AttributeError):
            raise AbortError(
                f"Corpus cannot keep Ray {ray.__version__} from making outside connections, so it will not start it. "
                f"Install Ray {TESTED_RELEASES[-1]}, or use --sequential or --address."
            ) from None
        yield


@contextmanager
def without_monitors() -> Iterator[None]:
    """Skip the autoscaler and the log monitor. They have nothing to do here, and take 2 s to start and stop."""
    with ExitStack() as stack:
        if _is_tested_release():
            from ray._private.node import Node

            stack.enter_context(_replace(Node, start_monitor=_do_nothing, start_log_monitor=_do_nothing))
        yield


@contextmanager
def without_data_helper_actors() -> Iterator[None]:
    """Skip Ray Data's actors for statistics and autoscaling. Each imports Ray Data, and the pool waits 2 s for them."""
    if not _is_tested_release():
        yield
        return
    from ray.data import ExecutionResources
    from ray.data._internal import stats
    from ray.data._internal.cluster_autoscaler import ClusterAutoscaler
    from ray.data._internal.execution import streaming_executor

    class FixedSize(ClusterAutoscaler):
        def __init__(self, *_: Any, **__: Any) -> None:
            self._resources: ExecutionResources = ExecutionResources.from_resource_dict(ray.cluster_resources())

        def try_trigger_scaling(self) -> None: ...

        def on_executor_shutdown(self) -> None: ...

        def get_total_resources(self) -> ExecutionResources:
            return self._resources

    with (
        _replace(
            stats._StatsManager,
            gen_dataset_id_from_stats_actor=lambda: uuid.uuid4().hex,
            update_execution_metrics=_do_nothing,
            update_iteration_metrics=_do_nothing,
            register_dataset_to_stats_actor=_do_nothing,
        ),
        _replace(streaming_executor, create_cluster_autoscaler=FixedSize),
    ):
        yield


def _is_tested_release() -> bool:
    return ".".join(ray.__version__.split(".")[:2]) in TESTED_RELEASES


def _do_nothing(*_: Any, **__: Any) -> None:
    pass


@contextmanager
def _replace(owner: Any, **attributes: Any) -> Iterator[None]:
    """Replace attributes of a class or module for a while. Raises AttributeError if one of them does not exist."""
    with ExitStack() as stack:
        for name, value in attributes.items():
            getattr(owner, name)
            stack.callback(setattr, owner, name, vars(owner)[name])
            setattr(owner, name, value)
        yield
