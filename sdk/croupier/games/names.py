"""The ways in which a league can name its game."""

OPENSPIEL = "openspiel:"


def is_path(name: str) -> bool:
    """Whether a game is named by its file or folder. Loading one runs its code."""
    return name.lower().endswith(".py") or "/" in name or "\\" in name
