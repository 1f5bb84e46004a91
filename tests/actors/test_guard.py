import os
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from actors.guard import Budget
from actors.protocol import AbortError
from actors.rounds import run_rounds
from actors.worker import Sequential, Worker
from tests.actors.toy import Job, Toy
from tests.support import ROOT, is_alive, wait_for

BUDGET = Budget(stall_seconds=0.6, memory_bytes=400 * 10**6)


def run(*actions, budget=BUDGET):
    with closing(Worker(Toy(), budget)) as worker:
        return worker.run(map(Job, actions)).receipt


@pytest.mark.parametrize(
    ("action", "kind", "cause"),
    [
        ("segfault", "crash", "Segmentation fault"),
        ("spin", "timeout", "0.6 s of CPU time"),
        ("raise", "internal", "KeyError in toy.py"),
    ],
)
def test_a_fault_names_its_cause_and_costs_no_other_item(action, kind, cause):
    before, fault, after = run("before", action, "after")
    assert (before, fault.kind, after) == ("before", kind, "after")
    assert cause in fault.message


def test_a_memory_blow_up_is_stopped():
    fault, after = run("hog", "after", budget=Budget(60, 300 * 10**6))
    assert (fault.kind, fault.message, after) == ("memory", "needed more than 300 MB of memory.", "after")


def test_a_blocked_item_meets_the_wall_limit():
    (fault,) = run("sleep", budget=Budget(0.1, 10**9))
    assert (fault.kind, fault.message) == ("timeout", "made no progress in 1 s.")


def test_long_work_passes_if_it_beats_or_asks_for_time():
    assert run("long", "load") == ["long", "load"]


def test_one_process_serves_all_items():
    assert len(set(run("pid", "pid", "pid"))) == 1


def test_an_item_is_not_blamed_for_a_process_killed_from_outside():
    with closing(Worker(Toy(), BUDGET)) as worker:
        os.kill(worker.run([Job("pid")]).receipt[0], 9)
        assert worker.run([Job("innocent")]).receipt == ["innocent"]


def test_abort_reaches_the_caller():
    with pytest.raises(AbortError, match="disk full"):
        run("abort")


def test_a_stuck_child_dies_with_its_supervisor():
    script = "from tests.actors.test_guard import *; run('spin', budget=Budget(600, 10**9))"
    supervisor = psutil.Popen([sys.executable, "-c", script], cwd=ROOT, stderr=subprocess.DEVNULL)
    (child,) = wait_for(supervisor.children)
    wait_for(lambda: child.cpu_times().user > 0.5)
    supervisor.kill()
    supervisor.wait()
    assert wait_for(lambda: not is_alive(child), 10)


def test_a_join_comes_after_all_that_its_parts_split_into():
    with closing(Sequential(Toy(), BUDGET)) as executor:
        results = [result for receipt in run_rounds(executor, [Job("split"), Job("whole")]) for result in receipt]
    assert results == ["whole", "part", "inner part", "inner join", "join"]
