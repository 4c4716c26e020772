"""A turn as the line of JSON that a stdio bot reads; see docs/protocol.md."""

import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from croupier.game.text_actions import compact_json
from croupier.games.commit import CommitView
from croupier.games.dealt import MOVE_EVENTS
from croupier.games.schweller import ACTIONS, SchwellerView
from croupier.view import View

_ALSO_END_LINES = "\x85\u2028\u2029"
"""For Java's Scanner, among others."""
_NOT_THE_GAMES = frozenset(
    ("game", "options", "params", "table", "seed", "random", "time_left", "per_move", "ended")
)
"""Keys that a plug-in's view cannot take over."""

_QUOTED = [f'"{action.name}"' for action in ACTIONS]
_MOVES = {
    int.from_bytes(MOVE_EVENTS[seat][action], sys.byteorder): f',[{seat},"{action.name}"]'
    for seat in range(13)
    for action in ACTIONS
}
"""By a move's two bytes, read as one number."""
_DIGITS = [str(number) for number in range(53)]


class TurnLines:
    """Writes one table's lines. Whatever stays the same from turn to turn is encoded once.

    The keys keep their order, since a bot with no JSON library may lean on it.
    """

    __slots__ = ("_deal", "_deal_text", "_fixed_text", "_history", "_moves")

    def __init__(self, view: View, facts: Mapping[str, Any]) -> None:
        fixed = {"game": facts["game"], "options": view.options, **facts, "seed": view._seed}
        self._fixed_text = compact_json(fixed)[1:-1]
        self._deal, self._deal_text = -1, ""
        self._history, self._moves = "", 0

    def line(self, view: View, time_left: float, ended: list[dict[str, Any]]) -> bytes:
        random, clock = view.rng.getrandbits(31), _clock(time_left, view.per_move)
        if type(view) is SchwellerView or type(view) is CommitView:
            known = self._cards(view)
        else:
            known = compact_json(
                {k: v for k, v in view.to_json().items() if k not in _NOT_THE_GAMES}
            )[1:-1]
        ends = compact_json(ended) if ended else "[]"
        text = f'{{{known},{self._fixed_text},"random":{random},{clock},"ended":{ends}}}\n'
        if not text.isascii():
            for letter in _ALSO_END_LINES:
                text = text.replace(letter, f"\\u{ord(letter):04x}")
        return text.encode(errors="replace")

    def _cards(self, view: SchwellerView | CommitView) -> str:
        """The members of `view.to_json()`, which would take ten times as long."""
        view._current()
        if view._deal != self._deal:
            self._deal, self._history, self._moves = view._deal, "", 0
            self._deal_text = (
                f'"deal":{view._deal},"dealer":{view._dealer},'
                f'"scores":[{",".join(map(str, view._scores))}]'
            )
        # Nothing here asks for `view.history`, so all of this deal's moves are still unlisted.
        new, self._moves = memoryview(view._unlisted)[self._moves :], len(view._unlisted)
        self._history += "".join(map(_MOVES.__getitem__, new.cast("H")))
        key, table = ("run", view.run) if isinstance(view, CommitView) else ("trick", view._trick)
        return (
            f'"seat":{view.seat},"seats":{view.seats},"legal":[{_listed(view.legal, _QUOTED)}],'
            f'"history":[{self._history[1:]}],{self._deal_text},'
            f'"hand_sizes":[{_listed(view._sizes, _DIGITS)}],'
            f'"hand":[{_listed(view._hand, _QUOTED)}],"{key}":[{_listed(table, _QUOTED)}]'
        )


def _listed(numbers: Sequence[int], texts: list[str]) -> str:
    if len(numbers) > 1:
        return ",".join(itemgetter(*numbers)(texts))
    return texts[numbers[0]] if numbers else ""


@lru_cache(maxsize=1)
def _clock(time_left: float, per_move: float) -> str:
    """Turns that are written together have the same."""
    return f'"time_left":{min(time_left, 1e9):.4f},"per_move":{min(per_move, 1e9)}'
