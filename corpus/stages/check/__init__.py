"""The stage that verifies the results of the earlier ones, repairs what is certain, and warns about the rest."""

from collections.abc import Sequence

from corpus.model.document import Document
from corpus.stages.base import Context, Stage, Switch

WARNING_KINDS = ("format_mismatch", "bad_index", "bad_offset", "bad_value", "bad_grid", "total_mismatch")


class Validate(Stage):
    name = "check"
    fills = ("content",)
    switch = Switch("check.enabled")

    def load(self) -> None:
        from corpus.stages.check.checks import check

        self._check = check

    def __call__(self, documents: Sequence[Document], context: Context) -> None:
        self._check(documents)
