"""The three things that can go wrong: the call, the run, or one document."""


class UsageError(Exception):
    """An option, a setting, an input or an output cannot be used."""


class RunError(Exception):
    """The run cannot continue. What was published stays valid, and the same command resumes."""


class DocumentError(Exception):
    """One document cannot be processed. It gets a failed row, and the run continues.

    `message` completes a sentence that begins with the file's name: "needs a password. ..."
    """

    status = "failed"

    def __init__(self, kind: str, message: str, traceback: str = "") -> None:
        super().__init__(kind, message, traceback)
        self.kind = kind
        self.message = message
        self.traceback = traceback  # if the cause is a bug, and not the document

    def __str__(self) -> str:
        return self.message


class NotADocumentError(DocumentError):
    """The input is of a type that Corpus does not read. It gets a skipped row."""

    status = "skipped"
