"""Finds the Ray that a program has started before it calls Croupier as a library."""

import sys
from typing import NamedTuple


class CallersRay(NamedTuple):
    address: str
    cpus: int


def callers_ray() -> CallersRay | None:
    """It never imports Ray."""
    ray = sys.modules.get("ray")
    if ray is None or not ray.is_initialized():
        return None
    cpus = int(ray.cluster_resources().get("CPU", 1))
    return CallersRay(ray.get_runtime_context().gcs_address, cpus)
