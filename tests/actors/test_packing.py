from hypothesis import given
from hypothesis import strategies as st

from actors.packing import MAX_PACK_SECONDS, make_batches, make_packs
from tests.actors.toy import Job


@given(st.lists(st.floats(0, 100)), st.integers(1, 64))
def test_every_item_is_packed_once_and_largest_first(costs, workers):
    packs = make_packs([Job(str(number), cost) for number, cost in enumerate(costs)], workers)
    assert sorted(int(job.action) for jobs in packs for job in jobs) == list(range(len(costs)))
    assert [job.seconds for jobs in packs for job in jobs] == sorted(costs, reverse=True)
    assert all(len(jobs) == 1 or sum(job.seconds for job in jobs) <= MAX_PACK_SECONDS + 1e-6 for jobs in packs)


def test_short_tasks_share_a_batch_and_long_ones_run_alone():
    tasks = [Job("", seconds) for seconds in [3, 0.06, *[0.04] * 20, 1]]
    assert [len(batch) for batch in make_batches(tasks)] == [1, 1, 12, 8, 1]


def test_packs_shrink_towards_the_end():
    sizes = [len(jobs) for jobs in make_packs([Job("", 0.01)] * 10_000, workers=4)]
    assert sizes[0] > 5 * sizes[-2]


def test_a_million_documents_on_a_thousand_workers_make_few_packs():
    assert len(make_packs([Job("", 0.3)] * 1_000_000, workers=1000)) < 20_000
