"""However a run ends, its output is readable, no process is left, and the same command finishes the job."""

import os
import resource
import signal

import pytest

from tests.support import STRUCTURE, corpus, is_alive, row_count, rows_of, started, table_of, wait_for, write_texts

FILE_COUNT = 60


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return write_texts(tmp_path_factory.mktemp("inputs"), FILE_COUNT, 400)


def stop_run(process, signal_number):
    """Signal the run as a terminal or `kill` would, and check that none of its processes survives."""
    descendants = process.children(recursive=True)
    assert descendants
    if signal_number == signal.SIGINT:
        os.killpg(process.pid, signal_number)
    else:
        os.kill(process.pid, signal_number)
    output = process.communicate(timeout=60)[0]
    wait_for(lambda: not any(map(is_alive, descendants)), 30)
    return output


def test_a_killed_or_interrupted_run_resumes_without_missing_or_duplicate_rows(inputs, tmp_path):
    out = tmp_path / "out"
    run = ["run", inputs, "-o", out, "--set", "run.pack_seconds=0.2"]
    for signal_number, mode in [
        (signal.SIGKILL, "--workers=2"),
        (signal.SIGINT, "--workers=2"),
        (signal.SIGKILL, "--sequential"),
    ]:
        before, process = row_count(out), started(*run, mode)
        wait_for(lambda before=before: row_count(out) > before)
        output = stop_run(process, signal_number)
        assert before < len(rows_of(out)) < FILE_COUNT
        if signal_number == signal.SIGINT:
            assert (process.returncode, "same command" in output, "Traceback" in output) == (130, True, False)
    corpus(*run)
    corpus("run", inputs, "-o", tmp_path / "uninterrupted", "--sequential")
    assert table_of(out) == table_of(tmp_path / "uninterrupted")
    assert not (out / ".staging").exists()


def test_a_concurrent_run_on_the_same_output_is_refused(inputs, tmp_path):
    run = ["run", inputs, "-o", tmp_path, "--sequential"]
    first = started(*run)
    wait_for(lambda: (tmp_path / "documents").exists() and first.children())
    assert "Another run is writing" in corpus(*run, expect=2).stderr
    stop_run(first, signal.SIGTERM)


def test_a_full_disk_ends_the_run_without_failing_any_document(inputs, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    run = ["run", inputs, "-o", tmp_path, "--sequential", *STRUCTURE]
    assert "Cannot write" in corpus(*run, preexec_fn=limit_file_size, expect=1).stderr
    assert len(rows_of(tmp_path)) < FILE_COUNT
    corpus(*run)
    assert [row["status"] for row in rows_of(tmp_path).values()] == ["ok"] * FILE_COUNT
