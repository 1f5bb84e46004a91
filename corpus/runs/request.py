"""What a user asks of a run, in a form that can travel to another process or machine."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from corpus.config import Config
from corpus.resources.storage import Resource


@dataclass(frozen=True)
class Request:
    inputs: Sequence[str]
    out: str
    config: Config
    sequential: bool = False
    retry_failed: bool = False
    password: str | None = field(default=None, repr=False)
    address: str | None = None  # of a cluster to join
    shipped_models: Mapping[str, Resource] | None = None  # in a job, which came with its code and these

    def to_json(self) -> str:
        return json.dumps(asdict(self) | {"config": self.config.model_dump()}, default=str)

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        values["config"] = Config.model_validate(values["config"])
        for language, model in (values["shipped_models"] or {}).items():
            values["shipped_models"][language] = Resource(**model | {"folder": Path(model["folder"])})
        return cls(**values)
