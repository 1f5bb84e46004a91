"""Searches a dataset with DuckDB.

query         parses a query into steps
matching      finds the token spans that match the steps
concordance   matches in their context, and frequency lists
database      the DuckDB connection, and SQL over the flat tables
"""
