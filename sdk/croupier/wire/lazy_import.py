"""Puts off a module that a library imports and may never use."""

from importlib import import_module
from types import ModuleType


def load_on_first_use(package: str, name: str) -> None:
    """Has `from package import name` give a stand-in.

    `LazyLoader` would put one in `sys.modules`, and break programs that look through that.
    """
    stand_in = ModuleType(full_name := f"{package}.{name}")
    vars(stand_in)["__getattr__"] = lambda attribute: getattr(import_module(full_name), attribute)
    vars(import_module(package)).setdefault(name, stand_in)
