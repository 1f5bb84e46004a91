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

# By default, Ray listens on the external address, sends usage statistics and queries the cloud's metadata service.
LOOPBACK_ONLY_ENV = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "off",
    "RAY_AUTH_TOKEN": "0123456789abcdef",
    "AWS_EC2_METADATA_DISABLED": "true",
}


class ClusterProcess:
    """A head without CPUs and one worker node. The nodes have no models and cannot download any."""

    def __init__(self, home):
        (home / "ray_bootstrap_config.yaml").write_text("{}")  # If this file exists, Ray skips the metadata service.
        (home / "cache").mkdir()
        (home / "cache" / "kernels").symlink_to(cache_folder() / "kernels")
        self.env = os.environ | LOOPBACK_ONLY_ENV | {"RAY_TMPDIR": str(home)}
        node_env = {"HOME": str(home), "CORPUS_CACHE": str(home / "cache"), "CORPUS_MODEL_CHANNEL": "file:///nowhere"}
        node_env |= {"RAY_AUTH_MODE": "token", "RAY_health_check_period_ms": "1000"}
        command = [sys.executable, "-P", Path(__file__).with_name("server.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = psutil.Popen(command, env=self.env | node_env, cwd=home, **pipes)
        self.address, self.jobs_url = self._read_reply()
        self.descendants = set(self.process.children(recursive=True))

    def send_command(self, command):
        self.descendants.update(self.process.children(recursive=True))
        print(command, file=self.process.stdin, flush=True)
        self._read_reply()

    def workers(self):
        """Return the guarded child processes of all nodes."""
        found = []
        for process in self.process.children(recursive=True):
            with suppress(psutil.Error):
                if "actors.child" in process.cmdline():
                    found.append(process)
        return found

    def close(self):
        self.descendants.update(self.process.children(recursive=True))
        self.process.communicate(timeout=60)
        for process in self.descendants:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _read_reply(self):
        return next(line for line in self.process.stdout if line.startswith("ready")).split()[1:]


@pytest.fixture(scope="package")
def cluster():
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:  # Socket paths must be short.
        cluster_process = ClusterProcess(Path(home))
        yield cluster_process
        cluster_process.close()


@pytest.fixture(scope="package")
def inputs(tmp_path_factory):
    return write_texts(tmp_path_factory.mktemp("inputs"), 100, 400)
