"""Tests `corpus submit`."""

import re
import sys

import pytest
import spacy

from tests.support import GERMAN, STRUCTURE, corpus, other_spacy, row_count, rows_of, wait_for


@pytest.fixture
def submit(cluster):
    def call(*arguments, env=None, **options):
        python = [] if arguments[0] in ("status", "logs", "stop") else ["--python", sys.executable]
        command = ["submit", *arguments, "--address", cluster.jobs_url, *python]
        return corpus(*command, env=cluster.env | (env or {}), **options)

    return call


def test_a_job_uploads_a_custom_model_and_exits_with_the_status_of_the_run(submit, tmp_path):
    nlp = spacy.blank("de")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "DAY", "pattern": "Dienstag"}])
    nlp.to_disk(tmp_path / "mine")
    (tmp_path / "settings.toml").write_text('language = "de"\nannotate.models.de = "mine"')
    (tmp_path / "de.txt").write_text(GERMAN)
    (tmp_path / "empty.txt").touch()
    output = submit("*.txt", "-o", "out", "--config", "settings.toml", cwd=tmp_path, expect=3).stdout
    assert "Processing 2 documents with the cluster" in output
    assert "empty.txt is empty" in output
    assert rows_of(tmp_path / "out")["de.txt"]["entities"][0]["label"] == "DAY"
    job = re.match(r"Submitted (\S+)", output)[1]
    assert "done, but some documents failed" in submit("status", job).stdout


def test_a_detached_job_can_be_watched_and_stopped_and_resumed(submit, inputs, tmp_path):
    job = re.match(r"Submitted (\S+)", submit(inputs, "-o", tmp_path, "--language", "en", "--detach").stdout)[1]
    assert f"{job}: running" in submit("status", job).stdout
    wait_for(lambda: row_count(tmp_path))
    assert f"{job}: stopped" in submit("stop", job).stdout
    assert "Processing 100 documents" in submit("logs", job).stdout
    assert row_count(tmp_path) < 100
    corpus("run", inputs, "-o", tmp_path, "--language", "en", "--sequential")
    assert [row["status"] for row in rows_of(tmp_path).values()] == ["ok"] * 100


def test_a_job_that_cannot_start_says_why_even_when_detached(submit, tmp_path):
    job = ["missing", "-o", "out", *STRUCTURE, "--detach"]
    assert "missing does not exist" in submit(*job, cwd=tmp_path, expect=2).stdout
    assert "spacy is 3.8, not 9.9" in submit(*job, cwd=tmp_path, env=other_spacy(tmp_path), expect=1).stdout


def test_a_jobs_api_failure_is_a_clear_error(submit):
    assert "refuses the token" in submit("status", "any", env={"RAY_AUTH_TOKEN": "wrong"}, expect=1).stderr
    assert "does not exist" in submit("logs", "unknown", "--follow", expect=1).stderr
    assert "Cannot reach" in corpus("submit", "in", "-o", "out", "--address", "127.0.0.1:1", expect=1).stderr
