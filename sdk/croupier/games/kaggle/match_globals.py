"""The global state that an agent would have to itself on Kaggle, where a process plays one match.

Here a process plays many at once. Each has its own copy of the agent's modules, and its own
random numbers, which are swapped in for each call. Installed libraries are shared.
"""

import random
import sys
from functools import cache, partial
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

_NATIVE = tuple(EXTENSION_SUFFIXES)
_shared = set(sys.modules)
"""The names of the modules that are known not to be the agent's own."""


_DRAWS = [name for name in random.__all__ if hasattr(getattr(random, name), "__self__")]
"""The functions of `random` that use its one generator."""


class MatchGlobals:
    _latest: ClassVar[random.Random]

    def __init__(self, folder: Path, seed: int, is_rehearsal: bool = False) -> None:
        """Libraries that a rehearsal imports may keep functions of `random`, for every match."""
        self.namespace: dict[str, Any] = {}
        """For the agent's main file."""
        self._folder = folder
        self._seed = seed
        self._modules: dict[str, ModuleType] = {}
        self._generator = random.Random(seed)
        self._draws = {
            name: partial(self._draw, name) if is_rehearsal else getattr(self._generator, name)
            for name in _DRAWS
        }
        self._numpy_bits: Any = None

    @classmethod
    def _draw(cls, name: str, /, *args: Any, **named: Any) -> Any:
        return getattr(cls._latest, name)(*args, **named)

    def __enter__(self) -> None:
        sys.modules.update(self._modules)
        vars(random).update(self._draws)
        MatchGlobals._latest = self._generator
        if numpy_random := sys.modules.get("numpy.random"):
            self._numpy_bits = self._numpy_bits or numpy_random.MT19937(self._seed)
            numpy_random.set_bit_generator(self._numpy_bits)

    def __exit__(self, *_: object) -> None:
        if len(sys.modules) != len(_shared) + len(self._modules):
            self._sort_new_modules()
        for name in self._modules:
            sys.modules.pop(name, None)

    def release(self) -> None:
        """Frees what the match held. Functions form cycles, which the collector finds late."""
        self.namespace.clear()
        for module in self._modules.values():
            vars(module).clear()

    def _sort_new_modules(self) -> None:
        _shared.intersection_update(sys.modules)
        new = {name: sys.modules[name] for name in sys.modules.keys() - _shared}
        # Native code cannot be loaded twice, so a package that has some is shared.
        native = {_top(name) for name, it in new.items() if _place(it).endswith(_NATIVE)}
        self._modules = {
            name: module
            for name, module in new.items()
            if _is_within(_place(module), self._folder) and _top(name) not in native
        }
        _shared.update(new.keys() - self._modules.keys())


def _top(name: str) -> str:
    return name.partition(".")[0]


def _place(module: object) -> str:
    """Its file, or its folder if it is a package with no `__init__.py`."""
    facts = getattr(module, "__dict__", {})
    if file := facts.get("__file__"):
        return str(file)
    folders = getattr(facts.get("__spec__"), "submodule_search_locations", None)
    return next(iter(folders or ()), "")


@cache
def _is_within(place: str, folder: Path) -> bool:
    return bool(place) and Path(place).resolve().is_relative_to(folder)
