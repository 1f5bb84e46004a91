"""Chooses the primary statements of a report.

A report prints its statements together, as a set. It may have other sets: a summary in the management's review, the
accounts of the parent company alone, or those of another company in an exhibit. Only one set is primary.
"""

from bisect import bisect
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
    report = _Report(blocks, vocabulary)
    sets = [
        found
        for found in report.group(statements)
        if _count_main_kinds(found.statements) and not report.is_extract(found.statements)
    ]
    if not sets:
        return None
    registrant = find_registrant(blocks, vocabulary)

    def rank(found: StatementSet) -> tuple[int, ...]:
        titled = [statement for statement in found.statements if statement.title]
        return (
            bool(titled),
            report.is_formal(titled),
            not (registrant and found.company) or is_same_company(registrant, found.company, vocabulary),
            any(statement.is_consolidated for statement in titled),
            not any(statement.is_parent_only for statement in titled),
            _count_main_kinds(titled),
        )

    company, chosen = max(sets, key=rank)
    if registrant and company and is_same_company(registrant, company, vocabulary):
        company = min(registrant, company, key=lambda name: name.count(" "))  # Small capitals can split words.
    return StatementSet(company or registrant or find_commonest_name(blocks, vocabulary), _drop_repeats(chosen))


class _Report:
    """Judges statements by their place in the document."""

    def __init__(self, blocks: Sequence[Block], vocabulary: Vocabulary) -> None:
        self._blocks, self._vocabulary = blocks, vocabulary
        # A running head marks the start of the notes only where it is new. A navigation bar names them on every page.
        heads = {block.text: k for k, block in reversed(list(enumerate(blocks))) if block.kind == "page_header"}
        headings = (k for k, block in enumerate(blocks) if block.kind in ("title", "heading"))
        self._notes_titles = sorted(k for k in (*heads.values(), *headings) if self._is_notes_title(blocks[k].text))

    def group(self, statements: Sequence[Statement]) -> list[StatementSet]:
        sets: list[StatementSet] = []
        for statement in statements:
            company = find_name(statement.lines, self._vocabulary)
            if sets and self._belongs_to(sets[-1], statement, company):
                sets[-1] = StatementSet(sets[-1].company or company, [*sets[-1].statements, statement])
            else:
                sets.append(StatementSet(company, [statement]))
        return sets

    def is_formal(self, statements: Sequence[Statement]) -> bool:
        """Unlike a summary, full statements include the changes in equity, refer to notes, or come before them."""
        if _count_main_kinds(statements) > 1:
            notes = self._find_next_notes(statements[-1])
            is_before_notes = notes is not None and notes - statements[-1].blocks[-1] < BLOCKS_TO_NOTES
            if is_before_notes or any(statement.kind == "equity" for statement in statements):
                return True
        return any(map(self._refers_to_notes, statements))

    def is_extract(self, statements: Sequence[Statement]) -> bool:
        """A report with notes has full statements. A few rows under a statement's title are no substitute."""
        if any(statement.is_complete for statement in statements) or self.is_formal(statements):
            return False
        if (notes := self._find_next_notes(statements[-1])) is None:
            return bool(self._notes_titles)
        between = self._blocks[statements[-1].blocks[-1] + 1 : notes]
        return sum(block.kind == "table" for block in between) > MAX_TABLES_TO_NOTES

    def _belongs_to(self, found: StatementSet, statement: Statement, company: str | None) -> bool:
        may_end = len(found.statements) >= FULL_SET or any(other.kind == statement.kind for other in found.statements)
        if may_end and found.company and company and not is_same_company(found.company, company, self._vocabulary):
            return False
        previous, first = found.statements[-1], statement.blocks[0]
        is_near = sum(len(block.text) for block in self._blocks[previous.blocks[-1] + 1 : first]) <= MAX_GAP
        notes = self._find_next_notes(previous)
        return is_near and (notes is None or notes > first)

    def _find_next_notes(self, statement: Statement) -> int | None:
        position = bisect(self._notes_titles, statement.blocks[-1])
        return self._notes_titles[position] if position < len(self._notes_titles) else None

    def _is_notes_title(self, text: str) -> bool:
        words = to_words(text[:MAX_TITLE_LENGTH])
        return self._vocabulary.is_only("notes_title", words) and not self._vocabulary.has("notes_reference", words)

    def _refers_to_notes(self, statement: Statement) -> bool:
        last, vocabulary = statement.blocks[-1], self._vocabulary
        below = [block.text[:MAX_TITLE_LENGTH] for block in self._blocks[last + 1 : last + 1 + BLOCKS_AFTER]]
        headers = [cell.text for cell in self._blocks[statement.blocks[0]].cells if cell.is_header]
        return any(vocabulary.has("notes_reference", to_words(text)) for text in below) or any(
            vocabulary.is_only("notes_column", to_words(text)) for text in headers
        )


def _count_main_kinds(statements: Sequence[Statement]) -> int:
    return len({statement.kind for statement in statements if statement.has_content} - {"equity"})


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
