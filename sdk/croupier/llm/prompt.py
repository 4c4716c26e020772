"""What a model is told at each turn."""

import json
from string import Template

from croupier.view import View, shortened

PLACEHOLDERS = ("game", "rules", "options", "seat", "seats", "view", "history", "moves")
DEFAULT = """\
You are playing $game. Play to win.

# The rules

$rules

Options in this match: $options

# Your turn

You are in seat $seat of $seats, counting from 0.

$view

The latest moves, oldest first:
$history

$moves

Think briefly. Then end with one line that starts with "Move:" and gives your move.
"""
SECOND_TRY = """\
That is not a legal move: $reason

$moves

End with one line that starts with "Move:" and gives your move.
"""
_LATEST_MOVES = 60
_MOST_LISTED = 500


def check(template: object) -> None:
    """Raises ValueError."""
    if not isinstance(template, str):
        raise ValueError("expected text")
    for name in Template(template).get_identifiers():
        if name not in PLACEHOLDERS:
            known = ", ".join(f"${known}" for known in PLACEHOLDERS)
            raise ValueError(f"there is no ${name}. Choose from {known}, or write $$ for a dollar")
    if "view" not in Template(template).get_identifiers():
        raise ValueError("the model would be shown nothing of the match. Put $view in the text")


def fill(template: str, view: View, game: str, rules: str) -> str:
    options = ", ".join(f"{k} = {v}" for k, v in view.options.items() if v is not None)
    moves = (f"seat {seat}: {action}" for seat, action in view.history[-_LATEST_MOVES:])
    return Template(template).safe_substitute(
        game=game,
        rules=rules.strip() or "They are the usual ones, or are shown below.",
        options=options or "none",
        seat=view.seat,
        seats=view.seats,
        view=_position(view),
        history="\n".join(moves) or "none",
        moves=_choices(view),
    )


def second_try(view: View, reason: str) -> str:
    return Template(SECOND_TRY).substitute(reason=reason, moves=_choices(view))


def _position(view: View) -> str:
    facts = view.describe()
    if list(facts) == ["observation"]:
        return str(facts["observation"])
    return "\n".join(f"{key.replace('_', ' ')}: {_words(fact)}" for key, fact in facts.items())


def _words(fact: object) -> str:
    return json.dumps(fact, ensure_ascii=False, default=str).replace('"', "")


def _choices(view: View) -> str:
    if view.legal is None:
        return "Write your move in the form that the game asks for."
    return f"Your legal moves are: {', '.join(shortened(view.legal, _MOST_LISTED))}"
