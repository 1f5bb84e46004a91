"""What a stage is. `corpus/pipeline.py` lists the stages and runs them."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

from corpus.config import Config
from corpus.errors import DocumentError
from corpus.model.document import Document
from corpus.resources.records import Resources
from corpus.util.timing import StageTimer


class Switch(NamedTuple):
    """The setting that switches a stage off, and the value that does so."""

    key: str
    off: Any = False

    def is_on(self, get_setting: Callable[[str], Any]) -> bool:
        return bool(get_setting(self.key) != self.off)


class Context(NamedTuple):
    """What a stage gets with each batch."""

    timer: StageTimer
    # Converts documents to the `corpus.Document` objects that users see. Only custom stages need it.
    to_public: Callable[[Sequence[Document]], Sequence[Any]] | None = None


class Step:
    """Anything in the pipeline that can be switched off: a stage, or one of the fixed phases."""

    name: str  # used in timings, and in the `stages` option of the services
    requires: tuple[str, ...] = ()  # the fields of Document that another step must have filled
    required_components: frozenset[str] = frozenset()  # the values of `annotate.components` whose results it reads
    fills: tuple[str, ...] = ()  # the fields of Document that it writes; they are cleared if the document fails
    switch: ClassVar[Switch | None] = None

    def __init__(self, config: Config, resources: Resources) -> None:
        """This must be quick, because the driver also creates every step. Slow work belongs in `load`."""
        self.config, self.resources = config, resources

    @property
    def is_enabled(self) -> bool:
        return self.switch is None or self.switch.is_on(self.config.get)

    def load(self) -> None:
        """Import heavy libraries and load models. Each worker calls this once, before the first batch."""


class Stage(Step):
    """A step that changes documents in place. Override `process`, or `__call__` to handle a whole batch at once."""

    def __call__(self, documents: Sequence[Document], context: Context) -> None:
        for document in documents:
            try:
                self.process(document, context)
            except DocumentError as error:
                document.fail(error)

    def process(self, document: Document, context: Context) -> None:
        raise NotImplementedError
