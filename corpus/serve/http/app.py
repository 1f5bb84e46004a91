"""Puts the HTTP service together: the documents, a viewer for each, its pages, health and metrics."""

import re
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Response
from fastapi.responses import FileResponse, HTMLResponse, PlainTextResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader
from starlette.types import ASGIApp

from corpus import __version__
from corpus.serve.http.desk import Desk
from corpus.serve.http.documents import documents, job_finder, key_of
from corpus.serve.http.jobs import ID, Job
from corpus.store.selection import Selection
from corpus.util import web
from corpus.util.location import Location
from corpus.view.pictures import Pictures
from corpus.view.routes import STATIC, Shelf, viewer

_PAGES = Path(__file__).parent / "pages"
_FILES = {"upload.js": _PAGES / "upload.js"} | {name: STATIC[name] for name in ("parts.js", "style.css", "icon.svg")}


def service(desk: Desk, base: str, token: str | None, most_bytes: int, password: str | None) -> ASGIApp:
    """`base` is empty, or starts with a slash and does not end in one."""
    app = web.new_app(title="Corpus", version=__version__, openapi_url=f"{base}/openapi.json")
    pages = Environment(loader=FileSystemLoader(_PAGES), autoescape=True)

    def shelf_of(job: Annotated[Job, Depends(job_finder(desk))]) -> Shelf:
        if not job.result.exists():
            raise HTTPException(409, "The document is not finished.")
        return Shelf(job.name, Selection([job.result]), Location(str(job.upload)))

    routes = documents(desk, most_bytes, token)
    app.include_router(viewer(shelf_of, Pictures(password)), prefix=f"{base}/documents/{{id}}/view")
    app.include_router(routes, prefix=f"{base}/documents")
    app.include_router(routes, prefix=f"{base}/documents.cgi", include_in_schema=False)

    @app.get(f"{base}/health")
    def health() -> dict[str, Any]:
        """Needs no token. The server answers only once its workers are warm, and ends if they cannot go on."""
        return {"status": "ok", "workers": desk.crew.size if desk.crew else 0, "full": desk.is_full}

    @app.get(f"{base}/metrics", response_class=PlainTextResponse)
    def metrics() -> bytes:
        """For Prometheus."""
        return desk.metrics.text()

    @app.get(f"{base}/", include_in_schema=False)
    def upload_page() -> Response:
        return HTMLResponse(pages.get_template("upload.html").render(menu=desk.menu))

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

    return web.Gate(app, passwords if token else None)
