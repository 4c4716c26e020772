"""Lets a bot have a file with the name of a standard module, such as random.py.

Python would give that file to the SDK and to every library in place of the standard module. With
this, they get the standard one, and only the bot's own code gets the bot's.

It is imported as Python starts, and only for a bot that has such a file.
"""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any

_FOLDER = f"{os.getcwd()}/"  # noqa: PTH109 (importing pathlib would slow the start)
_STANDARD_PATH = [folder for folder in sys.path if not f"{folder}/".startswith(_FOLDER)]
_LIBRARIES = tuple(f"{folder}/" for folder in _STANDARD_PATH)
_plain_import = builtins.__import__
_own: dict[str, ModuleType] = {}


def separate(names: list[str]) -> None:
    # A module that is built in, or loaded by now, is never hidden by a file.
    shared = {name for name in names if PathFinder.find_spec(name, _STANDARD_PATH)}
    shared -= {*sys.modules, *sys.builtin_module_names}

    def choose(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        top = name.partition(".")[0]
        if top in shared and not level:
            importer = (globals or {}).get("__file__")
            if name == top and not _is_library(importer) and (own := _load_own(name, importer)):
                return own
            _load_standard(top)
        return _plain_import(name, globals, locals, fromlist, level)

    builtins.__import__ = choose


def _is_library(file: object) -> bool:
    return isinstance(file, str) and file.startswith(_LIBRARIES)


def _load_own(name: str, importer: object) -> ModuleType | None:
    """None if the bot has none on its path, or if that very file is asking."""
    spec = PathFinder.find_spec(name, [each for each in sys.path if each not in _STANDARD_PATH])
    if not spec or spec.origin in (None, importer):
        return None
    if name not in _own:
        module = _own[name] = module_from_spec(spec)
        # Pickles look for it there. It gives way as soon as a library wants the standard one.
        sys.modules.setdefault(name, module)
        _execute(spec, module, _own)
        vars(module).setdefault("__getattr__", lambda word: _standard_attribute(name, word))
    return _own[name]


def _standard_attribute(name: str, word: str) -> object:
    """For a bot that imports random meaning Python's, beside a rival that is called random.py."""
    if word.startswith("__"):
        raise AttributeError(word)
    return getattr(_load_standard(name), word)


def _load_standard(name: str) -> ModuleType:
    if not _is_library(getattr(sys.modules.get(name), "__file__", None)):
        spec = PathFinder.find_spec(name, _STANDARD_PATH)
        assert spec
        sys.modules[name] = module_from_spec(spec)
        _execute(spec, sys.modules[name], sys.modules)
    return sys.modules[name]


def _execute(spec: ModuleSpec, module: ModuleType, loaded: dict[str, ModuleType]) -> None:
    assert spec.loader
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del loaded[spec.name]
        raise
