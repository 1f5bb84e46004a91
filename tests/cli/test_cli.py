import os
import pty
import subprocess
import sys

import pytest

from tests.support import COMMAND, EXAMPLES, STRUCTURE, corpus


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "run", "--help"], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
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
def test_a_wrong_call_says_why_and_writes_nothing(tmp_path, arguments, message):
    assert message in corpus(*arguments, cwd=tmp_path, expect=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_terminal_gets_one_bar(tmp_path):
    ours, theirs = pty.openpty()
    run = [*COMMAND, "run", EXAMPLES, "-o", tmp_path, *STRUCTURE]
    subprocess.run(run, stderr=theirs, stdout=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"}, check=True)
    shown = os.read(ours, 100_000).decode()
    assert "━" in shown
    assert all(part in shown for part in ("3/3 documents", "pages/s", "left", "0 failed"))
