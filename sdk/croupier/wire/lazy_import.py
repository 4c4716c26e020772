"""Puts off a module that a library imports and may never use."""

import sys
from importlib.util import LazyLoader, find_spec, module_from_spec


def load_on_first_use(name: str) -> None:
    if name in sys.modules or not (spec := find_spec(name)) or not spec.loader:
        return
    spec.loader = LazyLoader(spec.loader)
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    package, _, last = name.rpartition(".")
    setattr(sys.modules[package], last, module)
