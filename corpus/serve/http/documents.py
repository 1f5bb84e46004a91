"""`/documents`: uploads, and all that there is to fetch of one."""

import hashlib
import hmac
import io
import tarfile
from collections.abc import Callable, Coroutine
from enum import StrEnum
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response, UploadFile
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse
from fastapi.routing import APIRoute
from lxml.builder import E
from lxml.etree import tostring
from starlette.types import Message

from corpus.export.document import Document
from corpus.export.formats import FLAT_FORMATS, FORMAT_NAMES, FORMATS
from corpus.export.names import sanitise_file_name
from corpus.export.xml import to_xml_text
from corpus.pipeline import switches
from corpus.serve.config_resolver import RequestOptions
from corpus.serve.http.jobs import Job
from corpus.serve.http.scheduler import JobScheduler, QueueFullError
from corpus.store.flat import TABLES
from corpus.store.selection import Selection

FORM_BYTES = 100_000  # of a request, besides its file
_ALIASES = {"bib": "bibtex"}
_PACKED = ("bibtex", "pretxp", "txp", "xml", "json")
_INERT = {"content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox"}
Name = StrEnum("Name", [*FORMAT_NAMES, *_ALIASES])  # type: ignore[misc]
Table = StrEnum("Table", TABLES)  # type: ignore[misc]


def key_of(token: str, id: str) -> str:
    """A password that opens one job, and tells nothing of the token."""
    return hmac.new(token.encode(), id.encode(), hashlib.sha256).hexdigest()[:32]


def job_finder(scheduler: JobScheduler) -> Callable[[str], Job]:
    def job_of(id: str) -> Job:
        if not (job := scheduler.jobs.get(id)):
            raise HTTPException(404, "There is no such document.")
        return job

    return job_of


def documents(scheduler: JobScheduler, most_bytes: int, token: str | None) -> APIRouter:
    router = APIRouter(
        route_class=_limited(scheduler, most_bytes), responses=_causes({404: "There is no such document."})
    )
    Found = Annotated[Job, Depends(job_finder(scheduler))]  # noqa: N806
    unready = _causes({400: "Its stages cannot give this format.", 409: "It is not finished, or has failed."})
    refusals = {400: "A choice is not on offer.", 413: "The file is too large.", 429: "The queue is full."}

    @router.post("/", include_in_schema=False)
    @router.post("", status_code=201, response_class=_Xml, responses=_causes(refusals))
    def upload(
        request: Request,
        upfile: UploadFile,
        preset: Annotated[str, Form(description=", ".join(scheduler.resolver.presets))] = "",
        template: Annotated[str, Form(description=", ".join(scheduler.resolver.templates))] = "",
        stages: Annotated[str, Form(description=f"Only these, with commas between: {', '.join(switches())}")] = "",
    ) -> Response:
        """Store a document and queue it. Its URI is in Location and in the body, which is JSON if that is accepted."""
        if (upfile.size or 0) > most_bytes:
            raise _too_large(most_bytes)
        name = sanitise_file_name(
            (upfile.filename or "").replace("\\", "/").rpartition("/")[2].encode(errors="replace").decode()
        )
        try:
            job = scheduler.accept(
                name or "upload", upfile.file, RequestOptions(preset or None, template or None, stages or None)
            )
        except QueueFullError:
            raise _queue_full() from None
        except OSError as error:
            raise HTTPException(507, f"The document could not be stored: {error.strerror}.") from None
        uri = request.url.replace(path=f"{request.url.path.rstrip('/')}/{job.id}", query="")
        # A client that knows only a URL with a password in it will ask for this one as it stands.
        is_basic = request.headers.get("authorization", "").lower().startswith("basic")
        if token and is_basic and "sec-fetch-site" not in request.headers and "origin" not in request.headers:
            uri = uri.replace(username="job", password=key_of(token, job.id))
        return _described(request, job, scheduler.status(job), str(uri), 201)

    @router.get("/{id}", response_class=_Xml)
    def describe(request: Request, job: Found) -> Response:
        """Its name and status."""
        return _described(request, job, scheduler.status(job), str(request.url.replace(query="")), 200)

    @router.delete("/{id}", status_code=204)
    def delete(job: Found) -> None:
        """Cancel it, and remove all that is stored of it."""
        scheduler.remove(job)

    @router.get("/{id}/status", response_class=PlainTextResponse)
    def status(job: Found) -> str:
        """Q:queued, R:running, S:succeeded or F:failed. The last two are final."""
        return scheduler.status(job)

    @router.get("/{id}/log", response_class=PlainTextResponse)
    def log(job: Found) -> bytes:
        """The log, as far as it has got."""
        return job.log.read_bytes()

    @router.get("/{id}/pdf", response_class=Response, responses=_content("application/pdf", "application/octet-stream"))
    def original(job: Found) -> Response:
        """The upload, unchanged, whatever its format."""
        with job.upload.open("rb") as file:
            mime = "application/pdf" if b"%PDF-" in file.read(1024) else "application/octet-stream"
        return FileResponse(job.upload, media_type=mime, filename=job.name)

    @router.get("/{id}/zip", response_class=Response, responses=unready | _content("application/x-gzip"))
    def packed(job: Found) -> Response:
        """A gzipped tar of the upload, the log, and bib, pretxp, txp, xml and json."""
        document, stem, file = _result(job), job.name.rpartition(".")[0] or job.name, io.BytesIO()
        members = {f"{stem}.log": job.log.read_bytes()}
        members |= {f"{stem}.{FORMATS[name].extension}": document.export(name) for name in _PACKED}
        members[f"upload-{job.name}" if job.name in members else job.name] = job.upload.read_bytes()
        with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as archive:
            for name, data in members.items():
                info = tarfile.TarInfo(f"{job.id}/{name}")
                info.size, info.mtime = len(data), int(job.accepted)
                archive.addfile(info, io.BytesIO(data))
        return Response(file.getvalue(), headers=_attached(f"{job.id}.tar.gz"), media_type="application/x-gzip")

    mimes = [*(own.mime for own in FORMATS.values()), *FLAT_FORMATS.values()]

    @router.get("/{id}/{format}", response_class=Response, responses=unready | _content(*mimes))
    def export(job: Found, format: Name, table: Table = Table("tokens")) -> Response:  # noqa: B008
        """The result in any format of `corpus export`. Parquet, CSV and XLSX hold one `table`."""
        name, document = _ALIASES.get(format, format.value), _result(job)
        if kind := FORMATS.get(name):
            if document.error and not kind.supports_failed:
                raise HTTPException(409, document.error.message)
            scheduler.resolver.resolve(job.options).require(kind.required_stage, name)
            mime = kind.mime + "; charset=utf-8" * (name == "bibtex")
            return Response(document.export(name), headers=_INERT, media_type=mime)
        data = document.export(name, table.value)
        return Response(data, headers=_attached(f"{table.value}.{name}"), media_type=FLAT_FORMATS[name])

    return router


