"""`corpus tables`"""

import json

from corpus.cli import options


def tables(
    out: options.Dataset,
    source: options.SourceFilter = "",
) -> None:
    """Print each table that has values as nested JSON, a table a line: row, then period, then number."""
    from corpus.store.dataset import Dataset
    from corpus.store.selection import Selection
    from corpus.values.nested import nested

    with Dataset.reading(out) as dataset:
        for record in Selection(dataset.parts(), source).records():
            for number, block in enumerate(record.blocks):
                if table := nested(block.cells):
                    units = sorted({cell.unit for cell in block.cells if cell.unit})
                    place = {"source": record.source, "block": number, "page": block.page, "section": block.section}
                    print(json.dumps(place | {"units": units, "table": table}, ensure_ascii=False))
