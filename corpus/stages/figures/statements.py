"""Collects the rows that stand under each title of a statement.

A statement may continue over several tables, and one table may hold several statements with their titles.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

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
_TELLING_ITEMS = ("income_tax", "liabilities_and_equity", "financing_cash_flow")  # Few other tables have them.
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

    def read(self, vocabulary: Vocabulary) -> "Statement":
        if self.kind != "equity":
            self.rows = build_rows(self.table_rows, self.kind == "balance", vocabulary)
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
        lines = [other.text for other in above if other.zone != "furniture"]
        lines += [
            other.text for other in self._blocks[block_index + 1 : block_index + 3] if other.caption_of == block_index
        ]
        if not is_adjacent or any(len(line) > MAX_HEADING_LENGTH and not self._parse(line) for line in lines):
            self._open = None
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
        patterns = [pattern for name in _TELLING_ITEMS for pattern in vocabulary.items[name].labels]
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
        header = [row.text for row in rows[: next(k for k, row in enumerate(rows) if row.amounts)]]
        previous, self._open = self._open, None
        for candidates in ([*lines, *header], [*running_heads, *lines, *header]):
            if titles := [(k, title) for k, line in enumerate(candidates) if (title := self._parse(line))]:
                # A table may repeat its title in short.
                last, title = titles[-1]
                titles = [
                    (k, other) for k, other in titles if other.kind == title.kind and last - k <= MAX_REPEAT_LINES
                ]
                position, title = titles[0]
                nearby = candidates[max(position - LINES_BEFORE_TITLE, 0) :]
                above = reversed(candidates[max(position - LINES_BEFORE_TITLE, 0) : position])
                nearest_first = [candidates[position], *above, *candidates[position + 1 :], *running_heads]
                if not self._is_excluded(nearby):
                    self._add_titled(Statement(title.kind, title, nearest_first, rows), nearby, previous)
                return
            if self._is_excluded(candidates):
                return
            if previous and self._continue(previous, rows, lines):
                return
        for kind, required in _COMPLETE.items():
            statement = Statement(kind, None, [*running_heads, *lines, *header], rows).read(self._vocabulary)
            if required <= statement.items.keys():
                self.statements.append(statement)
                self._open = statement
                return

    def _is_excluded(self, lines: Sequence[str]) -> bool:
        return any(self._vocabulary.has("not_primary", to_words(line)) for line in lines)

    def _add_titled(self, statement: Statement, lines: Sequence[str], previous: Statement | None) -> None:
        assert statement.title
        says_parent = any(self._vocabulary.has("parent_only", to_words(line)) for line in lines)
        statement.is_consolidated = statement.title.is_consolidated
        statement.is_parent_only = not statement.is_consolidated and (statement.title.is_parent_only or says_parent)
        statement.read(self._vocabulary)
        if previous and previous.kind == statement.kind and previous.periods >= statement.periods:
            is_same_scope = (previous.is_consolidated, previous.is_parent_only) == (
                statement.is_consolidated,
                statement.is_parent_only,
            )
            if is_same_scope and self._continue(previous, statement.table_rows, []):
                return
        self.statements.append(statement)
        self._open = statement

    def _continue(self, statement: Statement, rows: list[TableRow], lines: Sequence[str]) -> bool:
        """Append the rows to the statement if they are the rest of it, and return whether they are."""
        if statement.kind == "equity" or len(statement.table_rows) + len(rows) > MAX_ROWS:
            return False
        # A line between the two tables may be a heading of rows, such as "Earnings per share".
        headings = [TableRow(rows[0].block, line, []) for line in lines[-1:]]
        joined = Statement(statement.kind, None, [], [*statement.table_rows, *headings, *rows]).read(self._vocabulary)
        added = joined.items.keys() - statement.items.keys()
        repeated = (
            Statement(statement.kind, None, [], rows).read(self._vocabulary).items.keys() & statement.items.keys()
        )
        if _COMPLETE[statement.kind] <= statement.items.keys():
            is_rest = bool(added & _LAST_ITEMS)
        else:
            is_rest = len(repeated) <= len(added)
        if is_rest and len(repeated & _COMPLETE[statement.kind]) < 2:
            statement.table_rows, statement.rows, statement.items = joined.table_rows, joined.rows, joined.items
            self._open = statement
            return True
        return False
