"""Runs a real Ray cluster of several nodes on one machine. It reads the commands `add` and `remove` from stdin."""

import socket
import sys

from ray.cluster_utils import Cluster


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


NODE_MEMORY = {"object_store_memory": 100_000_000, "memory": 4_000_000_000}
port = free_port()
head_options = {
    "num_cpus": 0,
    "include_dashboard": True,
    "dashboard_port": port,
    "dashboard_agent_listen_port": free_port(),
}
cluster = Cluster(initialize_head=True, head_node_args=NODE_MEMORY | head_options)
try:
    nodes = [cluster.add_node(num_cpus=1, **NODE_MEMORY)]
    print("ready", cluster.gcs_address, f"http://127.0.0.1:{port}", flush=True)
    for command in sys.stdin:
        if command.strip() == "add":
            nodes.append(cluster.add_node(num_cpus=1, **NODE_MEMORY))
        else:
            cluster.remove_node(nodes.pop(0), allow_graceful=False)
        print("ready", flush=True)
finally:
    cluster.shutdown()
