"""Trains the models that ship with Corpus. This package is not installed with it."""
