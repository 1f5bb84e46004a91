"""Corpus as a service. `http` and `broker` are its two entrances, and the rest is what they share."""
