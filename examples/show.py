"""Prints an excerpt of each row of a dataset, which it reads with pyarrow alone: python examples/show.py OUT"""

import sys
from pathlib import Path

import pyarrow.dataset
from rich.console import Console
from rich.table import Table

console = Console(markup=False, highlight=False)
for row in pyarrow.dataset.dataset(Path(sys.argv[1]) / "documents").to_table().to_pylist():
    console.rule(f"{Path(row['source']).name}: {row['status']}, {row['language']}")
    for block in row["blocks"][:4]:
        console.print(f"{block['kind']:<12} {block['language']}  {block['text']}", no_wrap=True, overflow="ellipsis")
    names = ("text", "lemma", "pos", "dep", "chunk", "entity")
    tokens, table = row["tokens"], Table(*names, box=None)
    last_block_tokens = [i for i, block in enumerate(tokens["block"]) if block == tokens["block"][-1]]
    for i in last_block_tokens[:8]:
        table.add_row(*(tokens[name][i] for name in names))
    console.print("", table, "")
    console.print("entities:", ", ".join(f"{entity['text']} ({entity['label']})" for entity in row["entities"][:6]))
