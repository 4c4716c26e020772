"""Finds the Ray that a program has started before it calls Croupier as a library."""

import os
import sys
from typing import NamedTuple


class CallersRay(NamedTuple):
    address: str
    cpus: int
    environment: dict[str, str]
    """What another process needs, beyond this one's variables, to join it."""


def callers_ray() -> CallersRay | None:
    """It never imports Ray."""
    ray = sys.modules.get("ray")
    if ray is None or not ray.is_initialized():
        return None
    return CallersRay(
        ray.get_runtime_context().gcs_address,
        int(ray.cluster_resources().get("CPU", 1)),
        {"RAY_AUTH_MODE": os.environ.get("RAY_AUTH_MODE") or "disabled"},
    )
