"""Starts a private RabbitMQ server on the loopback interface, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

# The command that Debian puts on PATH switches to another user and to the system's folders, so it is the last choice.
SERVER = shutil.which("rabbitmq-server", path=f"/usr/lib/rabbitmq/bin{os.pathsep}{os.environ['PATH']}")
PASSWORD = "a-password-to-keep"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Rabbit:
    def __init__(self, home: Path, extra_settings: str = "") -> None:
        self.port, epmd_port = free_port(), free_port()
        self.url = f"amqp://clerk:{PASSWORD}@127.0.0.1:{self.port}/office"
        self._home = home
        settings = f"default_user = clerk\ndefault_pass = {PASSWORD}\ndefault_vhost = office\n"
        (home / "rabbitmq.conf").write_text(f"{settings}listeners.tcp.1 = 127.0.0.1:{self.port}\n{extra_settings}")
        (home / "plugins").write_text("[].")
        self._environment = os.environ | {
            "HOME": str(home),
            "ERL_EPMD_PORT": str(epmd_port),
            "RABBITMQ_NODENAME": "rabbit@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_CONFIG_FILE": str(home / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(home / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(home / "data"),
            "RABBITMQ_LOG_BASE": str(home / "log"),
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
        }
        self._epmd = subprocess.Popen(["epmd", "-address", "127.0.0.1", "-port", str(epmd_port)])
        self.start()

    def start(self) -> None:
        with (self._home / "output").open("w") as output:
            self._server = psutil.Popen(
                [str(SERVER)], env=self._environment, stdout=output, stderr=output, cwd=self._home
            )
        while "completed with" not in (log := (self._home / "output").read_text()):
            if self._server.poll() is not None:
                raise RuntimeError(f"RabbitMQ did not start: {log}")
            time.sleep(0.1)

    def restart(self) -> None:
        self.kill()
        self.start()

    def kill(self) -> None:
        for process in [*self._server.children(recursive=True), self._server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._server.wait()

    def close(self) -> None:
        self.kill()
        self._epmd.kill()
        self._epmd.wait()
