"""The large pictures of a document, which OCR reads if they show text."""

from typing import NamedTuple

from corpus.errors import DocumentError


class Picture(NamedTuple):
    page: int | None
    box: tuple[float, float, float, float]  # left, top, right and bottom, in points
    # The other fields are for a picture in an office file. Only the size of its box is known.
    part: str | None = None  # the name of the image in the file's package
    crop: tuple[float, float, float, float] = (0, 0, 0, 0)  # the share that is cut off each side
    position: int = 0  # the index of the block before which it stands
    description: str | None = None  # for a warning, if it may be the document's content and stays unread


def only_pictures_error() -> DocumentError:
    return DocumentError("empty", "has pictures but no text, and they could not be read. Save it as a PDF to use OCR.")
