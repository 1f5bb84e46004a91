"""Reads plain text that is either hard-wrapped or has one paragraph per line."""

import re
from collections.abc import Iterator, Sequence
from statistics import quantiles

from corpus.model.document import Block, Document
from corpus.model.text import normalise
from corpus.stages.read.finalise import finalise_blocks
from corpus.stages.read.source import Source
from corpus.stages.read.text_count import check_text_length
from corpus.stages.read.text_tables import iter_tables
from corpus.stages.read.uuencode import split_uuencoded
from corpus.words.dehyphenate import DocumentVocabulary, join_plain_lines

MAX_WRAP_WIDTH = 135  # characters; hard-wrapped text is never wider
SHORT_LINE_SHARE = 0.6  # share of the text's width; a shorter line may be the last of its paragraph
_MARKUP = "-*•+=~\u2010"  # Bullets, underlines and hyphens at the end of a line may be dropped.
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,}|~{3,})\s*")
_LIST_MARKER = re.compile(r"\s*(?:([-*•+])|\d{1,2}[.)]|\(?[a-z]\))\s+(?=\S)")
_SENTENCE_END = re.compile(r"[.!?:…][\"'”’»)]*\s*$")


def read_text(source: Source, document: Document) -> None:
    document.blocks = text_to_blocks(split_uuencoded(source.format.text)[0], source)


def text_to_blocks(text: str, source: Source) -> list[Block]:
    if len(text) > (limit := source.config.limits.characters):
        check_text_length([text], limit, _MARKUP)
    lines = text.replace("\u2029", "\n\n").splitlines()
    lengths = [len(line) for line in lines if line.strip()]
    width = quantiles(lengths, n=10, method="inclusive")[-1] if len(lengths) > 1 else 0
    parts, position = [], 0
    for start, end, table in iter_tables(lines, source.config.limits.cells):
        parts += [*_split_prose(lines[position:start], width), (table, [])]
        position = end
    parts += _split_prose(lines[position:], width)
    vocabulary = DocumentVocabulary([lines for _, lines in parts if lines], source.timer)
    for block, lines in parts:
        block.text = join_plain_lines(lines, vocabulary) if lines else block.text
    return finalise_blocks([block for block, _ in parts if block.text])


def _split_prose(lines: Sequence[str], width: float) -> list[tuple[Block, list[str]]]:
    chunks = [chunk.split("\n") for chunk in _PARAGRAPH_BREAK.split("\n".join(lines))]
    return [part for chunk in chunks for part in _split_chunk(chunk, width, is_only_chunk=len(chunks) == 1)]


def _split_chunk(chunk: Sequence[str], width: float, is_only_chunk: bool) -> Iterator[tuple[Block, list[str]]]:
    """Yield the blocks in a chunk (the lines between two blank lines), each with its lines."""
    chunk = [line for line in chunk if line.strip()]
    if len(chunk) > 1 and _UNDERLINE.fullmatch(chunk[1]) and len(chunk[0]) < MAX_WRAP_WIDTH:
        yield Block("heading", "", level=1 if "=" in chunk[1] else 2), [normalise(chunk[0])]
        chunk = chunk[2:]
    block_lines: list[str] = []
    indents: list[int] = []  # the indentation of each open list
    block, previous = Block("paragraph", ""), ""
    for line in chunk:
        marker = _LIST_MARKER.match(line)
        is_item = marker is not None and (
            not previous
            or block.kind == "list_item"
            or previous.rstrip().endswith(":")
            or _ends_paragraph(previous, width, short_line_ends=True)
        )
        is_indented = line[0] in " \t" and previous[:1] not in " \t" and block.kind != "list_item"
        previous_ended = (
            bool(previous)
            and not line.lstrip()[0].islower()
            and _ends_paragraph(previous, width, is_only_chunk or is_indented)
        )
        if block_lines and (is_item or previous_ended or (is_indented and _SENTENCE_END.search(previous[-9:]))):
            yield block, block_lines
            block_lines, block = [], Block("paragraph", "")
        if marker and is_item:
            indent = len(line) - len(line.lstrip())
            indents = [*(other for other in indents if other < indent), indent]
            block = Block("list_item", "", level=len(indents))
        if text := normalise(line[marker.end() :] if marker and is_item and marker[1] else line):
            block_lines.append(text)
        previous = line
    if block_lines:
        yield block, block_lines


def _ends_paragraph(line: str, width: float, short_line_ends: bool) -> bool:
    """Return whether a paragraph ends with this line, although no blank line follows."""
    if width > MAX_WRAP_WIDTH:  # The file has one paragraph per line.
        return True
    return short_line_ends and len(line) < SHORT_LINE_SHARE * width and bool(_SENTENCE_END.search(line[-9:]))
