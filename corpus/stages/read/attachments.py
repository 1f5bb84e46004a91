"""Finds the files that a document carries besides its own text. Each of them becomes a separate document."""

from collections.abc import Iterable

from corpus.stages.read import formats
from corpus.stages.read.source import Source
from corpus.stages.read.uuencode import split_uuencoded


def iter_attachments(source: Source) -> Iterable[tuple[str, bytes]]:
    """Return the file name and the content of each attachment."""
    if source.format.mime == formats.PDF:
        from corpus.stages.read.pdf import attachments

        return attachments.iter_attachments(source)
    if source.format.mime == formats.MAIL:
        from corpus.stages.read import mail

        return mail.iter_attachments(source)
    if source.format.mime == formats.EDGAR:
        from corpus.stages.read import edgar

        return edgar.iter_attachments(source)
    return split_uuencoded(source.format.text)[1] if source.format.mime == formats.TEXT else ()
