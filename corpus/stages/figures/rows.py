"""Gives each row of a statement its keys: the normalised wordings under which it is looked up.

A label is often complete only with the rows above it: "Diluted" under "Earnings per share", "Owners of the parent"
under "Attributable to:", or no label at all at the end of "Revenues".
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from corpus.model.document import StatementKind
from corpus.stages.figures.patterns import to_words
from corpus.stages.figures.tables import Amount, Period, TableRow, choose_amounts
from corpus.stages.figures.vocabulary import Vocabulary

MAX_LABEL_LENGTH = 200  # characters; the rest of a longer label is explanation.
MAX_ATTRIBUTED_ROWS = 4  # under "Attributable to:" come the owners, the minority and holders of other instruments
MIN_SCALED_CELLS = 4  # Fewer may state their own scale, as "$2 million" does, and say nothing about the rest.
_BRACKETS = re.compile(r"\([^()]*(?:\)|$)")


@dataclass(slots=True, eq=False)
class Row:
    """A row with numbers."""

    position: int  # among the rows with numbers
    label: str  # as printed
    words: str  # of the label and of the rows that complete it
    keys: tuple[str, ...]  # with the text in brackets, and without it
    heading: str  # the key of the nearest row above that has no numbers
    amounts: dict[Period, Amount]
    is_per_share: bool = False
    is_unlabelled: bool = False  # It is a total that takes its name from the heading.


def is_close(difference: Decimal, amounts: Sequence[Amount]) -> bool:
    """Return whether rounding explains the difference between two sums of these amounts."""
    return 2 * abs(difference) <= len(amounts) * max(amount.step for amount in amounts)


def build_rows(table_rows: Sequence[TableRow], kind: StatementKind, vocabulary: Vocabulary) -> list[Row]:
    builder = _RowBuilder(kind, vocabulary, [to_words(row.text[:MAX_LABEL_LENGTH]) for row in table_rows])
    for table_row, amounts in zip(table_rows, choose_amounts(table_rows, kind == "balance", vocabulary), strict=True):
        label = table_row.text[:MAX_LABEL_LENGTH]
        if table_row.amounts:
            builder.add_row(label, amounts)
        elif to_words(label):
            builder.add_heading(label)
    builder.name_total()
    _unify_scales(builder.rows, vocabulary)
    return builder.rows


def _unify_scales(rows: Sequence[Row], vocabulary: Vocabulary) -> None:
    """A statement has one scale, for all rows except those per share. These have none, but may be in cents."""
    for row in rows:
        for period, amount in row.amounts.items():
            if row.is_per_share and amount.exponent >= 0 and not amount.cell.concept:
                in_hundredths = vocabulary.has("hundredths", row.words + to_words(amount.cell.text))
                value = amount.value.scaleb(-amount.exponent) / (100 if in_hundredths else 1)
                is_unsettled = amount.exponent > 0 and amount.has_thousands
                cell = replace(amount.cell, ambiguous=True, reason="scale") if is_unsettled else amount.cell
                row.amounts[period] = amount._replace(value=value, cell=cell)
    money = [(row, period) for row in rows if not row.is_per_share for period in row.amounts]
    amounts = [row.amounts[period] for row, period in money]
    exponents = Counter(amount.exponent for amount in amounts if amount.exponent > 0 and not amount.cell.ambiguous)
    for exponent, count in exponents.most_common(1):
        for (row, period), amount in zip(money, amounts, strict=True):
            if count >= MIN_SCALED_CELLS and amount.value and amount.exponent == 0 and not amount.cell.concept:
                is_settled = amount.cell.reason == "scale"
                cell = replace(amount.cell, ambiguous=False, reason=None) if is_settled else amount.cell
                row.amounts[period] = amount._replace(value=amount.value.scaleb(exponent), cell=cell)


class _RowBuilder:
    def __init__(self, kind: StatementKind, vocabulary: Vocabulary, all_words: Sequence[str]) -> None:
        self._is_income = kind == "income"
        self._vocabulary = vocabulary
        self._has_discontinued = any(vocabulary.has("discontinued", words) for words in all_words)
        self.rows: list[Row] = []
        self._heading = ""
        self._group: list[Row] = []  # the rows since the heading
        self._subject = ""  # what a row such as "Attributable to the owners" is a part of
        self._fresh_heading = ""  # the heading, as long as all rows under it are per share
        self._share_headings: list[str] = []  # the heading that says "per share", and a subheading

    def add_heading(self, label: str) -> None:
        vocabulary, words = self._vocabulary, to_words(label)
        if vocabulary.has("exception", words):  # as in "In millions, except per share amounts"
            return
        is_second_line = not self._group and label[:1].islower() and not self._heading.endswith(":")
        if is_second_line:
            label, words = f"{self._heading} {label}", to_words(self._heading) + words
        self.name_total()
        self._heading, self._group = label, []
        if vocabulary.has("share_count", words) and not self._is_about_per_share_amounts(words):
            self._share_headings = []
        elif vocabulary.has("per_share", words) and self.rows:  # Above the first row, it is about the scale.
            self._share_headings = [label]
        elif self._share_headings:
            self._share_headings[1:] = [label]
        self._fresh_heading = label
        if not self._starts_with_attribution(words):
            self._subject = label

    def add_row(self, label: str, amounts: dict[Period, Amount]) -> None:
        vocabulary, text = self._vocabulary, label
        is_wrapped = not self._group and label[:1].islower() and not self._heading.endswith(":")
        if is_wrapped and not re.match(r"[a-z]\W", label):
            text = f"{self._heading} {label}"
        words = to_words(text)
        is_count = vocabulary.has("share_count", words) and not self._is_about_per_share_amounts(words)
        says_per_share = vocabulary.has("per_share", words)
        looks_per_share = vocabulary.has("dilution", words) or any(amount.decimals for amount in amounts.values())
        is_per_share = (
            self._is_income and not is_count and (says_per_share or (bool(self._share_headings) and looks_per_share))
        )
        if is_per_share:
            text = self._complete_per_share(text, says_per_share)
        else:
            self._fresh_heading = ""
            text = self._complete_attribution(text)
        keys = self._to_keys(text)
        row = Row(len(self.rows), label, to_words(text), keys, vocabulary.to_key(self._heading), amounts, is_per_share)
        self.rows.append(row)
        self._group.append(row)

    def name_total(self) -> None:
        """If one row of the current group has no label or just "Total", and is the sum above it, name it."""
        totals = [
            row
            for count, row in enumerate(self._group)
            if (not row.words or self._vocabulary.is_only("total", row.words)) and _is_sum(row, self._group[:count])
        ]
        if len(totals) == 1 and self._heading:
            totals[0].keys = tuple(f"total {key}" for key in self._to_keys(self._heading))
            totals[0].is_unlabelled = True

    def _complete_per_share(self, label: str, says_per_share: bool) -> str:
        vocabulary = self._vocabulary
        context = to_words(" ".join(self._share_headings) or self._fresh_heading)
        if not self._share_headings and not self._fresh_heading and says_per_share:
            self._share_headings = [label]  # The next row may be just "Diluted".
            return label
        if vocabulary.has("dilution", to_words(label)):
            context = vocabulary.words["dilution"].sub("", context)
        return f"{context} {label}"

    def _complete_attribution(self, label: str) -> str:
        heading = to_words(self._heading)
        if self._starts_with_attribution(to_words(label)):
            return f"{self._subject} {label}"
        if self._vocabulary.to_key(heading).endswith("attributable ") and len(self._group) < MAX_ATTRIBUTED_ROWS:
            return f"{self._subject if self._starts_with_attribution(heading) else ''} {self._heading} {label}"
        self._subject = label or self._subject
        return label

    def _starts_with_attribution(self, words: str) -> bool:
        return self._vocabulary.to_key(words).startswith("attributable ")

    def _is_about_per_share_amounts(self, words: str) -> bool:
        """Tell "Earnings per weighted average share" from "Weighted average shares for earnings per share"."""
        per_share, count = (self._vocabulary.words[name].search(words) for name in ("per_share", "share_count"))
        return bool(per_share and count and per_share.start() < count.start() < per_share.end())

    def _to_keys(self, text: str) -> tuple[str, ...]:
        variants = [to_words(text), to_words(_BRACKETS.sub(" ", text))]
        if not self._has_discontinued:  # Then the continuing operations are the whole.
            variants = [self._vocabulary.words["continuing"].sub("", words) for words in variants]
        return tuple(dict.fromkeys(filter(None, map(self._vocabulary.to_key, variants))))


def _is_sum(total: Row, terms: Sequence[Row]) -> bool:
    """Return whether a row is the sum of the rows above it in some period. Other totals among them do not count."""
    for period, amount in total.amounts.items():
        parts: list[Amount] = []
        for term in (term.amounts[period] for term in terms if period in term.amounts):
            is_subtotal = any(
                is_close(sum(part.value for part in parts[start:]) - term.value, [term, *parts[start:]])
                for start in range(len(parts) - 1)
            )
            if not is_subtotal:
                parts.append(term)
        if parts and amount.value and is_close(sum(part.value for part in parts) - amount.value, [amount, *parts]):
            return True
    return False
