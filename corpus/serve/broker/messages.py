"""What goes through the queues, as JSON, and what the queues are called."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

QUEUE = "corpus"
STEPS = ("read", "ocr", "annotate")  # each has a queue
DEAD = "dead"


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    file: str = Field(min_length=1, max_length=4096)  # within the folder IN
    preset: str | None = None
    template: str | None = None
    stages: list[str] | str | None = None
    format: str | None = None
    table: str | None = None  # of parquet, csv or xlsx


class Trouble(BaseModel):
    kind: str
    message: str


class Reply(BaseModel):
    file: str | None
    status: Literal["ok", "failed", "skipped", "rejected"]
    result: str | None = None  # within the folder OUT
    error: Trouble | None = None
    pages: int | None = None
    review: int = 0  # fields that a person should look at


def queue_of(first: str, step: str) -> str:
    return first if step == STEPS[0] else f"{first}.{step}"
