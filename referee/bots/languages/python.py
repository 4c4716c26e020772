"""Python. Its runtime is made by `referee.bots.interpreter`."""

import re
import shlex

from referee.bots.files import Files
from referee.bots.languages.language import Language, Recipe, as_argument


def _recipe(files: Files, main: str) -> Recipe:
    reads_lines = re.search(r"\bstdin\b|\binput\(", files.text(main)) and not any(
        re.search(r"(import|from) +(croupier|grpc)\b", files.text(name))
        for name in PYTHON.sources(files)
    )
    run = shlex.join(["python", as_argument(main)])
    return Recipe(run, protocol="stdio" if reads_lines else "grpc")


PYTHON = Language(
    suffixes=(".py",),
    commands=r"python[0-9.]*",
    main=r"__main__|(?m:^(croupier\.)?run\()|\bstdin\b",
    recipe=_recipe,
    runtime=None,
)
