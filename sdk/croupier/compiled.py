"""Puts a module's compiled version in its place, where one was built; see docs/architecture.md."""

import os
from importlib import import_module
from typing import Any

PURE_PYTHON = "CROUPIER_PURE_PYTHON"
"""A variable that turns the compiled versions off."""


def use_compiled(names: dict[str, Any]) -> None:
    """Ends `name.py`, with its `globals()`. Swaps in the classes and functions of `_name`."""
    package, _, module = names["__name__"].rpartition(".")
    if os.environ.get(PURE_PYTHON) or module.startswith("_"):
        return
    try:
        compiled = import_module(f"{package}._{module}")
    except ModuleNotFoundError:
        return
    for name, item in vars(compiled).items():
        if name in names and getattr(item, "__module__", None) == compiled.__name__:
            names[name] = item
