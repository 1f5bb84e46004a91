"""The viewer's addresses. All are relative to its page, so that the service can offer it for each of its documents."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.responses import FileResponse

from corpus.search.concordance import concordance, frequencies
from corpus.store.selection import Selection
from corpus.util.location import Location
from corpus.view import lists
from corpus.view.pictures import Pictures, Wanted
from corpus.view.reading import Reading, reading_of

STATIC = {file.name: file for file in (Path(__file__).parent / "static").iterdir()}
HITS = 50
Index = Annotated[int, Query(ge=0, lt=2**31)]


class Shelf(NamedTuple):
    """What there is to see, at this moment."""

    name: str
    chosen: Selection
    file: Location | None = None  # of its one document, where that is not at its source


def viewer(shelf_of: Callable[..., Shelf], pictures: Pictures) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    Shown = Annotated[Shelf, Depends(shelf_of)]  # noqa: N806

    def opened(shelf: Shown, source: str) -> Reading:
        if not (reading := reading_of(shelf.chosen, source)):
            raise HTTPException(404, f"The dataset has no {source}.")
        return reading

    Opened = Annotated[Reading, Depends(opened)]  # noqa: N806

    @router.get("/api/totals")
    def totals(shelf: Shown) -> Any:
        return lists.totals(shelf.chosen) | {"name": shelf.name}

    @router.get("/api/plot")
    def plot(shelf: Shown, name: str) -> Any:
        if name not in lists.PLOTS:
            raise HTTPException(404, "There is no such plot.")
        return lists.plot(shelf.chosen, name)

    @router.get("/api/documents")
    def documents(shelf: Shown, trouble: bool = False, text: str = "", offset: Index = 0) -> Any:
        return lists.documents(shelf.chosen, trouble, text, offset)

    @router.get("/api/review")
    def review(shelf: Shown, offset: Index = 0) -> Any:
        return lists.to_review(shelf.chosen, offset)

    @router.get("/api/search")
    def search(shelf: Shown, query: str, text: str = "", language: str = "", offset: Index = 0) -> Any:
        found = concordance(Selection(shelf.chosen.parts, text, language.split()), query, HITS, offset, width=100)
        return found._asdict() | {"hits": [hit._asdict() for hit in found.hits]}

    @router.get("/api/count")
    def count(shelf: Shown, query: str, attribute: str, text: str = "", language: str = "") -> Any:
        chosen = Selection(shelf.chosen.parts, text, language.split())
        return [list(row.values()) for row in frequencies(chosen, query, attribute, lists.ROWS).to_pylist()]

    @router.get("/api/document")
    def document(reading: Opened) -> Any:
        return reading.summary()

    @router.get("/api/sheet")
    def sheet(reading: Opened, sheet: Index = 0, block: int | None = None, start: Index = 0, end: Index = 0) -> Any:
        hit = None if block is None else (block, start, end)
        return reading.sheet(sheet or (reading.sheet_of(*hit[:2]) if hit else 1), hit)

    @router.get("/api/picture")
    def picture(shelf: Shown, reading: Opened, page: Annotated[int, Query(ge=1)]) -> Response:
        record = reading.record
        drawn = pictures.draw(Wanted(record.source, record["sha256"], page, shelf.file))
        if isinstance(drawn, str):
            raise HTTPException(410, f"The file {drawn}")
        return Response(drawn.jpeg, headers={"x-size": f"{drawn.width} {drawn.height}"}, media_type="image/jpeg")

    @router.get("/")
    @router.get("/{name}")
    def static(name: str = "index.html") -> Response:
        if name not in STATIC:
            raise HTTPException(404, "There is no such page.")
        return FileResponse(STATIC[name], headers={"cache-control": "no-cache"})

    return router
