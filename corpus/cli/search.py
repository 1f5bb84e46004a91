"""`corpus search`"""

import shutil
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, echo, style

from corpus.cli import options
from corpus.cli.words import count, printable
from corpus.errors import UsageError
from corpus.util.startup import skip_pandas

if TYPE_CHECKING:
    import pyarrow as pa

    from corpus.search.concordance import Concordance

LINES = 30
NAME_WIDTH, CELL_WIDTH = 32, 70  # characters


def search(
    out: options.Dataset,
    query: Annotated[str, Argument(metavar="QUERY")] = "",
    attribute: Annotated[
        str | None, Option("--count", metavar="ATTRIBUTE", help="A frequency list: of word, lemma, pos, ... or source.")
    ] = None,
    is_sql: Annotated[bool, Option("--sql", help="QUERY is SQL over the flat tables.")] = False,
    source: options.SourceFilter = "",
    languages: options.LanguageFilter = None,
    limit: Annotated[
        int | None, Option(min=0, metavar="N", help=f"Lines; 0 for all.  [default: {LINES}, and all with --csv]")
    ] = None,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV, with whole sources and offsets.")] = False,
) -> None:
    """Show where words, lemmas, tags or entities occur, or how often.

    \b
      corpus search OUT harbour
      corpus search OUT 'pos:ADJ lemma:harbour'
      corpus search OUT 'entity:ORG [lemma="buy|sell"] []{0,3} entity:MONEY'
      corpus search OUT pos:NOUN --count lemma
      corpus search OUT --sql 'select label, count(*) from entities group by 1'
    """
    if is_sql and attribute:
        raise UsageError("Give --sql or --count, not both.")
    if not query.strip() and not attribute:
        raise UsageError("Give a QUERY, such as a word or lemma:WORD.")
    skip_pandas()
    import pyarrow as pa

    from corpus.search import concordance, database
    from corpus.store.dataset import Dataset
    from corpus.store.selection import Selection

    most = (None if as_csv else LINES) if limit is None else limit or None
    with Dataset.reading(out) as dataset:
        chosen = Selection(dataset.parts(), source, languages or ())
        if is_sql:
            with database.sql(chosen, query) as result:
                return _show(result, most, as_csv)
        dataset.require("annotate", "A search")
        if attribute:
            return _show(concordance.frequencies(chosen, query, attribute).to_reader(), most, as_csv)
        found = concordance.concordance(chosen, query, most)
    if as_csv:
        columns = list(zip(*found.hits, strict=True)) or [()] * len(concordance.Hit._fields)
        return _show(pa.table(list(map(pa.array, columns)), concordance.Hit._fields).to_reader(), None, as_csv)
    for line in _concordance_lines(found):
        echo(line)
    shown = f"; the first {len(found.hits):,} are shown (--limit)" * (len(found.hits) < found.total)
    hits = f"{count(found.total, 'hit')} in {count(found.documents, 'document')}"
    echo(f"{hits}, of {count(found.tokens, 'token')}{shown}.", err=True)
    return None


def _concordance_lines(found: "Concordance") -> Iterator[str]:
    places = [
        printable(hit.source.rpartition("/")[2])[-NAME_WIDTH:] + (f" p. {hit.page}" if hit.page else "")
        for hit in found.hits
    ]
    before = max(map(len, places), default=0)
    room = max(shutil.get_terminal_size((140, 0)).columns - before - 2, 40)
    for place, hit in zip(places, found.hits, strict=True):
        side = min(room * 2 // 5, 60)
        left, right = hit.left[-side:].rjust(side), hit.right[: max(room - side - len(hit.match), 0)]
        yield f"{style(place.ljust(before), dim=True)}  {left}{style(hit.match, 'red', bold=True)}{right}"


def _show(result: "pa.RecordBatchReader", most: int | None, as_csv: bool) -> None:
    import pyarrow as pa

    def pieces() -> Iterator[pa.Table]:
        left = most
        for batch in result:
            yield pa.Table.from_batches([batch[:left]])
            if left is not None and (left := left - len(batch)) < 0:
                echo(f"The first {count(most or 0, 'row')} only (--limit).", err=True)
                return

    if as_csv:
        from corpus.export.tables import write_csv

        write_csv(result.schema.empty_table(), lambda then: map(then, pieces()), sys.stdout.buffer)
        return
    rows = [row for piece in pieces() for row in zip(*(own.to_pylist() for own in piece.columns), strict=True)]
    lines = [result.schema.names, *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    is_text = [not (pa.types.is_primitive(kind) or pa.types.is_decimal(kind)) for kind in result.schema.types]
    for line in lines:
        cells = zip(line, widths, is_text, strict=True)
        echo("  ".join(cell.ljust(width) if own else cell.rjust(width) for cell, width, own in cells).rstrip())


def _cell(value: Any) -> str:
    text = "" if value is None else printable(f"{value:.15g}" if isinstance(value, float) else str(value))
    if len(text) <= CELL_WIDTH:
        return text
    return f"…{text[1 - CELL_WIDTH :]}" if text.startswith("/") else f"{text[: CELL_WIDTH - 1]}…"
