"""The JSON messages that go through the queues, and the names of the queues."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

DEFAULT_QUEUE = "corpus"
STEPS = ("read", "ocr", "annotate")  # Each step has its own queue.
DEAD_LETTER = "dead"  # the suffix of the queue for rejected requests and undeliverable replies


class QueueRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    file: str = Field(min_length=1, max_length=4096)  # a path in the folder IN
    preset: str | None = None
    template: str | None = None
    stages: list[str] | str | None = None
    format: str | None = None
    table: str | None = None  # the table to export, if the format is parquet, csv or xlsx


class ErrorDetails(BaseModel):
    kind: str
    message: str


class QueueReply(BaseModel):
    file: str | None
    status: Literal["ok", "failed", "skipped", "rejected"]
    result: str | None = None  # the result's path, relative to the folder OUT
    error: ErrorDetails | None = None
    pages: int | None = None
    review: int = 0  # the number of fields that a person should review


def queue_name(base_name: str, step: str) -> str:
    """Return the name of a step's queue. The queue of the first step has the base name itself."""
    return base_name if step == STEPS[0] else f"{base_name}.{step}"
