"""The three ways in which something goes wrong: the call, the run, or one document."""


class UsageError(Exception):
    """The call is wrong: an option, a setting, an input or an output that cannot be used."""


class RunError(Exception):
    """The run cannot go on. What was published stays valid, and the same command resumes."""


class DocumentError(Exception):
    """One document cannot be processed. It gets a failed row, and the run goes on.

    `message` completes a sentence that begins with the file's name: "needs a password. ..."
    """

    status = "failed"

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind = kind
        self.message = message

    def __str__(self) -> str:
        return self.message


class NotADocumentError(DocumentError):
    """The input is of a type that no reader takes. It gets a skipped row."""

    status = "skipped"
