"""Chooses the primary statements of a report.

A report prints its statements together, as a set. It may have other sets: a summary in the management's review, the
accounts of the parent company alone, or those of another company in an exhibit. Only one set is primary.
"""

from collections.abc import Sequence
from typing import NamedTuple

from corpus.model.document import Block
from corpus.stages.figures.company import find_commonest_name, find_name, find_registrant, is_same_company
from corpus.stages.figures.patterns import to_words
from corpus.stages.figures.statements import Statement
from corpus.stages.figures.titles import MAX_TITLE_LENGTH
from corpus.stages.figures.vocabulary import Vocabulary

MAX_GAP = 12_000  # characters between two statements of a set; this is about three pages of commentary.
BLOCKS_AFTER = 3  # A statement refers to the notes within this many blocks below it.
BLOCKS_TO_NOTES = 15  # from the last statement to the title of the notes: signatures, a footer and a running head
MAX_TABLES_TO_NOTES = 2  # Signatures may be laid out as tables.
FULL_SET = 3  # statements; after so many, another name means another company, and not a misread line.


class StatementSet(NamedTuple):
    company: str | None
    statements: list[Statement]


def select_primary(
    statements: Sequence[Statement], blocks: Sequence[Block], vocabulary: Vocabulary
) -> StatementSet | None:
    if any(statement.is_consolidated for statement in statements):
        statements = [statement for statement in statements if not statement.is_parent_only]
    sets = [found for found in _group(statements, blocks, vocabulary) if _count_main_kinds(found.statements)]
    sets = [found for found in sets if not _is_extract(found.statements, blocks, vocabulary)]
    if not sets:
        return None
    registrant = find_registrant(blocks, vocabulary)

    def rank(found: StatementSet) -> tuple[int, ...]:
        titled = [statement for statement in found.statements if statement.title]
        return (
            bool(titled),
            _is_formal(titled, blocks, vocabulary),
            not (registrant and found.company) or is_same_company(registrant, found.company, vocabulary),
            any(statement.is_consolidated for statement in titled),
            not any(statement.is_parent_only for statement in titled),
            _count_main_kinds(titled),
        )

    company, chosen = max(sets, key=rank)
    if registrant and company and is_same_company(registrant, company, vocabulary):
        company = min(registrant, company, key=lambda name: name.count(" "))  # Small capitals can split words.
    return StatementSet(company or registrant or find_commonest_name(blocks, vocabulary), _drop_repeats(chosen))


def _group(statements: Sequence[Statement], blocks: Sequence[Block], vocabulary: Vocabulary) -> list[StatementSet]:
    sets: list[StatementSet] = []
    for statement in statements:
        company = find_name(statement.lines, vocabulary)
        if sets and _belongs_to(sets[-1], statement, company, blocks, vocabulary):
            sets[-1] = StatementSet(sets[-1].company or company, [*sets[-1].statements, statement])
        else:
            sets.append(StatementSet(company, [statement]))
    return sets


def _belongs_to(
    found: StatementSet, statement: Statement, company: str | None, blocks: Sequence[Block], vocabulary: Vocabulary
) -> bool:
    may_end = len(found.statements) >= FULL_SET or any(other.kind == statement.kind for other in found.statements)
    if may_end and found.company and company and not is_same_company(found.company, company, vocabulary):
        return False
    last = found.statements[-1].blocks[-1]
    between = blocks[last + 1 : statement.blocks[0]]
    if sum(len(block.text) for block in between) > MAX_GAP:
        return False
    # A running head marks the start of the notes only if it is new. A navigation bar names them on every page.
    old_heads = {block.text for block in blocks[:last] if block.kind == "page_header"}
    return not any(_is_notes_title(block, vocabulary) and block.text not in old_heads for block in between)


def _is_notes_title(block: Block, vocabulary: Vocabulary) -> bool:
    if block.kind not in ("title", "heading", "page_header") or len(block.text) > MAX_TITLE_LENGTH:
        return False
    words = to_words(block.text)
    return vocabulary.is_only("notes_title", words) and not vocabulary.has("notes_reference", words)


def _count_main_kinds(statements: Sequence[Statement]) -> int:
    return len({statement.kind for statement in statements if statement.has_content} - {"equity"})


def _is_extract(statements: Sequence[Statement], blocks: Sequence[Block], vocabulary: Vocabulary) -> bool:
    """A report with notes has full statements. A few rows under a statement's title, elsewhere, are no substitute."""
    if any(statement.is_complete for statement in statements) or _is_formal(statements, blocks, vocabulary):
        return False
    notes = [block_index for block_index, block in enumerate(blocks) if _is_notes_title(block, vocabulary)]
    last = statements[-1].blocks[-1]
    next_notes = next((block_index for block_index in notes if block_index > last), None)
    if next_notes is None:
        return bool(notes)
    return sum(bool(block.cells) for block in blocks[last + 1 : next_notes]) > MAX_TABLES_TO_NOTES


def _is_formal(statements: Sequence[Statement], blocks: Sequence[Block], vocabulary: Vocabulary) -> bool:
    """Unlike a summary, full statements include the changes in equity, refer to their notes, or come before them."""
    if _count_main_kinds(statements) > 1:
        last = statements[-1].blocks[-1]
        if any(statement.kind == "equity" for statement in statements) or any(
            block.zone != "furniture" and _is_notes_title(block, vocabulary)
            for block in blocks[last : last + BLOCKS_TO_NOTES]
        ):
            return True
    return any(_refers_to_notes(statement, blocks, vocabulary) for statement in statements)


def _refers_to_notes(statement: Statement, blocks: Sequence[Block], vocabulary: Vocabulary) -> bool:
    last = statement.blocks[-1]
    below = [block.text[:MAX_TITLE_LENGTH] for block in blocks[last + 1 : last + 1 + BLOCKS_AFTER]]
    headers = [cell.text for cell in blocks[statement.blocks[0]].cells if cell.is_header]
    return any(vocabulary.has("notes_reference", to_words(text)) for text in below) or any(
        vocabulary.is_only("notes_column", to_words(text)) for text in headers
    )


def _drop_repeats(statements: Sequence[Statement]) -> list[Statement]:
    """Keep the best statement of each kind, and others of that kind only if they are for other periods."""
    kept: list[Statement] = []
    for statement in sorted(statements, key=lambda statement: (not statement.is_consolidated, not statement.title)):
        rivals = [other for other in kept if other.kind == statement.kind]
        # If the group's statement could not be read, the parent's must not take its place. Comprehensive income has
        # the same kind as the income statement, so it does not count.
        is_second_best = not statement.is_consolidated and any(
            other.is_consolidated and other.kind == statement.kind and (other.has_content or not other.items)
            for other in statements
        )
        is_repeat = any(
            other.periods & statement.periods or bool(other.title) != bool(statement.title) for other in rivals
        )
        if statement.has_content and not is_second_best and not is_repeat:
            kept.append(statement)
    return kept
