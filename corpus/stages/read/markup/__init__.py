"""Formats that are trees of elements. `flow` walks them all; each of the others says what its elements mean."""
