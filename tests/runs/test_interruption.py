"""Whenever a run ends, OUT is readable, no process is left, and the same command finishes the job."""

import os
import resource
import signal

import pytest

from tests.support import STRUCTURE, corpus, is_alive, row_count, rows_of, started, table_of, wait_for, write_texts

FILES = 60


@pytest.fixture(scope="module")
def heap(tmp_path_factory):
    return write_texts(tmp_path_factory.mktemp("heap"), FILES, 400)


def end(process, how):
    """Signal the run as a terminal or `kill` would, and see that nothing outlives it."""
    family = process.children(recursive=True)
    assert family
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    output = process.communicate(timeout=60)[0]
    wait_for(lambda: not any(map(is_alive, family)), 30)
    return output


def test_a_run_that_is_killed_and_interrupted_loses_and_doubles_nothing(heap, tmp_path):
    out = tmp_path / "out"
    run = ["run", heap, "-o", out, "--set", "run.pack_seconds=0.2"]
    for how, mode in [
        (signal.SIGKILL, "--workers=2"),
        (signal.SIGINT, "--workers=2"),
        (signal.SIGKILL, "--sequential"),
    ]:
        before, process = row_count(out), started(*run, mode)
        wait_for(lambda before=before: row_count(out) > before)
        output = end(process, how)
        assert before < len(rows_of(out)) < FILES
        if how == signal.SIGINT:
            assert (process.returncode, "same command" in output, "Traceback" in output) == (130, True, False)
    corpus(*run)
    corpus("run", heap, "-o", tmp_path / "straight", "--sequential")
    assert table_of(out) == table_of(tmp_path / "straight")
    assert not (out / ".staging").exists()


def test_a_second_run_at_once_is_refused(heap, tmp_path):
    run = ["run", heap, "-o", tmp_path, "--sequential"]
    first = started(*run)
    wait_for(lambda: (tmp_path / "documents").exists() and first.children())
    assert "Another run is writing" in corpus(*run, expect=2).stderr
    end(first, signal.SIGTERM)


def test_a_disk_that_takes_no_more_ends_the_run_and_blames_no_document(heap, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    run = ["run", heap, "-o", tmp_path, "--sequential", *STRUCTURE]
    assert "Cannot write" in corpus(*run, preexec_fn=small_disk, expect=1).stderr
    assert len(rows_of(tmp_path)) < FILES
    corpus(*run)
    assert [row["status"] for row in rows_of(tmp_path).values()] == ["ok"] * FILES
