"""Runs a loaded-once processor over many items, in this process's guard or on a Ray Data actor pool.

Nothing here knows what an item is. `start`, `cluster`, `pool`, `lean`, `residents` and `jobs` use Ray;
the rest does not import it.
"""
