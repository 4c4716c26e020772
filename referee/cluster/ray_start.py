"""`ray start` for a node whose address is known: `python -m referee.cluster.ray_start HOST ...`."""

import sys

from ray._private import services
from ray.scripts.scripts import start

if __name__ == "__main__":
    host, *arguments = sys.argv[1:]
    # Even when it is told its address, Ray looks up its route to a public DNS server.
    services.node_ip_address_from_perspective = lambda address=None: host  # type: ignore[attr-defined]
    start([f"--node-ip-address={host}", *arguments])
