"""Tests `corpus run --address`."""

import httpx
import pytest

from tests.support import (
    ENGLISH,
    EXAMPLES,
    STRUCTURE,
    corpus,
    other_spacy,
    row_count,
    rows_of,
    running,
    started,
    table_of,
    wait_for,
)


def test_every_row_is_written_once_when_a_node_joins_and_another_is_lost(cluster, inputs, tmp_path):
    out = tmp_path / "out"
    run = started("run", inputs, "-o", out, "--address", cluster.address, "--set=run.pack_seconds=0.2", env=cluster.env)
    wait_for(lambda: row_count(out))
    # Ray Data looks for new nodes every 20 s. A fast machine would finish sooner, so the worker is suspended.
    cluster.workers()[0].suspend()
    cluster.send_command("add")
    wait_for(lambda: len(cluster.workers()) == 2)
    cluster.send_command("remove")
    assert row_count(out) < 100
    output = run.communicate(timeout=200)[0]
    assert run.returncode == 0, output
    corpus("run", inputs, "-o", tmp_path / "sequential", "--sequential")
    assert len(rows_of(out)) == 100
    assert table_of(out) == table_of(tmp_path / "sequential")


def test_a_service_runs_its_workers_on_the_cluster(cluster, tmp_path):
    options = [
        "--port",
        0,
        "--state",
        tmp_path,
        "--address",
        cluster.address,
        "--config",
        "default",
        "--set=language=en",
    ]
    with running("serve", *options, until="Serving at", env=cluster.env) as server:
        uri = httpx.post(f"{server.url}documents", files={"upfile": ("a.txt", ENGLISH)}).headers["location"]
        wait_for(lambda: httpx.get(f"{uri}/status").text[0] in "SF")
        assert "\tmet\tmeet\tVERB" in httpx.get(f"{uri}/conllu").text
        assert cluster.workers()


def test_an_unreachable_cluster_is_a_clear_error(tmp_path):
    run = ["run", EXAMPLES, "-o", tmp_path, *STRUCTURE, "--address", "127.0.0.1:1"]
    assert "Cannot reach a Ray cluster at 127.0.0.1:1" in corpus(*run, expect=1).stderr


def test_a_wrong_token_is_a_clear_error(cluster, tmp_path):
    run = ["run", EXAMPLES, "-o", tmp_path, *STRUCTURE, "--address", cluster.address]
    assert "RAY_AUTH_TOKEN" in corpus(*run, env=cluster.env | {"RAY_AUTH_TOKEN": "wrong"}, expect=1).stderr


def test_a_version_mismatch_on_a_node_is_a_clear_error(cluster, tmp_path):
    run = ["run", EXAMPLES, "-o", tmp_path / "out", *STRUCTURE, "--address", cluster.address]
    assert "spacy is 3.8, not 9.9" in corpus(*run, env=cluster.env | other_spacy(tmp_path), expect=1).stderr
    assert row_count(tmp_path / "out") == 0


@pytest.mark.parametrize("invisible", ["input", "output"])
def test_a_path_that_workers_cannot_see_is_a_clear_error(cluster, tmp_path, invisible):
    (tmp_path / "input").symlink_to(EXAMPLES)
    # /proc/self/cwd is the current folder of the process that opens it, so it is a different folder on each node.
    paths = {name: f"/proc/self/cwd/{name}" if name == invisible else tmp_path / name for name in ("input", "output")}
    run = ["run", paths["input"], "-o", paths["output"], *STRUCTURE, "--address", cluster.address]
    assert f"cannot see the {invisible} /proc" in corpus(*run, env=cluster.env, cwd=tmp_path, expect=1).stderr
    assert row_count(tmp_path / "output") == 0
