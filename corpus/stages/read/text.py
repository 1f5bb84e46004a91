"""Plain text, hard-wrapped or with a paragraph a line."""

import json
import re
from collections.abc import Iterator, Sequence
from statistics import quantiles

from corpus.errors import DocumentError
from corpus.model.document import Block, Document
from corpus.model.text import normalise
from corpus.stages.read.formats import TEXT
from corpus.stages.read.outline import finished
from corpus.stages.read.source import Source
from corpus.util.timing import StageTimer
from corpus.words.dehyphenate import Vocabulary, joined

MAX_WIDTH = 135  # characters; nobody wraps wider
SHORT_LINE = 0.6  # of the width
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,}|~{3,})\s*")
_ITEM = re.compile(r"\s*(?:([-*•+])|\d{1,2}[.)]|\(?[a-z]\))\s+(?=\S)")
_SENTENCE_END = re.compile(r"[.!?:…][\"'”’»)]*\s*$")


def read_text(source: Source, document: Document) -> None:
    document.blocks = text_blocks(source.format.text, source.timer)


def read_record(source: Source, document: Document) -> None:
    try:
        record = json.loads(source.data)
        text, document.metadata = record["text"], record["metadata"]
    except (ValueError, TypeError, RecursionError):
        raise DocumentError("corrupt", "is a line that is no JSON object.") from None
    document.mime, document.blocks = TEXT, text_blocks(text, source.timer)


def text_blocks(text: str, timer: StageTimer) -> list[Block]:
    lines = text.replace("\u2029", "\n\n").splitlines()
    lengths = [len(line) for line in lines if line.strip()]
    width = quantiles(lengths, n=10, method="inclusive")[-1] if len(lengths) > 1 else 0
    runs = [run.split("\n") for run in _PARAGRAPH_BREAK.split("\n".join(lines))]
    parts = [part for run in runs for part in _parts(run, width, is_only_run=len(runs) == 1)]
    vocabulary = Vocabulary([lines for _, lines in parts], timer)
    for block, lines in parts:
        block.text = joined(lines, vocabulary)
    return finished([block for block, _ in parts if block.text])


def _parts(run: Sequence[str], width: float, is_only_run: bool) -> Iterator[tuple[Block, list[str]]]:
    """The blocks between two blank lines, each with its lines."""
    run = [line for line in run if line.strip()]
    if len(run) > 1 and _UNDERLINE.fullmatch(run[1]) and len(run[0]) < MAX_WIDTH:
        yield Block("heading", "", level=1 if "=" in run[1] else 2), [normalise(run[0])]
        run = run[2:]
    own: list[str] = []
    indents: list[int] = []  # of the lists that are open
    block, above = Block("paragraph", ""), ""
    for line in run:
        item = _ITEM.match(line)
        is_item = item and (
            not above
            or block.kind == "list_item"
            or above.rstrip().endswith(":")
            or _has_ended(above, width, is_only_run=True)
        )
        is_indented = line[0] in " \t" and above[:1] not in " \t" and block.kind != "list_item"
        ends = above and not line.lstrip()[0].islower() and _has_ended(above, width, is_only_run or is_indented)
        if own and (is_item or ends or (is_indented and _SENTENCE_END.search(above[-9:]))):
            yield block, own
            own, block = [], Block("paragraph", "")
        if item and is_item:
            indent = len(line) - len(line.lstrip())
            indents = [*(other for other in indents if other < indent), indent]
            block = Block("list_item", "", level=len(indents))
        own += filter(None, [normalise(line[item.end() :] if item and is_item and item[1] else line)])
        above = line
    if own:
        yield block, own


def _has_ended(line: str, width: float, is_only_run: bool) -> bool:
    """Whether a paragraph ends with this line, though no blank one follows."""
    if width > MAX_WIDTH:  # a paragraph a line
        return True
    return is_only_run and len(line) < SHORT_LINE * width and bool(_SENTENCE_END.search(line[-9:]))
