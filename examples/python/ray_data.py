"""Uses Corpus as one step of your own Ray Data pipeline: python examples/python/ray_data.py FOLDER"""

import sys

import ray.data

import corpus

rows = (
    ray.data.read_binary_files(sys.argv[1], include_paths=True)
    .map_batches(corpus.Processor, fn_constructor_kwargs={"config": "default"}, batch_format="pyarrow", batch_size=None)
    .select_columns(["source", "status", "language", "token_count"])
)
for row in rows.iter_rows():
    print(row)
