"""Puts the blocks of a document in order."""

import re
from collections.abc import Callable, Iterator

from training.layout.labels import Label
from training.layout.latex import blocks, floats
from training.layout.latex.preamble import write_preamble
from training.layout.latex.slides import write_slides
from training.layout.latex.titles import write_title_block
from training.layout.latex.writer import Writer, environment, escape

CHARACTER_AREA = 0.56  # square em, with its share of the space between the lines
FLOAT_HEIGHT = 150  # points, on average
EQUATION_HEIGHT = 35  # points, on average


def write_document(writer: Writer) -> str:
    """Return the LaTeX source. The length of its text is an estimate, so pages over a limit are discarded."""
    pages = writer.random.randint(3, 6) if writer.columns == 1 else writer.random.randint(2, 5)
    preamble = write_preamble(writer, max_pages=pages + 1)
    parts = write_slides(writer, pages) if writer.family.genre == "slides" else _write_pages(writer, pages)
    return preamble + "\n" + environment("document", "\n".join(parts))


def _write_pages(writer: Writer, pages: int) -> list[str]:
    start = _write_start(writer)
    room = pages * writer.columns * (writer.paper[1] - 150) - _estimate_height(writer, start)  # points of a column
    reference_room = room * writer.random.uniform(0.15, 0.4) if writer.chance(0.3) else 0
    parts, body = [], _write_body(writer)
    while room > reference_room:
        parts.append(next(body))
        room -= _estimate_height(writer, parts[-1])
    if reference_room:
        parts += [blocks.paragraph(writer), blocks.heading(writer, 0, is_numbered=False)]
    while room > 0:
        parts.append(blocks.reference(writer))
        room -= _estimate_height(writer, parts[-1])
    return [start, environment("multicols", "\n".join(parts), "{3}")] if writer.columns == 3 else [start, *parts]


def _estimate_height(writer: Writer, source: str) -> float:
    if "{picture}" in source or "{tabular}" in source:
        return FLOAT_HEIGHT
    letters = len(re.sub(r"\\[a-zA-Z]+|[^A-Za-z ]", "", source))
    equations = len(re.findall(r"\\begin\{(?:equation|align|gather|multline)\*?\}", source))
    return letters * CHARACTER_AREA * writer.size**2 / writer.column_width + equations * EQUATION_HEIGHT


def _write_start(writer: Writer) -> str:
    """Start with a title, with a table of contents or in the middle of the document."""
    genre, randint = writer.family.genre, writer.random.randint
    if genre != "book" and writer.chance(0.5):
        has_contents = writer.columns == 1 and writer.chance(0.5 if genre == "manual" else 0.08)
        return write_title_block(writer) + (blocks.contents(writer) if has_contents else "") + blocks.heading(writer, 0)
    counters = {
        "page": writer.pick(randint(2, 20), randint(2, 900)),
        "section": randint(1, 7),
        "equation": randint(0, 40),
    }
    counters["subsection"] = randint(1, 3)
    if genre == "book":
        counters["chapter"] = randint(1, 12)
    start = "".join(rf"\setcounter{{{name}}}{{{value}}}" for name, value in counters.items())
    if genre == "book" and writer.chance(0.6):
        contents = blocks.contents(writer) if writer.chance(0.5) else ""
        return (
            start
            + contents
            + writer.ink(Label.HEADING, writer.accent, r"\nextink")
            + rf"\chapter{{{writer.heading()}}}"
        )
    words = escape(" ".join(writer.text.words(randint(2, 14))))
    opening = rf"\noindent{writer.ink(Label.PARAGRAPH)}{words}. {writer.prose(0, 4)}\par"
    return start if writer.columns == 3 else start + opening


def _write_body(writer: Writer) -> Iterator[str]:
    maths, is_manual = writer.maths_share, writer.family.genre == "manual"
    weights: dict[Callable[[Writer], str], float] = {
        blocks.paragraph: 10 - 4 * maths,
        blocks.derivation: 8 * maths,
        blocks.theorem: maths**2 * writer.pick(0, 0, 4),
        blocks.item_list: 2.5 if is_manual else writer.pick(0.2, 0.6, 1.2),
        blocks.definitions: 0.25,
        blocks.quotation: 0.05 if maths else writer.pick(0, 1),
        blocks.panel: 0.4 if is_manual or writer.family.is_colourful else 0.04,
        blocks.algorithm: maths * writer.pick(0, 0.8),
        blocks.listing: 4 if is_manual else writer.pick(0, 0, 0, 0.4),
        floats.figure: writer.pick(0.4, 1.2, 2),
        floats.wrapped: writer.pick(0, 0, 0.7) if writer.columns == 1 else 0,
        floats.table: writer.pick(0.4, 1.2, 2.5) * (1.2 - 0.6 * maths),
    }
    heading_share = writer.pick(0.12, 0.2, 0.3)
    while True:
        yield writer.random.choices(list(weights), list(weights.values()))[0](writer) + "\n"
        if writer.chance(heading_share):
            level = writer.pick(0, 0, 1, 1, 1, 2)
            yield blocks.heading(writer, level, is_numbered=level > 0 or writer.chance(0.9))
            if level < 2 and writer.chance(0.3):
                yield blocks.heading(writer, level + 1)
            yield blocks.paragraph(writer)