class _Xml(Response):
    media_type = "application/xml"


def _described(request: Request, job: Job, status: str, uri: str, code: int) -> Response:
    about = {"uri": uri, "id": job.id, "name": job.name, "status": status}
    headers = {"location": quote(uri, "%/:@[]")} if code == 201 else {}
    if "json" in request.headers.get("accept", ""):
        return JSONResponse(about, code, headers)
    tree = E.document(*(E(name, to_xml_text(value)) for name, value in about.items()))
    return _Xml(tostring(tree, encoding="utf-8", xml_declaration=True), code, headers)


def _result(job: Job) -> Document:
    if not job.end:
        raise HTTPException(409, "It is not finished; see its status.", {"retry-after": "1"})
    if not job.result.exists():
        raise HTTPException(409, "It has failed; see its log.")
    return Document(Selection([job.result]).shards[0].read())


def _limited(scheduler: JobScheduler, most_bytes: int) -> type[APIRoute]:
    """FastAPI reads a whole body before it calls a route, so the limits are held to around that."""

    class Limited(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def within_limits(request: Request) -> Response:
                received = 0

                async def receive() -> Message:
                    nonlocal received
                    message = await request.receive()
                    if (received := received + len(message.get("body", b""))) > most_bytes + FORM_BYTES:
                        raise _too_large(most_bytes)
                    return message

                if int(request.headers.get("content-length", 0)) > most_bytes + FORM_BYTES:
                    raise _too_large(most_bytes)
                if request.method == "POST" and scheduler.is_full:
                    raise _queue_full()
                try:
                    return await handle(Request(request.scope, receive))
                except FileNotFoundError:
                    raise HTTPException(404, "The document has just been deleted.") from None

            return within_limits

    return Limited


def _too_large(most_bytes: int) -> HTTPException:
    return HTTPException(413, f"A file may have {most_bytes / 1e6:g} MB here (--max-upload-mb).")


def _queue_full() -> HTTPException:
    return HTTPException(429, "The queue is full (--max-queue). Try again later.", {"retry-after": "10"})


def _attached(name: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{name}"'}


def _causes(causes: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    return {code: {"description": cause} for code, cause in causes.items()}


def _content(*mimes: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {mime: {} for mime in mimes}}}
