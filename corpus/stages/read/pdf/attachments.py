"""The files that are attached to a PDF. A portfolio is a PDF whose content is such files."""

from collections.abc import Iterator
from contextlib import closing, suppress

import pypdfium2

from corpus.stages.read.pdf.scans import open_pdfium_document
from corpus.stages.read.source import Source

_PRINTER_SETTINGS = ".joboptions"  # Acrobat Distiller attaches these to the files that it makes.


def iter_attachments(source: Source) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each attachment. One that cannot be decoded is empty, and so gets a failed row."""
    try:
        pdf = open_pdfium_document(source.data, source.password)
    except pypdfium2.PdfiumError:  # The reader reports this.
        return
    with closing(pdf):
        for index in range(pdf.count_attachments()):
            name, data = "", b""
            source.timer.heartbeat()
            with suppress(pypdfium2.PdfiumError, UnicodeDecodeError):
                attachment = pdf.get_attachment(index)
                name, data = attachment.get_name(), bytes(attachment.get_data())
            if not name.endswith(_PRINTER_SETTINGS):
                yield name.replace("\\", "/").rpartition("/")[2] or f"attachment-{index + 1}", data
