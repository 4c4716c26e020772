"""Go, as a module or as loose files."""

import shlex
from pathlib import Path, PurePosixPath

from referee.bots.files import Files
from referee.bots.languages.language import BUILT, Language, Recipe, as_argument
from referee.bots.languages.runtime import Runtime, ask_for_path, find_program


def _recipe(files: Files, main: str) -> Recipe:
    start = PurePosixPath(main)
    if any(str(folder / "go.mod") in files for folder in start.parents):
        package = ["."]
    else:
        package = [
            as_argument(path.name)
            for path in map(PurePosixPath, GO.sources(files))
            if path == start or (path.parent == start.parent and _is_library(files, str(path)))
        ]
    build = (
        f'program="$PWD/{BUILT}/bot"\ncd {shlex.quote(f"./{start.parent}")}\n'
        f'GOPROXY=off GOTOOLCHAIN=local go build -o "$program" {shlex.join(package)}'
    )
    return Recipe(f"{BUILT}/bot", build)


def _is_library(files: Files, name: str) -> bool:
    return not (name.endswith("_test.go") or GO.starts(files, name))


def _runtime() -> Runtime:
    go = find_program("go", "Go", Path("/usr/local/go/bin"))
    root = ask_for_path(go, "env", "GOROOT")
    return Runtime(root / "bin", (root, (root / "bin" / "go").resolve()))


GO = Language(
    name="Go",
    suffixes=(".go",),
    commands=r"go(?= +(build|run|install|generate)\b)",
    main=r"(?m)^func\s+main\s*\(",
    project_files=("go.mod",),
    recipe=_recipe,
    runtime=_runtime,
)
