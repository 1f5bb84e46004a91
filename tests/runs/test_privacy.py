"""A local run uses only the loopback interface. The test traces it in an isolated network namespace."""

import ipaddress
import re
import shutil
import subprocess
import time

import psutil
import pytest

from tests.support import COMMAND, EXAMPLES, STRUCTURE, is_alive, rows_of, started

UNSHARE = ["unshare", "--map-root-user", "--net"]
# This gives Ray a non-loopback address and a default route to find. Both ends of the veth pair stay in the namespace.
SET_UP_NETWORK = """
ip link set lo up && ip link add out type veth peer name back && ip address add 192.0.2.2/24 dev out &&
ip link set out up && ip link set back up && ip route add default via 192.0.2.1 && exec "$@"
"""


def can_isolate():
    tools = all(map(shutil.which, ("unshare", "ip", "strace")))
    return tools and subprocess.run([*UNSHARE, "sh", "-c", SET_UP_NETWORK, "-", "true"]).returncode == 0


@pytest.mark.skipif(not can_isolate(), reason="needs strace, iproute2 and network namespaces")
def test_a_local_run_binds_and_connects_only_to_loopback(tmp_path):
    strace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=bind,connect,sendto,sendmmsg", "-o", tmp_path / "calls"]
    run = [*COMMAND, "run", EXAMPLES, "-o", tmp_path / "out", "--workers", "2"]
    subprocess.run([*UNSHARE, "sh", "-c", SET_UP_NETWORK, "-", *strace, *run], check=True, timeout=300)
    addresses = re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', (tmp_path / "calls").read_text())
    assert len(rows_of(tmp_path / "out")) == 3
    assert len(addresses) > 10
    assert {
        address for address in addresses if not ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback
    } == set()


def test_no_process_outlives_a_run(tmp_path):
    process, descendants = started("run", EXAMPLES, "-o", tmp_path, "--workers", 2, *STRUCTURE), set()
    while process.poll() is None:
        try:
            descendants.update(process.children(recursive=True))
        except psutil.NoSuchProcess:
            break
        time.sleep(0.1)
    assert (process.wait(), len(descendants) > 4) == (0, True)
    assert [member for member in descendants if is_alive(member)] == []
