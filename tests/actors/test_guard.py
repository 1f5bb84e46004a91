import os
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from actors.guard import GuardLimits
from actors.processes import ProcessExecutor
from actors.protocol import AbortError
from actors.rounds import run_rounds
from actors.worker import Worker
from tests.actors.toy import ToyProcessor, ToyTask
from tests.support import ROOT, is_alive, wait_for

LIMITS = GuardLimits(stall_seconds=0.6, memory_bytes=400 * 10**6)


def run(*actions, limits=LIMITS):
    with closing(Worker(ToyProcessor(), limits)) as worker:
        return worker.run_pack(map(ToyTask, actions)).receipt


@pytest.mark.parametrize(
    ("action", "kind", "cause"),
    [
        ("segfault", "crash", "Segmentation fault"),
        ("spin", "timeout", "0.6 s of CPU time"),
        ("raise", "internal", "KeyError in toy.py"),
    ],
)
def test_a_failure_in_a_batch_is_charged_to_its_task_with_its_cause_and_traceback(action, kind, cause):
    before, failure, after = run("before", action, "after")
    assert (before, failure.kind, after) == ("before", kind, "after")
    assert cause in failure.message
    assert all(f"in {function}" in failure.traceback for function in ("run_action", "process", "answer"))


def test_what_a_task_prints_is_returned_and_cannot_block_it():
    with closing(Worker(ToyProcessor(), LIMITS)) as worker:
        assert worker.run_pack([ToyTask("print")]).output == "x" * 200_000 + " printed\n"


def test_a_task_that_exceeds_the_memory_limit_is_stopped():
    failure, after = run("allocate", "after", limits=GuardLimits(60, 300 * 10**6))
    assert (failure.kind, failure.message, after) == ("memory", "needed more than 300 MB of memory.", "after")


def test_a_blocked_task_is_stopped_by_the_wall_clock_limit():
    (failure,) = run("sleep", limits=GuardLimits(0.1, 10**9))
    assert (failure.kind, failure.message) == ("timeout", "made no progress in 1 s.")


def test_a_long_task_succeeds_if_it_sends_heartbeats_or_asks_for_more_time():
    assert run("long", "load") == ["long", "load"]


def test_one_process_runs_all_tasks():
    assert len(set(run("pid", "pid", "pid"))) == 1


def test_a_task_is_not_blamed_for_a_process_killed_from_outside():
    with closing(Worker(ToyProcessor(), LIMITS)) as worker:
        os.kill(worker.run_pack([ToyTask("pid")]).receipt[0], 9)
        assert worker.run_pack([ToyTask("next")]).receipt == ["next"]


def test_abort_reaches_the_caller():
    with pytest.raises(AbortError, match="disk full"):
        run("abort")


def test_a_stuck_child_dies_with_its_supervisor():
    script = "from tests.actors.test_guard import *; run('spin', limits=GuardLimits(600, 10**9))"
    supervisor = psutil.Popen([sys.executable, "-c", script], cwd=ROOT, stderr=subprocess.DEVNULL)
    (child,) = wait_for(supervisor.children)
    wait_for(lambda: child.cpu_times().user > 0.5)
    supervisor.kill()
    supervisor.wait()
    assert wait_for(lambda: not is_alive(child), 10)


def test_a_merge_comes_after_all_subtasks_even_if_they_split_again():
    with closing(ProcessExecutor(ToyProcessor(), LIMITS)) as executor:
        results = [
            result for pack in run_rounds(executor, [ToyTask("split"), ToyTask("unsplit")]) for result in pack.receipt
        ]
    assert results == ["unsplit", "subtask", "inner subtask", "inner merge", "merge"]


def test_workers_without_ray_share_the_packs():
    with closing(ProcessExecutor(ToyProcessor(), LIMITS, workers=2)) as executor:
        results = executor.run([[ToyTask("long"), ToyTask("pid")]] * 2)
        assert len({result.receipt[1] for result in results}) == 2


def test_an_abort_in_one_worker_ends_the_others():
    executor = ProcessExecutor(ToyProcessor(), GuardLimits(3600, 10**10), workers=2)
    others = set(psutil.Process().children())
    with closing(executor), pytest.raises(AbortError, match="disk full"):
        list(executor.run([[ToyTask("sleep")], [ToyTask("abort")], [ToyTask("sleep")]]))
    assert set(psutil.Process().children()) <= others
