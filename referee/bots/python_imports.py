"""What a Python file imports, found without running it."""

import ast
import threading
import warnings

# Python 3.11's parser fails if two threads use it at once, and each build has a thread.
_PARSING = threading.Lock()


def import_statements(source: str, nested: bool) -> list[ast.Import | ast.ImportFrom]:
    """With `nested`, also those within functions, conditions and the like."""
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []  # Its start will fail, and say why.
    nodes = ast.walk(tree) if nested else tree.body
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
