"""Takes requests from the queues, and publishes their replies.

A request is acknowledged only when its result is on disk and the broker has confirmed its reply. One thread talks to
the broker and keeps the connection's heartbeat going, while other threads wait for the workers.
"""

import logging
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from pika.exceptions import ChannelWrongStateError, NackError, UnroutableError

from corpus.serve.broker.connection import CONNECTION_ERRORS, Broker, Channel, publish
from corpus.serve.broker.handler import Delivery, RequestHandler
from corpus.serve.broker.messages import DEAD_LETTER, STEPS, QueueReply, queue_name

POLL_SECONDS = 0.2  # the longest delay before a call of `stop` is noticed
_log = logging.getLogger("corpus")
_OutcomeFuture = Future[QueueReply | str]


class QueueConsumer:
    def __init__(
        self, broker: Broker, queue: str, steps: Collection[str], handler: RequestHandler, concurrency: int
    ) -> None:
        self._broker, self._queue, self._steps = broker, queue, steps
        self._handler, self._concurrency = handler, concurrency
        self._is_stopping = False

    def stop(self) -> None:
        """Make `run` finish the requests in progress and then return. This is safe to call from a signal handler."""
        self._is_stopping = True

    def run(self) -> None:
        threads = ThreadPoolExecutor(self._concurrency)
        try:
            for attempt in self._broker.connection_attempts(lambda: not self._is_stopping, retry_first_connection=True):
                with attempt, self._broker.channel() as channel:
                    self._consume(channel, threads)
        finally:
            threads.shutdown(wait=self._is_stopping, cancel_futures=True)

    def _consume(self, channel: Channel, threads: ThreadPoolExecutor) -> None:
        in_flight: dict[_OutcomeFuture, tuple[Delivery, int]] = {}

        def wake_connection(_: _OutcomeFuture) -> None:
            """Make `process_data_events` return early."""
            with suppress(*CONNECTION_ERRORS):
                channel.connection.add_callback_threadsafe(lambda: None)

        def on_message(step: str, _: Channel, method: Any, properties: Any, body: bytes) -> None:
            delivery = Delivery(step, body, properties.correlation_id, properties.reply_to, method.redelivered)
            in_flight[future := threads.submit(self._handler.handle, delivery)] = delivery, method.delivery_tag
            future.add_done_callback(wake_connection)

        for step in (*STEPS, DEAD_LETTER):
            self._broker.declare(queue_name(self._queue, step))
        # One extra request is prefetched, so that no worker is idle while a reply is being published.
        channel.basic_qos(prefetch_count=self._concurrency + 1)
        consumers = [
            channel.basic_consume(queue_name(self._queue, step), partial(on_message, step)) for step in self._steps
        ]
        _log.info("Waiting for requests on %s.", ", ".join(queue_name(self._queue, step) for step in self._steps))
        try:
            while consumers or in_flight:
                channel.connection.process_data_events(POLL_SECONDS)
                # The broker cancels a consumer if, for example, its queue is deleted.
                if not channel.is_open or len(channel.consumer_tags) < len(consumers):
                    raise ChannelWrongStateError
                while self._is_stopping and consumers:
                    channel.basic_cancel(consumers.pop())
                for future in [
                    future for future in in_flight if future.done() or (self._is_stopping and future.cancel())
                ]:
                    self._settle(channel, future, *in_flight.pop(future))
        finally:
            for future in in_flight:  # The broker will deliver these requests again.
                future.cancel()

    def _settle(self, channel: Channel, future: _OutcomeFuture, delivery: Delivery, delivery_tag: int) -> None:
        """Publish the reply or forward the request, and then acknowledge it. Requeue a request that was cancelled."""
        if future.cancelled():
            channel.basic_nack(delivery_tag)
            return
        outcome = future.result()
        if isinstance(outcome, str):
            reply_properties = {"correlation_id": delivery.correlation_id, "reply_to": delivery.reply_to}
            publish(channel, queue_name(self._queue, outcome), delivery.body, **reply_properties)
        else:
            self._publish_reply(channel, delivery, outcome)
        channel.basic_ack(delivery_tag)
        self._handler.delete_state(delivery, is_finished=not isinstance(outcome, str))

    def _publish_reply(self, channel: Channel, delivery: Delivery, reply: QueueReply) -> None:
        def dead_letter(body: bytes, reason: str) -> None:
            reply_properties = {"correlation_id": delivery.correlation_id, "reply_to": delivery.reply_to}
            publish(channel, queue_name(self._queue, DEAD_LETTER), body, headers={"reason": reason}, **reply_properties)

        _log.info("%s: %r%s", reply.status, reply.file, f" ({reply.error.message!r})" if reply.error else "")
        if reply.status == "rejected" and reply.error:
            dead_letter(delivery.body, f"{reply.error.kind}: {reply.error.message}")
        if not delivery.reply_to:
            return
        body, request_queues = reply.model_dump_json().encode(), [queue_name(self._queue, step) for step in STEPS]
        try:
            if delivery.reply_to in request_queues:
                raise UnroutableError([])
            publish(channel, delivery.reply_to, body, correlation_id=delivery.correlation_id)
        except (UnroutableError, NackError):
            dead_letter(body, "undeliverable: this reply could not be delivered to the queue named in reply_to.")
