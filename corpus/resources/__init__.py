"""Finds, downloads and caches the files that stages load, such as spaCy pipelines and OCR data."""
