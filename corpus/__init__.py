"""Corpus turns a heap of documents into one annotated, queryable Parquet dataset."""

__version__ = "0.1.0"
