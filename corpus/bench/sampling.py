"""Picks a sample that is spread like the corpus."""

from collections.abc import Sequence

from corpus.runs.tasks import DocumentTask


def spread_sample(items: Sequence[DocumentTask], seconds: float) -> list[DocumentTask]:
    """Documents at even steps through the order of size, that come to about this much work."""
    ordered = sorted(items, key=lambda item: item.seconds)
    share = min(seconds / sum(item.seconds for item in ordered), 1.0)
    count = max(1, round(share * len(ordered)))
    return [ordered[int((number + 0.5) * len(ordered) / count)] for number in range(count)]
