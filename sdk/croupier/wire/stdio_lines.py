"""A turn as the line of JSON that a stdio bot reads; see docs/protocol.md."""

from collections.abc import Mapping
from typing import Any

from croupier.game.text_actions import compact_json
from croupier.games.commit import CommitView
from croupier.games.schweller import ACTIONS, SchwellerView
from croupier.view import View

_ALSO_END_LINES = "\x85\u2028\u2029"
"""For Java's Scanner, among others."""

_quoted = [f'"{action.name}"' for action in ACTIONS].__getitem__
_MOVES = [[f',[{seat},"{action.name}"]' for action in ACTIONS] for seat in range(13)]
_digits = [str(number) for number in range(53)].__getitem__


class TurnLines:
    """Writes one table's lines. Whatever stays the same from turn to turn is encoded once.

    The keys keep their order, since a bot with no JSON library may lean on it.
    """

    __slots__ = ("_deal", "_deal_text", "_fixed", "_fixed_text", "_history", "_moves")

    def __init__(self, view: View, facts: Mapping[str, Any]) -> None:
        self._fixed = {"game": facts["game"], "options": view.options, **facts, "seed": view._seed}
        self._fixed_text = compact_json(self._fixed)[1:-1]
        self._deal, self._deal_text = -1, ""
        self._history, self._moves = "", 0

    def line(self, view: View, time_left: float, ended: list[dict[str, Any]]) -> bytes:
        random, time_left = view.rng.getrandbits(31), min(time_left, 1e9)
        per_move = min(view.per_move, 1e9)
        if type(view) is SchwellerView or type(view) is CommitView:
            text = (
                f'{{{self._cards(view)},{self._fixed_text},"random":{random},'
                f'"time_left":{time_left:.4f},"per_move":{per_move},'
                f'"ended":{compact_json(ended) if ended else "[]"}}}\n'
            )
        else:
            changing = {"random": random, "time_left": round(time_left, 4), "per_move": per_move}
            text = compact_json(view.to_json() | self._fixed | changing | {"ended": ended}) + "\n"
        if not text.isascii():
            for letter in _ALSO_END_LINES:
                text = text.replace(letter, f"\\u{ord(letter):04x}")
        return text.encode(errors="replace")

    def _cards(self, view: SchwellerView | CommitView) -> str:
        """The members of `view.to_json()`, which would take ten times as long."""
        hand = view.hand
        if view._deal != self._deal:
            self._deal, self._history, self._moves = view._deal, "", 0
            self._deal_text = (
                f'"deal":{view._deal},"dealer":{view._dealer},'
                f'"scores":[{",".join(map(str, view._scores))}]'
            )
        # Nothing here asks for `view.history`, so all of this deal's moves are still unlisted.
        events, self._moves = iter(view._unlisted[self._moves :]), len(view._unlisted)
        self._history += "".join([_MOVES[seat][next(events)] for seat in events])
        key, table = ("run", view.run) if isinstance(view, CommitView) else ("trick", view.trick)
        return (
            f'"seat":{view.seat},"seats":{view.seats},'
            f'"legal":[{",".join(map(_quoted, view.legal))}],'
            f'"history":[{self._history[1:]}],{self._deal_text},'
            f'"hand_sizes":[{",".join(map(_digits, view._sizes))}],'
            f'"hand":[{",".join(map(_quoted, hand))}],'
            f'"{key}":[{",".join(map(_quoted, table))}]'
        )
