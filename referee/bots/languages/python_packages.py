"""Starts a Python bot that is a package, as `python -m` would in its author's project."""

import ast
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

from referee.bots.files import Files
from referee.bots.languages.language import BUILT, Recipe
from referee.bots.python_imports import import_statements

_ANY_NAME = "bot_package"


def as_module(files: Files, main: str) -> Recipe | None:
    """None if the file can be run as a script: it imports nothing through its own package."""
    path = PurePosixPath(main)
    imports = list(_imports(files.text(main)))
    is_relative = any(name.startswith(".") for name in imports)
    root = path.parent.parent
    while root.parts and str(root / "__init__.py") in files:
        root = root.parent
    if path.parent.parts and "__init__.py" not in files:
        module = path.relative_to(root).with_suffix("").parts
        if not is_relative and not any(name.split(".")[0] == module[0] for name in imports):
            return None
        # pkg/pkg.py may be a script's neighbour, which it imports by the folder's name.
        if (
            not is_relative
            and str(path.with_name(f"{module[0]}.py")) in files
            and path.stem != "__main__"
        ):
            return None
        return Recipe(_command(str(root), module))
    # The bot's folder is the package, and lost its name when it was stored.
    name = _own_name(files) if "__init__.py" in files or main == "__main__.py" else None
    if not (name or is_relative):
        return None
    name = name or _ANY_NAME
    return Recipe(_command(BUILT, (name, *path.with_suffix("").parts)), links=((name, ".."),))


def _command(root: str, module: tuple[str, ...]) -> str:
    # The bot's folder is kept off the path, where a package's random.py would hide Python's.
    search = f'PYTHONPATH="$PWD"/{shlex.quote(root)}${{PYTHONPATH:+":$PYTHONPATH"}}'
    return f"PYTHONSAFEPATH=1 {search} python -m {shlex.quote('.'.join(module))}"


def _own_name(files: Files) -> str | None:
    """The name through which its modules import each other, if they do."""
    sources = [name for name in files.names if name.endswith(".py")]
    own = {PurePosixPath(name).parts[0].removesuffix(".py") for name in sources}
    through: dict[str, list[str]] = {}
    for source in sources:
        for name in _imports(files.text(source)):
            top, _, rest = name.partition(".")
            if top not in ("", "croupier", *own) and top not in sys.stdlib_module_names:
                through.setdefault(top, []).append(rest)
    fitting = (top for top, rests in through.items() if all(_is_own(files, r) for r in rests))
    return next(fitting, None)


def _is_own(files: Files, dotted: str) -> bool:
    """Whether this is a module of the bot's, or a name that is written in one."""
    *holder, last = dotted.split(".")
    if any(name in files for name in _files_of_module([*holder, last])) and last:
        return True
    texts = (files.text(name) for name in _files_of_module(holder) if name in files)
    defined = rf"(?m)^((def|class) +{last}\b|{last}\b *[:=]|from \..*\b{last}\b)"
    return last.isidentifier() and any(re.search(defined, text) for text in texts)


def _files_of_module(parts: list[str]) -> list[str]:
    return ["/".join(parts) + ".py", "/".join([*parts, "__init__.py"])]


def _imports(source: str) -> Iterator[str]:
    """Each name that is imported, in full, as in `numpy.random` or `.cards.best`."""
    for node in import_statements(source, nested=True):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        else:
            module = "." * node.level + (node.module or "")
            yield from (f"{module}.{alias.name}".removesuffix(".*") or "." for alias in node.names)
