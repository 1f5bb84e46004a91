"""What the viewer and the service share: who may ask, what a browser may do with the answer, and the server."""

import base64
import binascii
import ipaddress
import secrets
import socket
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, Request
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from corpus.errors import RunError, UsageError

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'; base-uri 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
}


class Gate:
    """Keeps out other web pages in the user's browser, and everyone without the token, if there is one.

    Without a token the host must be named as loopback, or a page could make its own name lead here.
    """

    def __init__(self, app: ASGIApp, passwords: Callable[[str], Sequence[str]] | None = None) -> None:
        """`passwords` gives those that open a path. None are needed for a path that has none."""
        self._app, self._passwords = app, passwords

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope, Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, with_headers)

    def _refusal(self, scope: Scope, headers: Headers) -> Response | None:
        host, origin, site = headers.get("host", ""), headers.get("origin"), headers.get("sec-fetch-site")
        if not self._passwords and not is_loopback(_host_name(host)):
            return problem(403, "Ask for this server as localhost or 127.0.0.1.")
        is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        is_foreign = site not in ("same-origin", "none") if site else origin and origin.partition("://")[2] != host
        if is_foreign and not is_link:
            return problem(403, "Other web pages may not use this server.")
        passwords = self._passwords(scope["path"]) if self._passwords else ()
        if passwords and not any(secrets.compare_digest(_given_token(headers), own.encode()) for own in passwords):
            response = problem(401, "Give the token, as a bearer token or as the password.")
            response.headers["www-authenticate"] = 'Basic realm="Corpus"'
            return response
        return None


def problem(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)


def is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def new_app(**options: object) -> FastAPI:
    """Without FastAPI's pages of documentation, which load their scripts from another host."""
    app = FastAPI(docs_url=None, redoc_url=None, **options)  # type: ignore[arg-type]

    def explain(request: Request, error: Exception) -> Response:
        return problem(400 if isinstance(error, UsageError) else 503, str(error))

    for kind in (UsageError, RunError):
        app.add_exception_handler(kind, explain)
    return app


def listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port.") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Until Ctrl-C or SIGTERM."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(app, log_level="error", access_log=False, lifespan="off", timeout_graceful_shutdown=10)
    uvicorn.Server(config).run([listener])


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _given_token(headers: Headers) -> bytes:
    scheme, _, given = headers.get("authorization", "").encode("latin-1").partition(b" ")
    if scheme.lower() != b"basic":
        return given.strip()
    try:
        return base64.b64decode(given).partition(b":")[2]
    except binascii.Error:
        return b""
