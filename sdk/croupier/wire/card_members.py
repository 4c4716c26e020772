"""A card game's part of a stdio line: the members of `view.to_json()`, in a tenth of its time."""

import sys
from collections.abc import Sequence
from operator import itemgetter

from croupier.compiled import use_compiled
from croupier.games.commit import CommitView
from croupier.games.dealt import MOVE_EVENTS
from croupier.games.schweller import ACTIONS, SchwellerView

_QUOTED = [f'"{action.name}"' for action in ACTIONS]
_MOVES = {
    int.from_bytes(MOVE_EVENTS[seat][action], sys.byteorder): f',[{seat},"{action.name}"]'
    for seat in range(13)
    for action in ACTIONS
}
"""By a move's two bytes, read as one number."""
_DIGITS = [str(number) for number in range(53)]


class CardMembers:
    __slots__ = ("_deal", "_deal_text", "_history", "_moves")

    def __init__(self) -> None:
        self._deal, self._deal_text = -1, ""
        self._history, self._moves = "", 0

    def write(self, view: SchwellerView | CommitView) -> bytes:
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
        ).encode()


class SchwellerMembers(CardMembers):
    """Its compiled version reads the compiled view."""

    __slots__ = ()


def _listed(numbers: Sequence[int], texts: list[str]) -> str:
    if len(numbers) > 1:
        return ",".join(itemgetter(*numbers)(texts))
    return texts[numbers[0]] if numbers else ""


use_compiled(globals())
