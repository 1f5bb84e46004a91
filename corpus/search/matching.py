"""Finds where a query matches. DuckDB scans for the tokens that pass any step, and NumPy joins those into sequences."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from corpus.search.database import Connection, choose, quoted
from corpus.search.query import Step, Test
from corpus.store.selection import Selection

PARTS_AT_ONCE = 250  # a part has up to a million tokens or so, and mostly a few of them pass
_Ints = npt.NDArray[np.int64]


class Matches(NamedTuple):
    """Those of some parts, in the order of their documents' sources and of the text."""

    documents: pa.Table  # source, filename, token_count; also those without a match
    document: _Ints  # for each match
    first: _Ints  # its tokens, in the document
    end: _Ints
    values: pa.Array | None  # a list for each match, of the attribute that was asked for


def find(
    connection: Connection, chosen: Selection, steps: Sequence[Step], attribute: str | None = None
) -> Iterator[Matches]:
    """A match is the longest from its first token, lies within one sentence, and within no other match."""
    for at in range(0, len(chosen.parts), PARTS_AT_ONCE):
        if len(chosen.parts) > PARTS_AT_ONCE:
            choose(connection, chosen, chosen.parts[at : at + PARTS_AT_ONCE])
        yield _find(connection, steps, attribute)


def _find(connection: Connection, steps: Sequence[Step], attribute: str | None) -> Matches:
    listing = "select source, filename, token_count, hash(source) as key from dataset order by source"
    documents = connection.sql(listing).to_arrow_table()
    keys = documents["key"].to_numpy()
    tokens: pa.Table = connection.sql(scan_of(steps, attribute)).to_arrow_table()
    order, found = np.argsort(keys), tokens["key"].to_numpy()
    document = np.append(order, 0)[np.searchsorted(keys, found, sorter=order)]
    is_listed = np.append(keys, np.uint64(0))[document] == found  # a run may have replaced a part in between
    places = (document << 32) + tokens["token"].to_numpy()
    rows = np.flatnonzero(is_listed)[np.argsort(places[is_listed], kind="stable")]
    tokens, places = tokens.take(rows), places[rows]
    if is_single(steps):
        firsts, ends = places, places + 1
    else:
        passes = [tokens[f"step{number}"].to_numpy() for number in range(len(steps))]
        firsts, ends = _sequences(steps, places, passes, tokens["sentence"].to_numpy())
    values = None
    if attribute:
        offsets = np.concatenate([[0], np.cumsum(ends - firsts)])
        within = np.arange(offsets[-1]) + np.repeat(np.searchsorted(places, firsts) - offsets[:-1], ends - firsts)
        values = pa.LargeListArray.from_arrays(offsets, tokens["value"].take(within).combine_chunks())
    return Matches(documents, firsts >> 32, firsts & 0xFFFFFFFF, ends & 0xFFFFFFFF, values)


def scan_of(steps: Sequence[Step], attribute: str | None) -> str:
    """SQL for the `key` and the `token` of each that passes some step, with the `value` of `attribute`."""

    def condition(test: Test) -> str:
        value, literal = test.attribute, test.literal
        given = quoted(test.pattern)
        if literal is None:
            passes = f"regexp_full_match({value}, {given}, '{'i' if test.ignores_case else 'c'}')"
        else:
            passes = f"lower({value}) = lower({given})" if test.ignores_case else f"{value} = {given}"
            if literal.isascii():  # the length alone is looked at in a third of the time
                passes = f"(strlen({value}) = {len(literal)} and {passes})"
        return f"not {passes}" if test.is_negated else passes

    conditions = [
        " or ".join(" and ".join(map(condition, tests)) for tests in step.choices) or "true" for step in steps
    ]
    # A gap between two tokens that must be there is known by their places alone.
    firm = [number for number, step in enumerate(steps) if step.choices and step.least]
    gaps = range(firm[0], firm[-1]) if firm and not attribute else ()
    wanted = [own for number, own in enumerate(conditions) if steps[number].choices or number not in gaps]
    names = {test.attribute for step in steps for tests in step.choices for test in tests} | {attribute or ""} - {""}
    shown = ["key", "token", *([f"{attribute} as value"] if attribute else [])]
    if not is_single(steps):
        names.add("sentence")
        shown += ["sentence", *(f"coalesce({own}, false) as step{number}" for number, own in enumerate(conditions))]
    lists = "".join(f", unnest(tokens.{name.replace('word', 'text')}) as {name}" for name in sorted(names))
    unnested = f"select hash(source) as key, unnest(range(token_count)) as token{lists} from dataset"
    return f"select {', '.join(shown)} from ({unnested}) where ({') or ('.join(wanted)})"


def is_single(steps: Sequence[Step]) -> bool:
    return len(steps) == 1 and steps[0].most == 1


def _sequences(steps: Sequence[Step], places: _Ints, passes: Sequence[Any], sentences: Any) -> tuple[_Ints, _Ints]:
    """Takes all attempts through the steps together. An attempt is where it began, and where it has got to."""
    firsts = ends = places
    for step, own in zip(steps, passes, strict=True):
        passing, kept = places[own], []
        for times in range(step.most + 1):
            goes_on = _among(ends, passing) if step.choices else np.ones(len(ends), bool)
            if times >= step.least:
                stops = ~goes_on if step.takes_all and times < step.most else slice(None)
                kept.append((firsts[stops], ends[stops]))
            firsts, ends = firsts[goes_on], ends[goes_on] + 1
        firsts, ends = _distinct(*map(np.concatenate, zip(*kept, strict=True)))
    is_whole = _among(ends - 1, places)
    firsts, ends = firsts[is_whole], ends[is_whole]
    is_whole = sentences[np.searchsorted(places, firsts)] == sentences[np.searchsorted(places, ends - 1)]
    firsts, ends = firsts[is_whole], ends[is_whole]
    is_longest = np.diff(firsts, append=-1) != 0
    firsts, ends = firsts[is_longest], ends[is_longest]
    is_outermost = np.diff(np.maximum.accumulate(ends), prepend=-1) > 0
    return firsts[is_outermost], ends[is_outermost]


def _among(values: _Ints, ordered: _Ints) -> npt.NDArray[np.bool_]:
    return np.asarray(np.append(ordered, -1)[np.searchsorted(ordered, values)] == values)


def _distinct(firsts: _Ints, ends: _Ints) -> tuple[_Ints, _Ints]:
    order = np.lexsort((ends, firsts))
    firsts, ends = firsts[order], ends[order]
    is_new = (np.diff(firsts, prepend=-1) != 0) | (np.diff(ends, prepend=-1) != 0)
    return firsts[is_new], ends[is_new]
