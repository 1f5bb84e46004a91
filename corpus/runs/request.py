"""What a user asks of a run, in a form that can be sent to another process or machine."""

import json
from dataclasses import asdict, dataclass, field

from pydantic import TypeAdapter

from corpus.config import Config
from corpus.resources.records import Resources


@dataclass(frozen=True)
class RunRequest:
    inputs: list[str]
    out: str
    config: Config
    sequential: bool = False
    retry_failed: bool = False
    password: str | None = field(default=None, repr=False)
    address: str | None = None  # of a cluster to join
    resources: Resources | None = None  # in a submitted job: the resources that were uploaded with it

    def to_json(self) -> str:
        return json.dumps(asdict(self) | {"config": self.config.model_dump()}, default=str)

    @staticmethod
    def from_json(text: str) -> "RunRequest":
        return TypeAdapter(RunRequest).validate_python(json.loads(text))
