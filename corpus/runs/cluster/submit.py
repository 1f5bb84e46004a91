"""Submits a run to a cluster as a job, with the code and the resources that it needs."""

import json
import shlex
import tempfile
import time
import uuid
from dataclasses import replace
from pathlib import Path

from actors.jobs import JobsClient
from corpus.runs.cluster import versions
from corpus.runs.cluster.preflight import folders_to_upload
from corpus.runs.observer import Observer
from corpus.runs.request import RunRequest
from corpus.runs.resources import collect_resources
from corpus.util.location import absolute

REQUEST_FILE = "request.json"


def submit(request: RunRequest, client: JobsClient, python: str, observer: Observer, with_log: bool = False) -> str:
    """Return the job's name. `python` is the cluster's interpreter. `with_log` adds diagnostics to the job's output."""
    name = f"corpus-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"
    resources = collect_resources(request.config, observer)
    inputs, out = list(map(absolute, request.inputs)), absolute(request.out)
    remote = replace(request, inputs=inputs, out=out, address="auto", resources=resources)
    run_module = f"{shlex.quote(python)} -P -m"
    command = f"{run_module} {versions.__name__} {name} && exec {run_module} corpus.cli.job {name}"
    # The request goes in a file, because the cluster's dashboard shows a job's command and environment.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, REQUEST_FILE).write_text(remote.to_json())
        Path(folder, versions.VERSIONS_FILE).write_text(json.dumps(versions.installed_versions()))
        client.submit(
            name, f"{command} --log" if with_log else command, folders_to_upload(resources) | {name: Path(folder)}
        )
    return name
