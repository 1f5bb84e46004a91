"""Consumes requests. A message is acknowledged only when its result is on disk and the broker has its reply.

One thread talks to the broker, and so keeps the heartbeat while others wait for the workers.
"""

import logging
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from pika.exceptions import ChannelWrongStateError, NackError, UnroutableError

from corpus.serve.broker.connection import LOST, Broker, Channel, publish
from corpus.serve.broker.handling import Handler, Message
from corpus.serve.broker.messages import DEAD, STEPS, Reply, queue_of

POLL_SECONDS = 0.2  # how soon a request to stop is seen
_log = logging.getLogger("corpus")
_Work = Future[Reply | str]


class Worker:
    def __init__(self, broker: Broker, queue: str, steps: Collection[str], handler: Handler, slots: int) -> None:
        self._broker, self._queue, self._steps, self._handler, self._slots = broker, queue, steps, handler, slots
        self._is_stopping = False

    def stop(self) -> None:
        """Finish what is begun, and take no more. Safe in a signal handler."""
        self._is_stopping = True

    def run(self) -> None:
        threads = ThreadPoolExecutor(self._slots)
        try:
            for surviving in self._broker.attempts(lambda: not self._is_stopping, waits_at_first=True):
                with surviving, self._broker.channel() as channel:
                    self._consume(channel, threads)
        finally:
            threads.shutdown(wait=self._is_stopping, cancel_futures=True)

    def _consume(self, channel: Channel, threads: ThreadPoolExecutor) -> None:
        in_hand: dict[_Work, tuple[Message, int]] = {}

        def wake(_: _Work) -> None:
            with suppress(*LOST):
                channel.connection.add_callback_threadsafe(lambda: None)

        def take(step: str, _: Channel, delivery: Any, properties: Any, body: bytes) -> None:
            message = Message(step, body, properties.correlation_id, properties.reply_to, delivery.redelivered)
            in_hand[work := threads.submit(self._handler.handle, message)] = message, delivery.delivery_tag
            work.add_done_callback(wake)

        for step in (*STEPS, DEAD):
            self._broker.declare(queue_of(self._queue, step))
        channel.basic_qos(prefetch_count=self._slots + 1)  # one waits, so that no worker idles during a reply
        consumers = [channel.basic_consume(queue_of(self._queue, step), partial(take, step)) for step in self._steps]
        _log.info("Waiting for requests on %s.", ", ".join(queue_of(self._queue, step) for step in self._steps))
        try:
            while consumers or in_hand:
                channel.connection.process_data_events(POLL_SECONDS)
                if not channel.is_open or len(channel.consumer_tags) < len(consumers):  # its queue was deleted, say
                    raise ChannelWrongStateError
                while self._is_stopping and consumers:
                    channel.basic_cancel(consumers.pop())
                for work in [work for work in in_hand if work.done() or (self._is_stopping and work.cancel())]:
                    self._settle(channel, work, *in_hand.pop(work))
        finally:
            for work in in_hand:  # the broker delivers them again
                work.cancel()

    def _settle(self, channel: Channel, work: _Work, message: Message, tag: int) -> None:
        if work.cancelled():
            return channel.basic_nack(tag)  # type: ignore[no-any-return]
        outcome = work.result()
        if isinstance(outcome, str):
            addressed = {"correlation_id": message.correlation_id, "reply_to": message.reply_to}
            publish(channel, queue_of(self._queue, outcome), message.body, **addressed)
        else:
            self._reply(channel, message, outcome)
        channel.basic_ack(tag)
        self._handler.forget(message, is_finished=not isinstance(outcome, str))
        return None

    def _reply(self, channel: Channel, message: Message, reply: Reply) -> None:
        def bury(body: bytes, reason: str) -> None:
            addressed = {"correlation_id": message.correlation_id, "reply_to": message.reply_to}
            publish(channel, queue_of(self._queue, DEAD), body, headers={"reason": reason}, **addressed)

        _log.info("%s: %r%s", reply.status, reply.file, f" ({reply.error.message!r})" if reply.error else "")
        if reply.status == "rejected" and reply.error:
            bury(message.body, f"{reply.error.kind}: {reply.error.message}")
        if not message.reply_to:
            return
        body, own_queues = reply.model_dump_json().encode(), [queue_of(self._queue, step) for step in STEPS]
        try:
            if message.reply_to in own_queues:
                raise UnroutableError([])
            publish(channel, message.reply_to, body, correlation_id=message.correlation_id)
        except (UnroutableError, NackError):
            bury(body, "undeliverable: this reply was not taken by the queue that reply_to names.")
