"""Collects the rows that stand under each title of a statement.

A statement may continue over several tables, and one table may hold several statements with their titles.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from corpus.model.cells import cell_columns
from corpus.model.document import Block, StatementKind
from corpus.stages.figures.items import Match, find_items
from corpus.stages.figures.patterns import to_words
from corpus.stages.figures.rows import MAX_LABEL_LENGTH, Row, build_rows
from corpus.stages.figures.tables import Period, TableRow, read_rows
from corpus.stages.figures.titles import MAX_TITLE_LENGTH, Title, parse_title
from corpus.stages.figures.vocabulary import Vocabulary
from corpus.util.timing import StageTimer

MAX_ROWS = 600  # A longer table is a list of records. Three detailed statements on one sheet have fewer rows.
MAX_CELLS = 30_000  # those rows, for about ten years of quarters
MAX_LINES_ABOVE = 12  # short blocks between a title and its table, or in a running head
LINES_BEFORE_TITLE = 2  # They may name the company, or say that the statement is pro forma.
MAX_REPEAT_LINES = 4  # between a title and its repetition in the table
MAX_HEADING_LENGTH = 100  # characters; a longer line between two tables is a note, and ends the statement.
# A statement that has these items is complete. A table without a title is a statement only if it is complete.
_COMPLETE: dict[StatementKind, set[str]] = {
    "income": {"revenue", "income_tax", "net_income"},
    "balance": {"total_assets", "total_equity", "liabilities_and_equity"},
    "cash_flow": {"operating_cash_flow", "investing_cash_flow", "financing_cash_flow"},
}
_DISTINCTIVE_ITEMS = ("income_tax", "liabilities_and_equity", "financing_cash_flow")  # Few other tables have them.
_ROW_WITHOUT_NUMBERS = re.compile(r"(?m)^\t*([^\t\n]+)(?:\t[^\d\n]*|\t.*\b(?:19|20)\d\d\b.*)?$")  # Years may follow.
_LAST_ITEMS = {"eps_basic", "eps_diluted", "minority_income", "change_in_cash"}  # These may still follow.


@dataclass(eq=False)
class Statement:
    kind: StatementKind
    title: Title | None
    lines: list[str]  # the title and the lines around it, nearest first
    table_rows: list[TableRow]
    is_consolidated: bool = False
    is_parent_only: bool = False
    rows: list[Row] = field(default_factory=list)
    items: dict[str, Match] = field(default_factory=dict)

    @property
    def blocks(self) -> list[int]:
        return sorted({row.block for row in self.table_rows})

    @property
    def periods(self) -> set[Period]:
        return {period for row in self.rows for period in row.amounts}

    @property
    def has_content(self) -> bool:
        """This is false for a table of contents, and for other comprehensive income, which only repeats net income."""
        if self.kind == "equity":
            return sum(bool(row.amounts) for row in self.table_rows) > 1
        return any(not name.startswith(("net_income", "minority", "income_tax")) for name in self.items)

    @property
    def is_complete(self) -> bool:
        return self.kind in _COMPLETE and _COMPLETE[self.kind] <= self.items.keys()

    def read(self, vocabulary: Vocabulary) -> "Statement":
        if self.kind != "equity":
            self.rows = build_rows(self.table_rows, self.kind, vocabulary)
            self.items = find_items(self.kind, self.rows, vocabulary)
        return self


def find_statements(blocks: Sequence[Block], vocabulary: Vocabulary, timer: StageTimer) -> list[Statement]:
    collector = _Collector(blocks, vocabulary)
    for block_index, block in enumerate(blocks):
        if block.cells:
            timer.heartbeat()
            collector.add_table(block_index)
    return collector.statements


class _Collector:
    def __init__(self, blocks: Sequence[Block], vocabulary: Vocabulary) -> None:
        self._blocks, self._vocabulary = blocks, vocabulary
        self.statements: list[Statement] = []
        self._open: Statement | None = None  # The next table may continue it.
        self._header_lines: list[str] = []  # from a table that had no numbers, and may be the header of the next

    def add_table(self, block_index: int) -> None:
        block, above = self._blocks[block_index], self._find_blocks_above(block_index)
        cells = cell_columns(block)
        is_adjacent = block_index > len(above) and bool(self._blocks[block_index - len(above) - 1].cells)
        body = [other for other in above if other.zone != "furniture"]
        if not is_adjacent or any(
            len(other.text) > MAX_HEADING_LENGTH and not self._parse(other.text) for other in body
        ):
            self._open = None
        if any(other.page == block.page and self._parse(other.text) for other in body):
            body = [other for other in body if other.page == block.page]  # The page before may end with the auditor.
        body += [other for other in self._blocks[block_index + 1 : block_index + 3] if other.caption_of == block_index]
        lines = [other.text for other in body]
        lines, self._header_lines = [*(self._header_lines if is_adjacent else ()), *lines], []
        running_heads = [other.text for other in above if other.kind == "page_header"]
        if len(cells) > MAX_CELLS or cells.height > MAX_ROWS:
            self._open = None
        elif cells.get("row_label").null_count == len(cells):
            self._header_lines = [*lines, *block.text.split("\n")] if cells.height <= MAX_LINES_ABOVE else []
            del self._header_lines[:-MAX_LINES_ABOVE]
        elif self._open or self._may_be_statement(block, [*running_heads, *lines]):
            self._add_rows(read_rows(block_index, block, self._vocabulary), lines, running_heads)

    def _may_be_statement(self, block: Block, lines: Sequence[str]) -> bool:
        """This quick test spares most tables the reading of their cells."""
        cells, vocabulary = cell_columns(block), self._vocabulary
        if any(map(self._parse, [*lines, *_ROW_WITHOUT_NUMBERS.findall(block.text)])):
            return True
        labels = cells.get("row_label").unique().drop_null().to_pylist() if "period_end" in cells.optional else []
        patterns = [pattern for name in _DISTINCTIVE_ITEMS for pattern in vocabulary.items[name].labels]
        keys = (vocabulary.to_key(label[:MAX_LABEL_LENGTH]) for label in labels)
        return any(pattern.fullmatch(key) for key in keys for pattern in patterns)

    def _find_blocks_above(self, block_index: int) -> Sequence[Block]:
        """Return the short blocks between a table and the table or the paragraph of prose before it."""
        start, count = block_index, 0
        while start and count < MAX_LINES_ABOVE:
            block = self._blocks[start - 1]
            if block.cells or (len(block.text) > MAX_TITLE_LENGTH and block.zone != "furniture"):
                break
            start, count = start - 1, count + (block.zone != "furniture")
        return self._blocks[start:block_index]

    def _parse(self, line: str) -> Title | None:
        return parse_title(line, self._vocabulary)

    def _add_rows(self, rows: list[TableRow], lines: list[str], running_heads: list[str]) -> None:
        """Split a table at the titles that follow its first numbers."""
        start, has_numbers = 0, False
        for position, row in enumerate(rows):
            if has_numbers and not row.amounts and self._parse(row.text):
                self._add_part(rows[start:position], lines, running_heads)
                start, has_numbers, lines, running_heads = position, False, [], []
            has_numbers |= bool(row.amounts)
        if has_numbers:
            self._add_part(rows[start:], lines, running_heads)

    def _add_part(self, rows: list[TableRow], lines: list[str], running_heads: list[str]) -> None:
        header = [row.text for row in takewhile(lambda row: not row.amounts, rows)]
        previous, self._open = self._open, None
        if self._are_all_columns_excluded(rows):
            return
        # A running head that names several statements is a navigation bar.
        has_one_head = len({title.kind for title in map(self._parse, running_heads) if title}) == 1
        candidates = [*lines, *header]
        if has_one_head and not any(map(self._parse, candidates)):
            candidates = [*running_heads, *candidates]
        if titles := [(k, title) for k, line in enumerate(candidates) if (title := self._parse(line))]:
            last, kind = titles[-1][0], titles[-1][1].kind
            # A table may repeat its title in short.
            position, title = next(
                (k, title) for k, title in titles if title.kind == kind and last - k <= MAX_REPEAT_LINES
            )
            above = candidates[max(position - LINES_BEFORE_TITLE, 0) : position][::-1]
            nearby = [line for line in above if len(line) <= MAX_HEADING_LENGTH]
            nearby += candidates[position + 1 : len(candidates) - len(header)]
            if not self._is_excluded([candidates[position]], nearby):
                nearby.insert(0, candidates[position])
                statement = Statement(kind, title, [*nearby, *candidates[position + 1 :][:1], *running_heads], rows)
                self._add_titled(statement, title, nearby, previous)
        elif not self._is_excluded(lines, []):
            self._add_untitled(rows, [*reversed(lines), *header, *running_heads], lines[-1:], previous)

    def _is_excluded(self, titles: Sequence[str], other_lines: Sequence[str]) -> bool:
        """Other lines get a milder test, because they may be the headers of columns, such as "As adjusted"."""
        has = self._vocabulary.has
        return any(has("not_in_title", to_words(line)) for line in titles) or any(
            has("not_near_title", to_words(line)) for line in (*titles, *other_lines)
        )

    def _are_all_columns_excluded(self, rows: Sequence[TableRow]) -> bool:
        headers = {amount.cell.column_label or "" for row in rows for amount in row.amounts}
        return all(self._is_excluded([], [header]) for header in headers)

    def _add_titled(self, statement: Statement, title: Title, lines: Sequence[str], previous: Statement | None) -> None:
        says_parent = any(self._vocabulary.has("parent_only", to_words(line)) for line in lines)
        statement.is_consolidated = title.is_consolidated
        statement.is_parent_only = not title.is_consolidated and (title.is_parent_only or says_parent)
        statement.read(self._vocabulary)
        if (
            previous
            and (previous.kind, previous.is_parent_only) == (statement.kind, statement.is_parent_only)
            and previous.is_consolidated >= statement.is_consolidated
            and previous.periods >= statement.periods
            and self._continue(previous, statement.table_rows, [])
        ):
            return
        self.statements.append(statement)
        self._open = statement

    def _add_untitled(
        self, rows: list[TableRow], lines: list[str], headings: Sequence[str], previous: Statement | None
    ) -> None:
        if previous and self._continue(previous, rows, headings):
            return
        for kind in _COMPLETE:
            statement = Statement(kind, None, lines, rows).read(self._vocabulary)
            if statement.is_complete:
                self.statements.append(statement)
                self._open = statement
                return

    def _continue(self, statement: Statement, rows: list[TableRow], headings: Sequence[str]) -> bool:
        """Append the rows to the statement if they are the rest of it, and return whether they are.

        `headings` stand between the two tables, and may belong to the rows, as "Earnings per share" does.
        """
        kind, vocabulary = statement.kind, self._vocabulary
        if kind == "equity" or len(statement.table_rows) + len(rows) > MAX_ROWS:
            return False
        all_rows = [*statement.table_rows, *(TableRow(rows[0].block, line, []) for line in headings), *rows]
        joined = Statement(kind, None, [], all_rows).read(vocabulary)
        added = joined.items.keys() - statement.items.keys()
        repeated = Statement(kind, None, [], rows).read(vocabulary).items.keys() & statement.items.keys()
        has_no_header = bool(rows[0].amounts) and not headings
        if statement.is_complete:
            added &= _LAST_ITEMS
        if not (added or (has_no_header and not repeated)) or len(repeated & _COMPLETE[kind]) > 1:
            return False
        statement.table_rows, statement.rows, statement.items = joined.table_rows, joined.rows, joined.items
        self._open = statement
        return True
