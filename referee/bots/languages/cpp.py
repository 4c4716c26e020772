"""C++."""

import shlex

from referee.bots.files import Files
from referee.bots.languages.language import (
    BUILT,
    Language,
    Recipe,
    Runtime,
    as_argument,
    find_program,
    installation,
)


def _recipe(files: Files, main: str) -> Recipe:
    units = [name for name in CPP.sources(files) if name == main or not CPP.starts(files, name)]
    flags = ["-std=c++20", "-O2", "-pthread", "-I.", "-Iinclude", "-o", f"{BUILT}/bot"]
    return Recipe(f"{BUILT}/bot", shlex.join(["c++", *flags, *map(as_argument, units)]))


def _runtime() -> Runtime:
    compiler = find_program("c++", "g++ or clang")
    return Runtime(compiler.parent, (compiler, *installation(compiler.resolve().parent.parent)))


CPP = Language(
    suffixes=(".cpp", ".cc", ".cxx"),
    commands=r"[cg]\+\+",
    main=r"\b(int|auto|signed|int32_t)\s+main\s*\(",
    recipe=_recipe,
    runtime=_runtime,
)
