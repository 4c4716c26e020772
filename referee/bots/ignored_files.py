"""What lies around in a bot's folder without being part of the bot."""

from fnmatch import fnmatchcase

_NAMES = frozenset(
    {
        ".built",
        ".ds_store",
        ".git",
        ".gradle",
        ".hg",
        ".hypothesis",
        ".idea",
        ".ipynb_checkpoints",
        ".mypy_cache",
        ".pytest_cache",
        ".ruff_cache",
        ".svn",
        ".tox",
        ".venv",
        ".vs",
        ".vscode",
        "__macosx",
        "__pycache__",
        "croupier-data",
        "desktop.ini",
        "icon\r",
        "thumbs.db",
    }
)
_PATTERNS = ("._?*", ".*.swp", "*~", ".#*", "*:zone.identifier")


def is_ignored(path: str) -> bool:
    """Whether this path, or a folder on it, is known by its name."""
    parts = path.lower().split("/")
    return (
        not _NAMES.isdisjoint(parts)
        or "node_modules/.bin/" in f"{path}/"
        or any(fnmatchcase(parts[-1], pattern) for pattern in _PATTERNS)
    )


def marks_ignored(name: str) -> bool:
    """Whether a folder that holds `name` is an environment or a cache, such as Cargo's target."""
    return name in ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
