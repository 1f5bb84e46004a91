import os
import pty
import subprocess
import sys

import pytest

from tests.support import COMMAND, EXAMPLES, STRUCTURE, corpus


def test_help_imports_nothing_heavy():
    completed = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "run", "--help"], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in completed.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pyarrow", "ray", "spacy", "numba"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "missing", "-o", "out"], "missing does not exist"),
        (["run", EXAMPLES, "-o", "out", "--set", "langauge=en"], "Did you mean language?"),
        (["run", EXAMPLES, "-o", "out", "--workers", 2, "--sequential"], "not both"),
        (["run", EXAMPLES, "-o", "out", "--set", "annotate.models.en=nowhere"], "nowhere is neither"),
        (["run", EXAMPLES, "-o", EXAMPLES / "biblioteche.pdf"], "Cannot use"),
        (["status", "."], "not the output of a run"),
        (["models", "add", "xx"], "no official pipeline"),
        (["models", "remove", "../models"], "not a language code"),
    ],
)
def test_a_usage_error_explains_the_cause_and_writes_nothing(tmp_path, arguments, message):
    assert message in corpus(*arguments, cwd=tmp_path, expect=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_terminal_shows_a_progress_bar(tmp_path):
    reader, terminal = pty.openpty()
    command = [*COMMAND, "run", EXAMPLES, "-o", tmp_path, *STRUCTURE]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"}, check=True)
    output = os.read(reader, 100_000).decode()
    assert "━" in output
    assert all(part in output for part in ("3/3 documents", "pages/s", "left", "0 failed"))
