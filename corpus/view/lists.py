"""What the viewer shows of the whole dataset: its overview, and the lists of documents and of fields to review."""

from typing import Any

from corpus.search.database import Connection, connected, quoted
from corpus.store.selection import Selection

BARS = 10
ROWS = 100  # of a list, at a time
_OK = "from dataset where status = 'ok'"
_SHARES = ", ".join(
    f"sum(content.tokens * content.{name})::bigint as {name}"
    for name in ("unstructured", "loosely_structured", "structured", "other")
)
# Each gives labels and numbers. Those that read every token are asked for apart, so that the rest need not wait.
PLOTS = {
    "languages": f"select coalesce(language, 'unknown'), count(*) {_OK} group by 1 order by 2 desc, 1",
    "formats": "select coalesce(mime, 'unknown'), count(*) from dataset group by 1 order by 2 desc, 1",
    "lengths": f"""select (10 ** floor(log10(greatest(coalesce(content.tokens, token_count), 1))))::bigint, count(*)
        {_OK} group by 1 order by 1""",
    "content": f"unpivot (select {_SHARES} {_OK}) on columns(*)",
    "labels": """select label, count(*) from (select unnest(entities).label as label from dataset)
        group by 1 order by 2 desc, 1""",
    "nouns": """select lower(lemma), count(*) from (select unnest(tokens.lemma) as lemma, unnest(tokens.pos) as pos
        from dataset) where pos = 'NOUN' and strlen(lemma) > 2 group by 1 order by 2 desc, 1""",
}


def totals(chosen: Selection) -> dict[str, Any]:
    with connected(chosen) as connection:
        (found,) = _records(
            connection,
            """select count(*) as documents, count_if(status = 'failed') as failed,
                count_if(status = 'skipped') as skipped, sum(pages) filter (status = 'ok') as pages,
                sum(token_count) as tokens, sum(list_count(list_filter(fields, lambda own: own.review))) as review,
                min(source) as first, max(source) as last
            from dataset""",
        )
    return found


def plot(chosen: Selection, name: str) -> list[tuple[Any, ...]]:
    with connected(chosen) as connection:
        return connection.sql(PLOTS[name]).limit(BARS).fetchall()


def documents(chosen: Selection, is_trouble: bool, text: str, offset: int) -> list[dict[str, Any]]:
    return _listed(
        chosen,
        f"""select source, status, language, mime, pages, token_count, error.kind, error.message
        from dataset where (status != 'ok') = {is_trouble} and contains(lower(source), lower({quoted(text)}))""",
        "status, source",
        offset,
    )


def to_review(chosen: Selection, offset: int) -> list[dict[str, Any]]:
    fields = "select source, unnest(fields, recursive := true) from dataset"
    return _listed(chosen, f"from ({fields}) where review", "source, block, start, name, item", offset)


def _listed(chosen: Selection, query: str, order: str, offset: int) -> list[dict[str, Any]]:
    with connected(chosen) as connection:
        counted = f"select *, count(*) over () as total from ({query})"
        return _records(connection, f"{counted} order by {order} limit {ROWS} offset {offset}")


def _records(connection: Connection, query: str) -> list[dict[str, Any]]:
    result = connection.sql(query)
    return [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]
