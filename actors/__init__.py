"""Runs a loaded-once processor over many items, in this process's guard or on a Ray Data actor pool.

Nothing here knows what an item is. `actors.pool`, `actors.start` and `actors.jobs` use Ray; the rest
does not import it.
"""
