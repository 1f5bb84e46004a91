"""The matches of a query in their context, and how often each occurs."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus.search.database import connected, file_name
from corpus.search.matching import find, is_single, scan_of
from corpus.search.query import ATTRIBUTES, attribute_of, parse
from corpus.store.flat import PLACES, pages_at
from corpus.store.selection import Selection, Shard

COUNTED = (*ATTRIBUTES, "source")
_READ = ("tokens.block", "tokens.start", "tokens.end", "blocks.text", *PLACES)
_UNMARKED = "regexp_replace(value, '^[BI]-|B-| I-[^ ]*', '', 'g')"  # a label once for each span


class Hit(NamedTuple):
    source: str
    page: int | None
    left: str
    match: str
    right: str
    block: int
    start: int
    end: int


class Concordance(NamedTuple):
    hits: list[Hit]
    total: int
    documents: int  # with a hit
    tokens: int  # that were searched


def concordance(chosen: Selection, query: str, limit: int | None, offset: int = 0, width: int = 60) -> Concordance:
    """In the order of the sources, with `width` characters of the same paragraph on either side."""
    steps, stop = parse(query), None if limit is None else offset + limit
    places: list[tuple[str, int, int, str]] = []
    total = documents = tokens = 0
    with connected(chosen) as connection:
        for found in find(connection, chosen, steps):
            total += len(found.first)
            documents += int(np.count_nonzero(np.diff(found.document, prepend=-1)))
            tokens += pc.sum(found.documents["token_count"]).as_py() or 0
            sources, files = (
                found.documents[name].take(found.document[:stop]).to_pylist() for name in ("source", "filename")
            )
            places += zip(sources, found.first[:stop].tolist(), found.end[:stop].tolist(), files, strict=True)
    spans: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for source, first, end, _ in (places := sorted(places)[offset:stop]):
        spans[source].append((first, end))
    files = {file for *_, file in places}
    shards = Selection([part for part in chosen.parts if file_name(part) in files]).shards
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        made = pool.map(lambda shard: list(_hits(shard, spans, width)), filter(None, (own.of(spans) for own in shards)))
        hits = sorted((hit for own in made for hit in own), key=lambda hit: (hit.source, hit.block, hit.start))
    return Concordance(hits, total, documents, tokens)


def frequencies(chosen: Selection, query: str, attribute: str, limit: int | None = None) -> pa.Table:
    """Each value of `attribute` in the matches, with its `count`, its `documents`, and its rate `per_million`.

    Words are counted in lower case. With no query, every token is a match.
    """
    attribute, steps = attribute_of(attribute, COUNTED), parse(query.strip() or "*")
    value = {"word": "lower(value)", "entity": _UNMARKED, "chunk": _UNMARKED}.get(attribute, "value")
    with connected(chosen) as connection:
        (tokens,) = connection.sql("select sum(token_count) from dataset").fetchall()[0]
        counting = f"select {value} as value, count(*) as n, count(distinct key) as documents from ({{}}) group by 1"
        if is_single(steps) and attribute != "source":  # the matches need not leave DuckDB
            counted = [connection.sql(counting.format(scan_of(steps, attribute))).to_arrow_table()]
        else:
            counted = []
            for found in find(connection, chosen, steps, None if attribute == "source" else attribute):
                sources = found.documents["source"].dictionary_encode().take(found.document)
                values = sources if found.values is None else pc.binary_join(found.values, " ")
                connection.register("found", pa.table({"value": values, "key": found.document}))
                counted.append(connection.sql(counting.format("from found")).to_arrow_table())
        connection.register("counted", pa.concat_tables(counted))
        summing = f"""
            select value as {attribute}, sum(n)::bigint as count, sum(documents)::bigint as documents,
                round(sum(n) * 1e6 / {tokens or 1}, 2) as per_million
            from counted where value is not null group by value order by 2 desc, 1 limit {limit or "all"}"""
        return connection.sql(summing).to_arrow_table()


def _hits(shard: Shard, spans: dict[str, list[tuple[int, int]]], width: int) -> Iterator[Hit]:
    rows = shard.read(_READ)
    for number, source in enumerate(shard.sources):
        row, (firsts, ends) = rows.slice(number, 1), np.array(spans[source]).T
        blocks, starts, stops = (
            row["tokens"].field(name).flatten().take(at)
            for name, at in (("block", firsts), ("start", firsts), ("end", ends - 1))
        )
        texts, pages = row["blocks"].flatten().field("text"), pages_at(row, blocks, starts)
        places = zip(*(own.to_pylist() for own in (blocks, starts, stops, pages)), strict=True)
        for block, own in groupby(places, lambda place: place[0]):
            text = texts[block].as_py()
            for _, start, stop, page in own:
                left, right = text[max(start - width, 0) : start], text[stop : stop + width]
                yield Hit(source, page, left, text[start:stop], right, block, start, stop)
