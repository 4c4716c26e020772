"""Carries calls to models from a worker on another node to the relay's socket."""

from functools import partial
from pathlib import Path

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from referee.relay.calls import Exchange, exchange


class RelayBridge:
    """An actor on the coordinator's node. So calls travel as Ray's own do, and need no port."""

    async def carry(self, address: Path, call: bytes) -> bytes:
        return await exchange(address, call)


def reach_relay(address: Path, node: str) -> Exchange:
    """For a worker's actor. `address` is a socket on that node."""
    if node == ray.get_runtime_context().get_node_id():
        return partial(exchange, address)
    bridge = (
        ray.remote(RelayBridge)
        .options(
            num_cpus=0,
            max_restarts=-1,
            max_task_retries=3,
            max_concurrency=100_000,
            scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=False),
        )
        .remote()
    )

    async def carry(call: bytes) -> bytes:
        try:
            result: bytes = await bridge.carry.remote(address, call)  # type: ignore[attr-defined]
        except RayError as error:
            raise ConnectionError(type(error).__name__) from error
        return result

    return carry
