"""The viewer: a few JSON answers about a dataset, and the page in `static/` that shows them."""
