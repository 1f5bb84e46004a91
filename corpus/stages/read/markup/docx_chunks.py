"""Reads the files that a Word document includes in its body (`w:altChunk`): HTML, MHT, RTF, DOCX or plain text."""

from dataclasses import replace
from email import message_from_bytes, policy

from corpus.errors import DocumentError
from corpus.model.document import Block, Document
from corpus.stages.read import formats, read
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.html import add_html
from corpus.stages.read.source import Source
from corpus.stages.read.text import text_to_blocks

_SEPARATOR = "\0"  # It precedes the name of each chunk in a source's name, which shows how deep the chunk lies.
MAX_CHUNK_DEPTH = 2  # Each level may unpack to many times its size.


def read_chunk(data: bytes, name: str, outer: Source) -> list[Block] | None:
    """Return the blocks of a chunk, or None if it cannot be read."""
    if outer.name.count(_SEPARATOR) >= MAX_CHUNK_DEPTH:
        return None
    source = replace(outer, data=data, name=f"{outer.name}{_SEPARATOR}{name}")
    mime, text = source.format.mime, source.format.text
    try:
        if mime in (formats.DOCX, formats.RTF):
            read(source, document := Document(name))
            return [block for block in document.blocks if block.zone != "furniture"]
        if mime == formats.MAIL or name.lower().endswith((".mht", ".mhtml")):
            if (page := message_from_bytes(data.lstrip(), policy=policy.default).get_body(("html",))) is None:
                return None
            content = page.get_payload(decode=True)
            assert isinstance(content, bytes)
            mime, text = formats.HTML, formats.detect_format(content, "").text
        if mime != formats.HTML and not name.lower().endswith((".htm", ".html", ".xhtml")):
            is_text = mime in (formats.TEXT, formats.MARKDOWN, formats.CSV, formats.TSV)
            return text_to_blocks(text.replace("\n", "\n\n"), source) if is_text else None
        add_html(text, builder := BlockBuilder(source), has_boilerplate=False)
        return builder.finish()
    except DocumentError as error:
        if error.kind == "too_large":
            raise
        return None
