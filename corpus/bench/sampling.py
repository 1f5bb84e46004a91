"""Chooses a sample whose document sizes are distributed like those of the corpus."""

from collections.abc import Sequence

from corpus.runs.tasks import DocumentTask


def sample_by_size(tasks: Sequence[DocumentTask], seconds: float) -> list[DocumentTask]:
    """Sort the tasks by size and take them at even intervals, so that they add up to about `seconds` of work."""
    ordered = sorted(tasks, key=lambda task: task.seconds)
    share = min(seconds / sum(task.seconds for task in ordered), 1.0)
    count = max(1, round(share * len(ordered)))
    return [ordered[int((number + 0.5) * len(ordered) / count)] for number in range(count)]
