"""What the text around a table says of it: its caption, the lines above it, the heading of its section."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from corpus.model.document import Block
from corpus.stages.values.tables.notes import Note
from corpus.stages.values.tables.periods import Period
from corpus.stages.values.tables.texts import Texts

BLOCKS_ABOVE = 5
TITLE_LENGTH = 200  # characters; a longer block is prose, and only its last sentence leads into the table


class Surroundings(NamedTuple):
    note: Note
    period: Period
    follows_table: bool  # with nothing between them but titles


def surroundings_of(blocks: Sequence[Block], number: int, texts: Texts) -> Surroundings:
    above = list(_lines_above(blocks, number))
    captions = [block.text for block in blocks[number + 1 : number + 3] if block.caption_of == number]
    lines = [*captions, *(_lead_in(block.text) for block in above if block.kind != "table")]
    notes = [texts.note(line) for line in [*lines, *blocks[number].section[::-1]]]
    note = next((note for note in notes if note.scale or note.share_scale), Note())
    near = notes[: len(captions) + 2]
    currency = note.currency or next((other.currency for other in near if other.currency), None)
    nature = near[0].nature if near and near[0].nature == "percent" and not note.scale else None
    titles = [*captions, *(_lead_in(block.text) for block in above[:3] if block.is_prose)]
    period = next((period for line in titles if any(period := texts.period(line))), Period())
    follows_table = bool(above) and above[-1].kind == "table"
    return Surroundings(replace(note, currency=currency, nature=nature), period, follows_table)


def _lines_above(blocks: Sequence[Block], number: int) -> Iterator[Block]:
    """Nearest first, up to a table or a paragraph of prose."""
    own = (
        block for block in reversed(blocks[max(number - 2 * BLOCKS_ABOVE, 0) : number]) if block.kind != "page_footer"
    )
    for _, block in zip(range(BLOCKS_ABOVE), own, strict=False):
        yield block
        if block.kind == "table" or len(block.text) > TITLE_LENGTH:
            return


def _lead_in(text: str) -> str:
    return text.rpartition(". ")[2] if len(text) > TITLE_LENGTH else text
