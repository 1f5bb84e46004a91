from hypothesis import given
from hypothesis import strategies as st

from actors.packing import MAX_PACK_SECONDS, make_batches, make_packs
from tests.actors.toy import ToyTask


@given(st.lists(st.floats(0, 100)), st.integers(1, 64))
def test_every_task_is_packed_once_and_longest_first(costs, workers):
    packs = make_packs([ToyTask(str(number), cost) for number, cost in enumerate(costs)], workers)
    assert sorted(int(task.action) for pack in packs for task in pack) == list(range(len(costs)))
    assert [task.seconds for pack in packs for task in pack] == sorted(costs, reverse=True)
    assert all(len(pack) == 1 or sum(task.seconds for task in pack) <= MAX_PACK_SECONDS + 1e-6 for pack in packs)


def test_short_tasks_share_a_batch_and_long_ones_run_alone():
    tasks = [ToyTask("", seconds) for seconds in [3, 0.06, *[0.04] * 20, 1]]
    assert [len(batch) for batch in make_batches(tasks)] == [1, 1, 12, 8, 1]


def test_packs_shrink_towards_the_end():
    sizes = [len(pack) for pack in make_packs([ToyTask("", 0.01)] * 10_000, workers=4)]
    assert sizes[0] > 5 * sizes[-2]


def test_a_million_documents_on_a_thousand_workers_make_few_packs():
    assert len(make_packs([ToyTask("", 0.3)] * 1_000_000, workers=1000)) < 20_000
