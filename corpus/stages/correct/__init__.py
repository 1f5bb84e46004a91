"""Mends the words that OCR misread, and records each change."""
