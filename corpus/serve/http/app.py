"""Puts the HTTP service together: the documents, a viewer for each, its pages, health and metrics."""

import re
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Response
from fastapi.responses import FileResponse, HTMLResponse, PlainTextResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader
from starlette.types import ASGIApp

from corpus import __version__
from corpus.serve.http.documents import documents, job_finder, key_of
from corpus.serve.http.jobs import ID, Job
from corpus.serve.http.scheduler import JobScheduler
from corpus.store.selection import Selection
from corpus.util import web
from corpus.util.location import Location
from corpus.view.page_images import PageRenderer
from corpus.view.routes import STATIC_FILES, ViewedDataset, create_viewer_router

_PAGES = Path(__file__).parent / "pages"
_FILES = {"upload.js": _PAGES / "upload.js"} | {
    name: STATIC_FILES[name] for name in ("parts.js", "style.css", "icon.svg")
}


def service(scheduler: JobScheduler, base: str, token: str | None, most_bytes: int, password: str | None) -> ASGIApp:
    """`base` is empty, or starts with a slash and does not end in one."""
    app = web.create_app(title="Corpus", version=__version__, openapi_url=f"{base}/openapi.json")
    pages = Environment(loader=FileSystemLoader(_PAGES), autoescape=True)

    def shelf_of(job: Annotated[Job, Depends(job_finder(scheduler))]) -> ViewedDataset:
        if not job.result.exists():
            raise HTTPException(409, "The document is not finished.")
        return ViewedDataset(job.name, Selection([job.result]), Location(str(job.upload)))

    routes = documents(scheduler, most_bytes, token)
    app.include_router(create_viewer_router(shelf_of, PageRenderer(password)), prefix=f"{base}/documents/{{id}}/view")
    app.include_router(routes, prefix=f"{base}/documents")
    app.include_router(routes, prefix=f"{base}/documents.cgi", include_in_schema=False)

    @app.get(f"{base}/health")
    def health() -> dict[str, Any]:
        """Needs no token. The server answers only once its workers are warm, and ends if they cannot go on."""
        return {"status": "ok", "workers": scheduler.pool.size if scheduler.pool else 0, "full": scheduler.is_full}

    @app.get(f"{base}/metrics", response_class=PlainTextResponse)
    def metrics() -> bytes:
        """For Prometheus."""
        return scheduler.metrics.text()

    @app.get(f"{base}/", include_in_schema=False)
    def upload_page() -> Response:
        return HTMLResponse(pages.get_template("upload.html").render(resolver=scheduler.resolver))

    @app.get(f"{base}/documents", include_in_schema=False)
    @app.get(f"{base}/documents.cgi", include_in_schema=False)
    def no_listing() -> Response:
        return RedirectResponse(f"{base}/")

    @app.get(f"{base}/docs", include_in_schema=False)
    def docs() -> Response:
        return HTMLResponse(pages.get_template("docs.html").render(api=app.openapi()))

    @app.get(f"{base}/static/{{name}}", include_in_schema=False)
    def static(name: str) -> Response:
        if name not in _FILES:
            raise HTTPException(404, "There is no such file.")
        return FileResponse(_FILES[name])

    def passwords(path: str) -> list[str]:
        assert token
        job = re.match(rf"{re.escape(base)}/documents(?:\.cgi)?/({ID})(?:/|\Z)", path)
        return [] if path == f"{base}/health" else [token, key_of(token, job[1])] if job else [token]

    return web.AccessMiddleware(app, passwords if token else None)
