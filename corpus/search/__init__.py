"""Questions to a dataset, on DuckDB: a concordance, frequency lists, and SQL over the flat tables."""
