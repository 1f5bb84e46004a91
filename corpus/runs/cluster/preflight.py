"""What the nodes of a cluster are sent, and what each must have of its own."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import actors
import corpus
from actors.protocol import AbortError
from actors.shipping import arrived, fits
from corpus.resources.storage import Resource
from corpus.runs.cluster.versions import mismatch, versions
from corpus.runs.items import Whole
from corpus.store.dataset import staged_file
from corpus.util.location import Location

SAMPLES = 5  # inputs looked for in each mount or bucket
_SHARED = "Every node needs it under the same name: use a shared mount, or a URI and credentials on each node."


def cargo(models: Iterable[Resource]) -> dict[str, Path]:
    """The code, and each model that is small enough to send."""
    code = {package.__name__: Path(package.__path__[0]) for package in (corpus, actors)}
    return code | {_shipped_name(model): model.folder for model in models if fits(model.folder)}


def on_this_node(model: Resource) -> Resource:
    return replace(model, folder=arrived(_shipped_name(model)) or model.folder)


def _shipped_name(model: Resource) -> str:
    return f"corpus_model_{model.digest}"


@dataclass(frozen=True)
class NodeNeeds:
    """Without these a node would fail documents that are sound, or give other rows than its neighbours."""

    versions: dict[str, str]
    inputs: list[list[Location]]  # a node must see one of each list; any single file may have vanished

    @classmethod
    def of(cls, items: Sequence[Whole]) -> Self:
        by_root: defaultdict[tuple[str, ...], list[Location]] = defaultdict(list)
        for location in (item.input.location for item in items if item.input.size is not None):
            by_root[location.prefix, *location.path.split("/")[:-1][:3]].append(location)
        return cls(versions(), [files[:: len(files) // SAMPLES + 1] for files in list(by_root.values())[:100]])

    def check_software(self, models: Iterable[Resource]) -> None:
        if difference := mismatch(self.versions):
            raise AbortError(difference)
        for model in map(on_this_node, models):
            if not model.folder.is_dir():
                raise AbortError(f"{model.name} is too large to send, and is not in {model.folder} on this node.")

    def check(self, staging: Location, models: Mapping[str, Resource]) -> None:
        self.check_software(models.values())
        try:
            for files in self.inputs:
                if not any(file.exists() for file in files):
                    raise AbortError(f"It cannot see the input {files[0]}. {_SHARED}")
            if not staging.exists():
                raise AbortError(f"It cannot see the output {str(staging).rsplit('/', 2)[0]}. {_SHARED}")
            (trial := staged_file(staging)).write(b"")
            trial.remove()
        except OSError as error:
            raise AbortError(f"It cannot use the input or the output: {error}") from None
