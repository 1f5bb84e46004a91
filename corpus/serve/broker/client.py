"""Sends the files of a folder to the workers, and collects their replies."""

import os
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpus.errors import RunError, UsageError
from corpus.serve.broker.connection import Broker, publish
from corpus.serve.broker.messages import DEFAULT_QUEUE, QueueReply, QueueRequest

REPLY_QUEUE_EXPIRY_MS = 24 * 3600 * 1000  # The broker deletes a reply queue this long after its client has gone.


def send(
    folder: str | os.PathLike[str],
    within: str = "",
    *,
    broker: str | None = None,
    queue: str = DEFAULT_QUEUE,
    preset: str | None = None,
    template: str | None = None,
    stages: list[str] | None = None,
    format: str | None = None,
    table: str | None = None,
    timeout: float | None = None,
) -> list[QueueReply]:
    """Send files to the workers, and return one reply for each file, sorted by file name.

    `folder` is the workers' folder IN. `within` selects a file or subfolder of it. `timeout` is the longest time to
    wait for the next reply, in seconds.
    """
    prototype = QueueRequest(file="-", preset=preset, template=template, stages=stages, format=format, table=table)
    replies = send_requests(Broker(broker), queue, build_requests(Path(folder), within, prototype), timeout)
    return sorted(replies, key=lambda reply: reply.file or "")


def build_requests(folder: Path, within: str, prototype: QueueRequest) -> list[QueueRequest]:
    """Return a copy of `prototype` for each file at or below `folder / within`."""
    start = Path(os.path.abspath(folder / within))
    if not start.is_relative_to(folder := Path(os.path.abspath(folder))):
        raise UsageError(f"{within} is not within {folder}.")
    files = [start] if start.is_file() else sorted(path for path in start.rglob("*") if not path.is_dir())
    if not files:
        raise UsageError(f"There is no file in {start}.")
    names = (os.fsencode(path.relative_to(folder)).decode(errors="backslashreplace") for path in files)
    return [prototype.model_copy(update={"file": name}) for name in names]


def send_requests(
    broker: Broker, queue: str, requests: Sequence[QueueRequest], timeout: float | None
) -> Iterator[QueueReply]:
    """Publish the requests, and yield their replies as they arrive.

    Each reply is yielded once, even if it is delivered several times or the broker restarts.
    """
    reply_queue = f"{queue}.replies.{uuid.uuid4().hex}"
    pending_ids, sent_count = {str(number) for number in range(len(requests))}, 0
    for attempt in broker.connection_attempts(lambda: pending_ids, retry_first_connection=False):
        with attempt, broker.channel() as channel:
            broker.declare(queue)
            broker.declare(reply_queue, {"x-expires": REPLY_QUEUE_EXPIRY_MS})
            while sent_count < len(requests):
                body = requests[sent_count].model_dump_json(exclude_none=True).encode()
                publish(channel, queue, body, correlation_id=str(sent_count), reply_to=reply_queue)
                sent_count += 1
            for method, properties, body in channel.consume(reply_queue, inactivity_timeout=timeout):
                if method is None:
                    raise RunError(f"No reply came in {timeout:g} s. {len(pending_ids):,} requests stay in the queue.")
                if properties.correlation_id in pending_ids:
                    pending_ids.remove(properties.correlation_id)
                    yield QueueReply.model_validate_json(body)
                channel.basic_ack(method.delivery_tag)
                if not pending_ids:
                    channel.queue_delete(reply_queue)
                    break
