"""Sends the files of a folder to the workers, and collects their replies."""

import os
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpus.errors import RunError, UsageError
from corpus.serve.broker.connection import Broker, publish
from corpus.serve.broker.messages import QUEUE, Reply, Request

EXPIRY_MS = 24 * 3600 * 1000  # of a queue of replies whose client has gone


def send(
    folder: str | os.PathLike[str],
    within: str = "",
    *,
    broker: str | None = None,
    queue: str = QUEUE,
    preset: str | None = None,
    template: str | None = None,
    stages: list[str] | None = None,
    format: str | None = None,
    table: str | None = None,
    timeout: float | None = None,
) -> list[Reply]:
    """`folder` is the workers' IN, and `within` a file or folder in it. Gives one reply a file, in the order of names.

    `timeout` is the longest wait for the next reply, in seconds.
    """
    own = Request(file="-", preset=preset, template=template, stages=stages, format=format, table=table)
    replies = exchange(Broker(broker), queue, requests_for(Path(folder), within, own), timeout)
    return sorted(replies, key=lambda reply: reply.file or "")


def requests_for(folder: Path, within: str, model: Request) -> list[Request]:
    start = Path(os.path.abspath(folder / within))
    if not start.is_relative_to(folder := Path(os.path.abspath(folder))):
        raise UsageError(f"{within} is not within {folder}.")
    files = [start] if start.is_file() else sorted(path for path in start.rglob("*") if not path.is_dir())
    if not files:
        raise UsageError(f"There is no file in {start}.")
    names = (os.fsencode(path.relative_to(folder)).decode(errors="backslashreplace") for path in files)
    return [model.model_copy(update={"file": name}) for name in names]


def exchange(broker: Broker, queue: str, requests: Sequence[Request], timeout: float | None) -> Iterator[Reply]:
    """Each reply once, as it comes, however often it is delivered and whenever the broker restarts."""
    replies = f"{queue}.replies.{uuid.uuid4().hex}"
    awaited, sent = {str(number) for number in range(len(requests))}, 0
    for surviving in broker.attempts(lambda: awaited, waits_at_first=False):
        with surviving, broker.channel() as channel:
            broker.declare(queue)
            broker.declare(replies, {"x-expires": EXPIRY_MS})
            while sent < len(requests):
                body = requests[sent].model_dump_json(exclude_none=True).encode()
                publish(channel, queue, body, correlation_id=str(sent), reply_to=replies)
                sent += 1
            for delivery, properties, body in channel.consume(replies, inactivity_timeout=timeout):
                if delivery is None:
                    raise RunError(f"No reply came in {timeout:g} s. {len(awaited):,} requests stay in the queue.")
                if properties.correlation_id in awaited:
                    awaited.remove(properties.correlation_id)
                    yield Reply.model_validate_json(body)
                channel.basic_ack(delivery.delivery_tag)
                if not awaited:
                    channel.queue_delete(replies)
                    break
