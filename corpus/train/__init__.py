"""Trains the models that config can name. Each reports its score on data that it did not see."""
