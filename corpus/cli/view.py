"""The command `corpus view`."""

import sys
from contextlib import suppress
from typing import Annotated

from typer import Option, launch

from corpus.cli import options
from corpus.errors import UsageError

DEFAULT_PORT = 8765


def view(
    out: options.Dataset,
    port: Annotated[
        int | None,
        Option(
            min=0,
            max=65535,
            metavar="N",
            help=f"The port to listen on.  [default: {DEFAULT_PORT}, or a free port if that is taken]",
        ),
    ] = None,
    browser: Annotated[bool, Option(help="Open the page in your browser, when run from a terminal.")] = True,
) -> None:
    """Browse a dataset, even while a run is writing it. Only this machine can open the viewer."""
    from corpus.store.dataset import Dataset
    from corpus.store.selection import Selection
    from corpus.util import web
    from corpus.view.pictures import Pictures
    from corpus.view.routes import Shelf, viewer

    with Dataset.reading(out) as dataset:
        app = web.new_app(openapi_url=None)
    app.include_router(
        viewer(lambda: Shelf(dataset.root.name, Selection(dataset.parts())), Pictures(options.password()))
    )
    try:
        listener = web.listening("127.0.0.1", DEFAULT_PORT if port is None else port)
    except UsageError:
        if port is not None:
            raise
        listener = web.listening("127.0.0.1", 0)
    print(f"The viewer for {dataset.root} is at {web.address_of(listener)}/ until you press Ctrl-C.", flush=True)
    if browser and sys.stdout.isatty():
        launch(web.address_of(listener))
    with suppress(KeyboardInterrupt):
        web.serve(web.Gate(app), listener)
