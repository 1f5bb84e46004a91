"""Finds the matches of a query.

DuckDB scans for the tokens that match any step, and NumPy joins those tokens into sequences. A token's position is one
integer, with the document's index in the high 32 bits and the token's index in the low 32 bits.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from corpus.search.database import Connection, create_dataset_view, quote_sql
from corpus.search.query import QueryStep, TokenCondition
from corpus.store.selection import Selection

PARTS_PER_BATCH = 250  # A part has up to about a million tokens, and usually only a few of them match.
_Ints = npt.NDArray[np.int64]


class MatchBatch(NamedTuple):
    """The matches in a batch of parts, sorted by source and then by position in the text."""

    documents: pa.Table  # source, filename and token_count of every document, with or without a match
    document: _Ints  # the row of `documents` for each match
    start: _Ints  # the index of its first token within the document
    end: _Ints  # exclusive
    values: pa.Array | None  # for each match, a list of its tokens' values of the requested attribute


def find_matches(
    connection: Connection, selection: Selection, steps: Sequence[QueryStep], attribute: str | None = None
) -> Iterator[MatchBatch]:
    """Yield the matches, one batch of parts at a time.

    Only the longest match from each token counts. A match lies within one sentence, and not inside another match.
    """
    for start in range(0, len(selection.parts), PARTS_PER_BATCH):
        if len(selection.parts) > PARTS_PER_BATCH:
            create_dataset_view(connection, selection, selection.parts[start : start + PARTS_PER_BATCH])
        yield _find_in_batch(connection, steps, attribute)


def _find_in_batch(connection: Connection, steps: Sequence[QueryStep], attribute: str | None) -> MatchBatch:
    listing = "select source, filename, token_count, hash(source) as key from dataset order by source"
    documents = connection.sql(listing).to_arrow_table()
    keys = documents["key"].to_numpy()
    tokens: pa.Table = connection.sql(build_scan_sql(steps, attribute)).to_arrow_table()
    order, token_keys = np.argsort(keys), tokens["key"].to_numpy()
    document = np.append(order, 0)[np.searchsorted(keys, token_keys, sorter=order)]
    # A run may have replaced a part between the two queries, so a token can belong to a document that is not listed.
    is_listed = np.append(keys, np.uint64(0))[document] == token_keys
    positions = (document << 32) + tokens["token"].to_numpy()
    rows = np.flatnonzero(is_listed)[np.argsort(positions[is_listed], kind="stable")]
    tokens, positions = tokens.take(rows), positions[rows]
    if is_single_token(steps):
        starts, ends = positions, positions + 1
    else:
        step_masks = [tokens[f"step{number}"].to_numpy() for number in range(len(steps))]
        starts, ends = _match_sequences(steps, positions, step_masks, tokens["sentence"].to_numpy())
    values = None
    if attribute:
        offsets = np.concatenate([[0], np.cumsum(ends - starts)])
        value_rows = np.arange(offsets[-1]) + np.repeat(
            np.searchsorted(positions, starts) - offsets[:-1], ends - starts
        )
        values = pa.LargeListArray.from_arrays(offsets, tokens["value"].take(value_rows).combine_chunks())
    return MatchBatch(documents, starts >> 32, starts & 0xFFFFFFFF, ends & 0xFFFFFFFF, values)


def build_scan_sql(steps: Sequence[QueryStep], attribute: str | None) -> str:
    """Return SQL that selects each token that matches any step: its `key`, `token` and the `value` of `attribute`."""

    def to_sql(condition: TokenCondition) -> str:
        column, literal = condition.attribute, condition.literal
        pattern = quote_sql(condition.pattern)
        if literal is None:
            sql = f"regexp_full_match({column}, {pattern}, '{'i' if condition.ignores_case else 'c'}')"
        else:
            sql = f"lower({column}) = lower({pattern})" if condition.ignores_case else f"{column} = {pattern}"
            if literal.isascii():  # Comparing only the length takes a third of the time, so it comes first.
                sql = f"(strlen({column}) = {len(literal)} and {sql})"
        return f"not {sql}" if condition.is_negated else sql

    step_sql = [
        " or ".join(" and ".join(map(to_sql, conditions)) for conditions in step.alternatives) or "true"
        for step in steps
    ]
    # The tokens in a gap between two required steps need not be fetched, because the positions show the gap's length.
    required = [number for number, step in enumerate(steps) if step.alternatives and step.min_repeats]
    gaps = range(required[0], required[-1]) if required and not attribute else ()
    filters = [sql for number, sql in enumerate(step_sql) if steps[number].alternatives or number not in gaps]
    names = {condition.attribute for step in steps for conditions in step.alternatives for condition in conditions}
    selected = ["key", "token"]
    if attribute:
        names.add(attribute)
        selected.append(f"{attribute} as value")
    if not is_single_token(steps):
        names.add("sentence")
        selected += ["sentence", *(f"coalesce({sql}, false) as step{number}" for number, sql in enumerate(step_sql))]
    unnested_attributes = "".join(
        f", unnest(tokens.{name.replace('word', 'text')}) as {name}" for name in sorted(names)
    )
    unnested = f"select hash(source) as key, unnest(range(token_count)) as token{unnested_attributes} from dataset"
    return f"select {', '.join(selected)} from ({unnested}) where ({') or ('.join(filters)})"


def is_single_token(steps: Sequence[QueryStep]) -> bool:
    return len(steps) == 1 and steps[0].max_repeats == 1


def _match_sequences(
    steps: Sequence[QueryStep], positions: _Ints, step_masks: Sequence[Any], sentences: Any
) -> tuple[_Ints, _Ints]:
    """Return the starts and ends of the matches. All partial matches advance through the steps together, as arrays."""
    starts = ends = positions
    for step, mask in zip(steps, step_masks, strict=True):
        matching_positions, candidates = positions[mask], []
        for repeats in range(step.max_repeats + 1):
            continues = _is_in_sorted(ends, matching_positions) if step.alternatives else np.ones(len(ends), bool)
            if repeats >= step.min_repeats:
                stops = ~continues if step.is_possessive and repeats < step.max_repeats else slice(None)
                candidates.append((starts[stops], ends[stops]))
            starts, ends = starts[continues], ends[continues] + 1
        starts, ends = _deduplicate(*map(np.concatenate, zip(*candidates, strict=True)))
    ends_at_token = _is_in_sorted(ends - 1, positions)
    starts, ends = starts[ends_at_token], ends[ends_at_token]
    is_in_one_sentence = (
        sentences[np.searchsorted(positions, starts)] == sentences[np.searchsorted(positions, ends - 1)]
    )
    starts, ends = starts[is_in_one_sentence], ends[is_in_one_sentence]
    is_longest = np.diff(starts, append=-1) != 0
    starts, ends = starts[is_longest], ends[is_longest]
    is_outermost = np.diff(np.maximum.accumulate(ends), prepend=-1) > 0
    return starts[is_outermost], ends[is_outermost]


def _is_in_sorted(values: _Ints, sorted_values: _Ints) -> npt.NDArray[np.bool_]:
    return np.asarray(np.append(sorted_values, -1)[np.searchsorted(sorted_values, values)] == values)


def _deduplicate(starts: _Ints, ends: _Ints) -> tuple[_Ints, _Ints]:
    order = np.lexsort((ends, starts))
    starts, ends = starts[order], ends[order]
    is_new = (np.diff(starts, prepend=-1) != 0) | (np.diff(ends, prepend=-1) != 0)
    return starts[is_new], ends[is_new]
