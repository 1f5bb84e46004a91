"""What a run tells of its progress."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from corpus.resources.storage import Resource
    from corpus.runs.items import Item, Whole
    from corpus.runs.processor import Receipt
    from corpus.store.tally import Tally


class Observer:
    """This one only logs a download, since the model has a licence of its own."""

    def downloading(self, name: str, done: int, total: int) -> None: ...

    def downloaded(self, language: str, model: "Resource") -> None:
        logging.getLogger("corpus").warning("Downloaded %s, once. Its licence: %s.", model.name, model.licence)

    def compiling(self) -> None: ...

    def starting(self, items: Sequence["Whole"], how: str) -> None: ...

    def found(self, parts: Sequence["Item"]) -> None: ...

    def advanced(self, receipt: "Receipt", tally: "Tally") -> None: ...
