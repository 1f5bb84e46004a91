"""Fills the fields of a template, each with its evidence, and says which a person must check."""
