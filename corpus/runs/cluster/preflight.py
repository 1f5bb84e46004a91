"""What is uploaded to the nodes of a cluster, and the checks of what each node must have itself."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import actors
import corpus
from actors.protocol import AbortError
from actors.runtime_env import can_upload, find_uploaded_folder
from corpus.resources.records import Resource
from corpus.runs.cluster.versions import describe_mismatch, installed_versions
from corpus.runs.tasks import DocumentTask
from corpus.store.writer import new_staged_file
from corpus.util.location import Location

SAMPLES_PER_ROOT = 5  # how many inputs a node looks for in each mount or bucket
MAX_ROOTS = 100
_SHARING_HINT = "Every node needs it under the same name. Use a shared mount, or a URI with credentials on each node."


def folders_to_upload(resources: Iterable[Resource]) -> dict[str, Path]:
    """Return the code, and each resource that is small enough to upload."""
    code = {package.__name__: Path(package.__path__[0]) for package in (corpus, actors)}
    return code | {_upload_name(resource): resource.folder for resource in resources if can_upload(resource.folder)}


def locate_on_node(resource: Resource) -> Resource:
    """Point a resource at its uploaded copy, if this node has one."""
    return replace(resource, folder=find_uploaded_folder(_upload_name(resource)) or resource.folder)


def _upload_name(resource: Resource) -> str:
    return f"corpus_model_{resource.digest}"


@dataclass(frozen=True)
class NodeRequirements:
    """A node that lacks these would fail good documents, or produce different rows from the other nodes."""

    versions: dict[str, str]
    inputs: list[list[Location]]  # A node must see one file of each list. Any single file may have been deleted.

    @classmethod
    def for_tasks(cls, tasks: Sequence[DocumentTask]) -> Self:
        by_root: defaultdict[tuple[str, ...], list[Location]] = defaultdict(list)
        for location in (task.input.location for task in tasks if task.input.size is not None):
            by_root[location.prefix, *location.path.split("/")[:-1][:3]].append(location)
        samples = [files[:: len(files) // SAMPLES_PER_ROOT + 1] for files in list(by_root.values())[:MAX_ROOTS]]
        return cls(installed_versions(), samples)

    def check_software(self, resources: Iterable[Resource]) -> None:
        if mismatch := describe_mismatch(self.versions):
            raise AbortError(mismatch)
        for resource in map(locate_on_node, resources):
            if not resource.folder.is_dir():
                raise AbortError(f"{resource.name} is too large to upload, and is not in {resource.folder} there.")

    def check(self, staging: Location, resources: Iterable[Resource]) -> None:
        self.check_software(resources)
        try:
            for files in self.inputs:
                if not any(file.exists() for file in files):
                    raise AbortError(f"A worker cannot see the input {files[0]}. {_SHARING_HINT}")
            if not staging.exists():
                raise AbortError(f"A worker cannot see the output {str(staging).rsplit('/', 2)[0]}. {_SHARING_HINT}")
            (probe := new_staged_file(staging)).write(b"")
            probe.remove()
        except OSError as error:
            raise AbortError(f"A worker cannot use the input or the output: {error}") from None
