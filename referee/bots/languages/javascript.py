"""JavaScript, on Node."""

import shlex

from referee.bots.files import Files
from referee.bots.languages.language import (
    Language,
    Recipe,
    Runtime,
    as_argument,
    ask_for_path,
    find_program,
    installation,
)


def _recipe(files: Files, main: str) -> Recipe:
    dials = any("CROUPIER_ADDRESS" in files.text(name) for name in JAVASCRIPT.sources(files))
    return Recipe(shlex.join(["node", as_argument(main)]), protocol="grpc" if dials else "stdio")


def _runtime() -> Runtime:
    node = ask_for_path(find_program("node", "Node.js"), "-p", "process.execPath")
    return Runtime(node.parent, (node, *installation(node.parent.parent)))


JAVASCRIPT = Language(
    suffixes=(".js", ".mjs", ".cjs"),
    commands="node|npm|npx",
    main=r"\bstdin\b|CROUPIER_ADDRESS",
    recipe=_recipe,
    runtime=_runtime,
)
