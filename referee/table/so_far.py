"""The `deals` or `moves` of a match that is still being played."""

from typing import Any

from croupier.games.dealt import Deal, DealtState
from referee.table import transcript
from referee.table.chance import KeyedChance
from referee.table.table import Table


def moves_so_far(table: Table) -> dict[str, Any]:
    """As in a record, but that the deal in progress has no `scores`."""
    chance = KeyedChance(table.secret, table.match.set)
    if isinstance(table.state, DealtState):
        twin = table.state.copy()
        twin.deals += (Deal(twin.dealer, twin.pack, twin.log, (0,) * twin.seats),)
        parts = transcript.unpack(transcript.pack(table.game, twin, chance, table.moves))
        del parts["deals"][-1]["scores"]
        return parts
    named: list[tuple[int | None, str]] = []
    state = table.game.start(transcript.NotedChance(chance, named))
    made = 0
    while made < len(table.moves):
        step = list(zip(state.acting, table.moves[made:], strict=False))
        named += [(seat, state.action_name(seat, action)) for seat, action in step]
        for seat, action in step:
            state.apply(seat, action)
        made += len(step)
    return {"moves": named}
