"""Connects and reconnects to the RabbitMQ broker. No error or log message of this module contains credentials."""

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
DEFAULT_URL = "amqp://guest:guest@127.0.0.1:5672/%2F"
RETRY_SECONDS = 1.0
CONNECTION_ERRORS = (AMQPError, AMQPConnectorException, OSError)
_NOT_FOUND, _ACCESS_REFUSED = 404, 403  # AMQP reply codes
_PERSISTENT = 2  # the AMQP delivery mode in which the broker stores a message on disk
_log = logging.getLogger("corpus")


class Broker:
    """The address and credentials of a broker, from a URL and the CORPUS_BROKER environment variables."""

    def __init__(self, url: str | None, environment: Mapping[str, str] = os.environ) -> None:
        def get_setting(name: str) -> str | None:
            return environment.get(f"CORPUS_BROKER{name}") or None

        url = url or get_setting("") or DEFAULT_URL
        try:
            if urlsplit(url).scheme not in ("amqp", "amqps"):
                raise ValueError
            parameters = self._parameters = pika.URLParameters(url)
        except (ValueError, TypeError, SyntaxError, OSError):  # Their messages may quote the password.
            raise UsageError(
                "The broker's URL is invalid. Use the form amqp://USER:PASSWORD@HOST:PORT/VHOST, or amqps:// for TLS."
            ) from None
        user = get_setting("_USER") or parameters.credentials.username
        password = get_setting("_PASSWORD") or parameters.credentials.password
        parameters.credentials = pika.PlainCredentials(user, password)
        parameters.virtual_host = get_setting("_VHOST") or parameters.virtual_host
        if get_setting("_CA") or get_setting("_CERT"):
            if not parameters.ssl_options:
                raise UsageError("A certificate is given for the broker, so its URL must start with amqps://.")
            try:
                context = ssl.create_default_context(cafile=get_setting("_CA"))
                if certificate := get_setting("_CERT"):
                    context.load_cert_chain(certificate, get_setting("_KEY"))
            except OSError as error:
                raise UsageError(f"Cannot load CORPUS_BROKER_CA, _CERT or _KEY: {error}") from None
            parameters.ssl_options = pika.SSLOptions(context, parameters.host)
        self._was_reached = False

    def __str__(self) -> str:
        return f"{self._parameters.host}:{self._parameters.port} (virtual host {self._parameters.virtual_host})"

    @contextmanager
    def channel(self) -> Iterator[Channel]:
        """Open a new connection, and yield a channel with publisher confirms.

        A failure that reconnecting may fix raises one of CONNECTION_ERRORS. Other failures raise UsageError.
        """
        try:
            connection = pika.BlockingConnection(self._parameters)
        except ssl.SSLCertVerificationError as error:
            raise UsageError(
                f"The broker {self} is not trusted: {error.verify_message}. "
                "To trust another certificate authority, set CORPUS_BROKER_CA."
            ) from None
        except (AuthenticationError, ProbableAuthenticationError, ProbableAccessDeniedError) as error:
            # pika raises the same errors for a broker that is shutting down, but then they have no reply code.
            if "ACCESS_REFUSED" in str(error) or "NOT_ALLOWED" in str(error):
                raise UsageError(f"The broker {self} refuses this user, password or virtual host.") from None
            raise
        self._was_reached = True
        try:
            channel = connection.channel()
            channel.confirm_delivery()
            yield channel
        except ChannelClosedByBroker as error:
            if error.reply_code == _ACCESS_REFUSED:
                raise UsageError(f"The broker {self} refused an operation: {error.reply_text}") from None
            raise
        finally:
            with suppress(*CONNECTION_ERRORS):
                connection.close()

    def declare(self, name: str, arguments: Mapping[str, Any] | None = None) -> None:
        """Create a durable queue, unless one with this name exists already, such as a quorum queue made by the user."""
        # This uses a separate connection, because pika passes a channel's error on to the rest of its connection.
        with self.channel() as channel:
            try:
                channel.queue_declare(name, passive=True)
            except ChannelClosedByBroker as error:
                if error.reply_code != _NOT_FOUND:
                    raise
                channel.connection.channel().queue_declare(name, durable=True, arguments=arguments)

    def connection_attempts(self, should_continue: Callable[[], object], retry_first_connection: bool) -> Iterator[Any]:
        """Yield one context manager for each attempt to use the broker, while `should_continue` returns true.

        Each context manager suppresses connection errors, and pauses before the next attempt. If the very first
        connection fails, it raises RunError instead, unless `retry_first_connection` is set.
        """
        has_failed = False

        @contextmanager
        def attempt() -> Iterator[None]:
            nonlocal has_failed
            self._was_reached = False
            should_retry = has_failed or retry_first_connection
            try:
                yield
            except CONNECTION_ERRORS as error:
                if not should_retry and not self._was_reached:
                    raise RunError(f"Cannot reach the broker {self}: {type(error).__name__}.") from None
                if self._was_reached or not has_failed:
                    _log.warning("No connection to the broker %s (%s). Trying again.", self, type(error).__name__)
                has_failed = True
                time.sleep(RETRY_SECONDS)

        while should_continue():
            yield attempt()


def publish(channel: Channel, queue: str, body: bytes, **properties: Any) -> None:
    """Publish a message and wait until the broker has it on disk. Raise UnroutableError if the queue does not exist."""
    message_properties = pika.BasicProperties(content_type="application/json", delivery_mode=_PERSISTENT, **properties)
    channel.basic_publish("", queue, body, message_properties, mandatory=True)
