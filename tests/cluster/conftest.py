import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from corpus.util.cache import cache_folder
from tests.support import write_texts

# As Ray comes, it listens on the outside address, reports to its makers and asks the cloud's metadata service.
CONFINED = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "off",
    "RAY_AUTH_TOKEN": "0123456789abcdef",
    "AWS_EC2_METADATA_DISABLED": "true",
}


class Cluster:
    """A head without CPUs and one worker node. The nodes have no models, and nowhere to fetch them from."""

    def __init__(self, home):
        (home / "ray_bootstrap_config.yaml").write_text("{}")  # with this file there, Ray skips the metadata service
        (home / "cache").mkdir()
        (home / "cache" / "kernels").symlink_to(cache_folder() / "kernels")
        self.env = os.environ | CONFINED | {"RAY_TMPDIR": str(home)}
        nodes = {"HOME": str(home), "CORPUS_CACHE": str(home / "cache"), "CORPUS_MODEL_CHANNEL": "file:///nowhere"}
        nodes |= {"RAY_AUTH_MODE": "token", "RAY_health_check_period_ms": "1000"}
        command = [sys.executable, "-P", Path(__file__).with_name("server.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = psutil.Popen(command, env=self.env | nodes, cwd=home, **pipes)
        self.address, self.jobs = self._answer()
        self.family = set(self.process.children(recursive=True))

    def tell(self, command):
        self.family.update(self.process.children(recursive=True))
        print(command, file=self.process.stdin, flush=True)
        self._answer()

    def workers(self):
        """The guarded processes."""
        found = []
        for process in self.process.children(recursive=True):
            with suppress(psutil.Error):
                found += [process] * ("actors.child" in process.cmdline())
        return found

    def close(self):
        self.family.update(self.process.children(recursive=True))
        self.process.communicate(timeout=60)
        for process in self.family:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _answer(self):
        return next(line for line in self.process.stdout if line.startswith("ready")).split()[1:]


@pytest.fixture(scope="package")
def cluster():
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:  # socket paths must be short
        running = Cluster(Path(home))
        yield running
        running.close()


@pytest.fixture(scope="package")
def heap(tmp_path_factory):
    return write_texts(tmp_path_factory.mktemp("heap"), 100, 400)
