"""Switches off the helper actors of Ray Data that have nothing to do on a Ray of our own.

Each is a process that imports Ray Data again, and the pool waits for them: together, two seconds of every run.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import ray
from ray.data import ExecutionResources
from ray.data._internal import stats
from ray.data._internal.cluster_autoscaler import ClusterAutoscaler
from ray.data._internal.execution import streaming_executor

_REPORTS = ("update_execution_metrics", "update_iteration_metrics", "register_dataset_to_stats_actor")  # to a dashboard


class _OneMachine(ClusterAutoscaler):
    def __init__(self, *_: Any, **__: Any) -> None:
        self._resources: ExecutionResources = ExecutionResources.from_resource_dict(ray.cluster_resources())

    def try_trigger_scaling(self) -> None: ...

    def on_executor_shutdown(self) -> None: ...

    def get_total_resources(self) -> ExecutionResources:
        return self._resources


@contextmanager
def without_helpers() -> Iterator[None]:
    silent: dict[str, Any] = dict.fromkeys(_REPORTS, lambda *_, **__: None)
    with (
        patch.multiple(stats._StatsManager, gen_dataset_id_from_stats_actor=lambda: uuid.uuid4().hex, **silent),
        patch.object(streaming_executor, "create_cluster_autoscaler", _OneMachine),
    ):
        yield
