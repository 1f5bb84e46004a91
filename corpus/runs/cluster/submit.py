"""Hands a run to a cluster as a job, with the code and the models that it needs."""

import json
import shlex
import tempfile
import time
import uuid
from dataclasses import replace
from pathlib import Path

from actors.jobs import Jobs
from corpus.runs.cluster.preflight import cargo
from corpus.runs.cluster.versions import versions
from corpus.runs.gathering import gather_models
from corpus.runs.observer import Observer
from corpus.runs.request import Request
from corpus.util.location import absolute


def submit(request: Request, jobs: Jobs, python: str, observer: Observer) -> str:
    """Gives the job's name. `python` is the cluster's interpreter."""
    name = f"corpus-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"
    models = gather_models(request.config, observer)
    inputs, out = list(map(absolute, request.inputs)), absolute(request.out)
    remote = replace(request, inputs=inputs, out=out, address="auto", shipped_models=models)
    # In a file, since the command and the environment of a job are shown in the cluster's dashboard.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "request.json").write_text(remote.to_json())
        Path(folder, "versions.json").write_text(json.dumps(versions()))
        jobs.submit(
            name, f"{shlex.quote(python)} -P -m corpus.cli.job {name}", cargo(models.values()) | {name: Path(folder)}
        )
    return name
