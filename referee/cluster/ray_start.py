"""`ray start` for a node whose address is known: `python -m referee.cluster.ray_start HOST ...`."""

import sys

from ray._private import ray_constants, services

from referee.cluster import quiet

if __name__ == "__main__":
    # Ray's other commands take a second to import, and it goes without those that it cannot.
    for name in ("ray.serve", "ray.util.state.state_cli", "ray.dashboard.modules.job.cli"):
        sys.modules[name] = None  # type: ignore[assignment]
    from ray.scripts import scripts

    host, *arguments = sys.argv[1:]
    # `quiet.LOOPBACK_ONLY` is meant for the processes that this one starts.
    ray_constants.ENABLE_RAY_CLUSTER = True
    # Even when it is told its address, Ray looks up its route to a public DNS server.
    services.node_ip_address_from_perspective = lambda address=None: host  # type: ignore[attr-defined]
    # No flag turns off Ray Client's server, which is one more open port.
    scripts.get_ray_client_dependency_error = lambda: ImportError()  # type: ignore[attr-defined]
    # Without a dashboard, all that this server does is to gather usage statistics.
    quiet.leave_out("start_api_server")
    quiet.leave_out_agents()
    scripts.start([f"--node-ip-address={host}", "--include-log-monitor=false", *arguments])
