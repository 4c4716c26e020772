"""Python. Its runtime is made by `referee.bots.interpreter`."""

import re
import shlex

from referee.bots.files import Files
from referee.bots.languages.language import Language, Recipe, as_argument
from referee.bots.languages.python_packages import as_module

_READS_LINES = re.compile(r"\bstdin\b|\binput\(")


class _Python(Language):
    def starts(self, files: Files, name: str) -> bool:
        return name.endswith("__main__.py") or super().starts(files, name)


def _recipe(files: Files, main: str) -> Recipe:
    # A package's __main__.py often only calls one of its modules.
    started = PYTHON.sources(files) if main.endswith("__main__.py") else [main]
    reads_lines = any(_READS_LINES.search(files.text(name)) for name in started) and not any(
        re.search(r"(import|from) +(croupier|grpc)\b", files.text(name))
        for name in PYTHON.sources(files)
    )
    recipe = as_module(files, main) or Recipe(shlex.join(["python", as_argument(main)]))
    return recipe._replace(protocol="stdio" if reads_lines else "grpc")


PYTHON = _Python(
    name="Python",
    is_script=True,
    project_files=("pyproject.toml", "setup.py"),
    suffixes=(".py",),
    commands=r"python[0-9.]*",
    main=r"__main__|(?m:^(croupier\.)?run\()|\bstdin\b",
    recipe=_recipe,
    runtime=None,
)
