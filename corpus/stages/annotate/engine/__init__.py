"""Runs the weights of a spaCy pipeline on flat arrays, with the same annotation as `nlp.pipe`.

`engine.ArrayEngine` turns each component into a step over a `batch.Batch`. spaCy still supplies the
tokeniser and the lemma rules, asked once for each new word.
"""
