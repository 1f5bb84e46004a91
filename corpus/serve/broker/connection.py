"""Where the broker is, and how to stay connected to it. No message here has its credentials."""

import logging
import os
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias
from urllib.parse import urlsplit

import pika
from pika.adapters.utils.connection_workflow import AMQPConnectorException
from pika.exceptions import (
    AMQPError,
    AuthenticationError,
    ChannelClosedByBroker,
    ProbableAccessDeniedError,
    ProbableAuthenticationError,
)

from corpus.errors import RunError, UsageError

Channel: TypeAlias = Any
LOCAL = "amqp://guest:guest@127.0.0.1:5672/%2F"
RETRY_SECONDS = 1.0
LOST = (AMQPError, AMQPConnectorException, OSError)
_NOT_FOUND, _REFUSED = 404, 403
_log = logging.getLogger("corpus")


class Broker:
    def __init__(self, url: str | None, environment: Mapping[str, str] = os.environ) -> None:
        def setting(name: str) -> str | None:
            return environment.get(f"CORPUS_BROKER{name}") or None

        url = url or setting("") or LOCAL
        try:
            if urlsplit(url).scheme not in ("amqp", "amqps"):
                raise ValueError
            own = self._parameters = pika.URLParameters(url)
        except (ValueError, TypeError, SyntaxError, OSError):  # their messages may quote the password
            raise UsageError(
                "The broker's URL is not like amqp://USER:PASSWORD@HOST:PORT/VHOST, or amqps://."
            ) from None
        user, password = setting("_USER") or own.credentials.username, setting("_PASSWORD") or own.credentials.password
        own.credentials, own.virtual_host = pika.PlainCredentials(user, password), setting("_VHOST") or own.virtual_host
        if setting("_CA") or setting("_CERT"):
            if not own.ssl_options:
                raise UsageError("A certificate is given for the broker, so its URL must start with amqps://.")
            try:
                context = ssl.create_default_context(cafile=setting("_CA"))
                if certificate := setting("_CERT"):
                    context.load_cert_chain(certificate, setting("_KEY"))
            except OSError as error:
                raise UsageError(f"Cannot load CORPUS_BROKER_CA, _CERT or _KEY: {error}") from None
            own.ssl_options = pika.SSLOptions(context, own.host)
        self._was_reached = False

    def __str__(self) -> str:
        return f"{self._parameters.host}:{self._parameters.port} (virtual host {self._parameters.virtual_host})"

    @contextmanager
    def channel(self) -> Iterator[Channel]:
        """The broker confirms what is published on it. Raises one of LOST for what a new connection may mend."""
        try:
            connection = pika.BlockingConnection(self._parameters)
        except ssl.SSLCertVerificationError as error:
            raise UsageError(f"The broker {self} is not trusted: {error.verify_message} (CORPUS_BROKER_CA).") from None
        except (AuthenticationError, ProbableAuthenticationError, ProbableAccessDeniedError) as error:
            # A broker that is going down looks the same to pika, but gives no code.
            if "ACCESS_REFUSED" in str(error) or "NOT_ALLOWED" in str(error):
                raise UsageError(f"The broker {self} refuses this user, password or virtual host.") from None
            raise
        self._was_reached = True
        try:
            channel = connection.channel()
            channel.confirm_delivery()
            yield channel
        except ChannelClosedByBroker as error:
            if error.reply_code == _REFUSED:
                raise UsageError(f"The broker {self} does not allow this: {error.reply_text}") from None
            raise
        finally:
            with suppress(*LOST):
                connection.close()

    def declare(self, name: str, arguments: Mapping[str, Any] | None = None) -> None:
        """A durable queue, unless there is one of this name already, such as a quorum queue of the user's."""
        with self.channel() as channel:  # on a connection of its own, since pika spreads a channel's error
            try:
                channel.queue_declare(name, passive=True)
            except ChannelClosedByBroker as error:
                if error.reply_code != _NOT_FOUND:
                    raise
                channel.connection.channel().queue_declare(name, durable=True, arguments=arguments)

    def attempts(self, goes_on: Callable[[], object], waits_at_first: bool) -> Iterator[Any]:
        """Context managers that give a channel and swallow its loss, for as long as `goes_on`."""
        is_down = False

        @contextmanager
        def surviving() -> Iterator[None]:
            nonlocal is_down
            self._was_reached, was_ever = False, is_down or waits_at_first
            try:
                yield
            except LOST as error:
                if not was_ever and not self._was_reached:
                    raise RunError(f"Cannot reach the broker {self}: {type(error).__name__}.") from None
                if self._was_reached or not is_down:
                    _log.warning("No connection to the broker %s (%s). Trying again.", self, type(error).__name__)
                is_down = True
                time.sleep(RETRY_SECONDS)

        while goes_on():
            yield surviving()


def publish(channel: Channel, queue: str, body: bytes, **properties: Any) -> None:
    """Returns once the broker has it on disk. Raises UnroutableError if there is no such queue."""
    stored = pika.BasicProperties(content_type="application/json", delivery_mode=2, **properties)
    channel.basic_publish("", queue, body, stored, mandatory=True)
