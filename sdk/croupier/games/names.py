"""The ways in which a league can name its game."""

OPENSPIEL = "openspiel:"
KAGGLE = "kaggle:"
TEXTARENA = "textarena:"

BORROWED = {
    OPENSPIEL: "croupier.games.openspiel",
    KAGGLE: "croupier.games.kaggle.game",
    TEXTARENA: "croupier.games.textarena",
}
"""For each other library's prefix, the module whose `adapt(name)` gives one of its games."""


def borrowed_prefix(name: str) -> str | None:
    return next((prefix for prefix in BORROWED if name.lower().startswith(prefix)), None)


def is_path(name: str) -> bool:
    """Whether a game is named by its file or folder. Loading one runs its code."""
    looks_so = name.lower().endswith(".py") or "/" in name or "\\" in name
    return looks_so and not borrowed_prefix(name)
